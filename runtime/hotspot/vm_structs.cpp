#include "runtime/hotspot/vm_structs.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include <array>
#include <memory>

namespace heapreel::hotspot {
namespace {

/// One of the exported arrays, whose layout is exported beside it.
class Table {
 public:
  Table(void* library, std::string kind) : library_(library), kind_(std::move(kind)) {}

  std::uint64_t column(const char* name) const { return exported(kind_ + "Entry" + name + "Offset"); }

  /// The array ends at the first entry with no name.
  template <typename Visit>
  void for_each(const char* name_column, const Visit& visit) const {
    const std::uint64_t name = column(name_column);
    const std::uint64_t stride = exported(kind_ + "EntryArrayStride");
    for (Address entry{exported(kind_ + "s")}; load(entry + name) != Address::null; entry += stride) {
      visit(entry, std::string(load<const char*>(entry + name)));
    }
  }

 private:
  std::uint64_t exported(const std::string& name) const {
    const void* symbol = dlsym(library_, ("gHotSpotVM" + name).c_str());
    if (symbol == nullptr)
      throw Unsupported("this JVM is not HotSpot, or was built without its service tables");
    return load<std::uint64_t>(address_of(symbol));
  }

  void* library_;
  std::string kind_;
};

std::vector<Range> writable_data(const void* library_base) {
  std::pair<Address, std::vector<Range>> search{address_of(library_base), {}};
  const auto visit = [](dl_phdr_info* library, std::size_t, void* context) {
    auto& [base, found] = *static_cast<std::pair<Address, std::vector<Range>>*>(context);
    for (unsigned index = 0; Address{library->dlpi_addr} == base && index < library->dlpi_phnum; ++index) {
      const auto& segment = library->dlpi_phdr[index];
      if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0) {
        found.push_back({base + segment.p_vaddr, base + segment.p_vaddr + segment.p_memsz});
      }
    }
    return 0;
  };
  dl_iterate_phdr(visit, &search);
  return search.second;
}

}  // namespace

void check_layout(bool holds, std::string_view what) {
  if (!holds) throw Unsupported(fmt::format("this JVM failed a layout check ({})", what));
}

VmStructs::VmStructs(const void* inside) {
  Dl_info place{};
  dladdr(inside, &place);
  const std::unique_ptr<void, int (*)(void*)> library(dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD),
                                                      dlclose);
  data_ = writable_data(place.dli_fbase);

  const Table fields(library.get(), "Struct");
  const std::uint64_t field_name = fields.column("FieldName");
  const std::uint64_t is_static = fields.column("IsStatic");
  const std::uint64_t offset = fields.column("Offset");
  const std::uint64_t address_column = fields.column("Address");
  fields.for_each("TypeName", [&](Address entry, const std::string& type) {
    entries_[type + "::" + load<const char*>(entry + field_name)] =
        load<std::uint64_t>(entry + (load<std::int32_t>(entry + is_static) != 0 ? address_column : offset));
  });
  const Table types(library.get(), "Type");
  types.for_each("TypeName", [&, size = types.column("Size")](Address entry, const std::string& type) {
    entries_[type] = load<std::uint64_t>(entry + size);
  });
  const Table constants(library.get(), "IntConstant");
  constants.for_each("Name", [&, column = constants.column("Value")](Address entry, const std::string& name) {
    entries_[name] = static_cast<std::int64_t>(load<std::int32_t>(entry + column));
  });
  read_flags();
}

void VmStructs::read_flags() {
  // By the number of a flag's type: bool, int, uint, intx, uintx, uint64_t, size_t.
  constexpr std::array<std::size_t, 7> type_bytes = {1, 4, 4, 8, 8, 8, 8};
  const std::uint64_t name = (*this)["JVMFlag::_name"];
  const std::uint64_t place = (*this)["JVMFlag::_addr"];
  const std::uint64_t type = (*this)["JVMFlag::_type"];
  const std::uint64_t entry_bytes = (*this)["JVMFlag"];
  for (Address entry = value("JVMFlag::flags"); load(entry + name) != Address::null; entry += entry_bytes) {
    const auto number = load<std::uint32_t>(entry + type);
    if (number >= type_bytes.size() || load(entry + place) == Address::null) continue;
    Flag& read = flags_[load<const char*>(entry + name)];
    read.is_switch = number == 0;
    std::memcpy(&read.value, load<const void*>(entry + place), type_bytes.at(number));
  }
}

std::optional<Flag> VmStructs::flag(const std::string& name) const {
  const auto found = flags_.find(name);
  return found == flags_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::uint64_t> VmStructs::find(std::string_view names) const {
  const std::size_t bar = names.find('|');
  const auto found = entries_.find(std::string(names.substr(0, bar)));
  if (found != entries_.end()) return found->second;
  return bar == std::string_view::npos ? std::nullopt : find(names.substr(bar + 1));
}

std::uint64_t VmStructs::operator[](std::string_view names) const {
  const std::optional<std::uint64_t> found = find(names);
  check_layout(found.has_value(), std::string("it lacks ").append(names));
  return found.value_or(0);
}

}  // namespace heapreel::hotspot
