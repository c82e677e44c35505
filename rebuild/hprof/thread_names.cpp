#include "rebuild/hprof/thread_names.h"

#include <algorithm>
#include <map>

#include "rebuild/heap/fields.h"
#include "rebuild/hprof/class_table.h"
#include "tracing/format/jvm_names.h"

namespace heapreel::hprof {
namespace {

struct StringPlace {
  Address string{};    ///< Null where a bare `char[]` holds the text.
  Address contents{};  ///< Its array.
};

class StringReader : public ClassVisitor {
 public:
  StringReader(Parser& parser, const std::vector<StringPlace>& strings)
      : ClassVisitor(parser), parser_(parser) {
    for (const StringPlace& place : strings) {
      is_utf16_[place.string] = false;
      arrays_[place.contents] = {};
    }
    missing_ = arrays_.size() + is_utf16_.size() - is_utf16_.count(Address::null);
  }

  void on_instance(Id id, Id type_id, std::span<const std::uint8_t> values) override {
    const auto wanted = is_utf16_.find(Address{id});
    if (wanted == is_utf16_.end() || classes.find(type_id) == ClassId::none) return;
    wanted->second = value_at(values, classes.place_of(classes.find(type_id), "coder")) == 1;
    found_one();
  }

  void on_primitive_array(Id id, Type element, std::uint32_t length) override {
    constexpr std::uint32_t longest = 256;
    const auto wanted = arrays_.find(Address{id});
    if (wanted == arrays_.end()) return;
    wanted->second.clear();
    for (std::uint32_t i = 0; i < std::min(length, longest); ++i) {
      wanted->second += static_cast<char16_t>(parser_.stream().number(primitive(element).bytes));
    }
    found_one();
  }

  std::string text(const StringPlace& place) const {
    std::u16string units = arrays_.at(place.contents);
    if (is_utf16_.at(place.string)) {
      // Two bytes a character, in the order of the JVM's processor, which is taken to be little-endian.
      for (std::size_t i = 0; i < units.size() / 2; ++i) units[i] = units[2 * i] | units[2 * i + 1] << 8;
      units.resize(units.size() / 2);
    }
    return from_utf16(units);
  }

 private:
  /// Ends the parse with the last one.
  void found_one() {
    if (--missing_ == 0) throw CutShort{};
  }

  Parser& parser_;
  std::size_t missing_ = 0;
  std::map<Address, bool> is_utf16_;
  std::map<Address, std::u16string> arrays_;
};

}  // namespace

void name_threads(const std::filesystem::path& path, std::uint32_t dump, const Snapshot& snapshot,
                  Catalog& catalog) {
  std::vector<ThreadId> threads;
  std::vector<StringPlace> names;
  for (const Root& root : snapshot.roots()) {
    if (root.kind != RootKind::thread || root.thread == ThreadId::none) continue;
    const ObjectIndex name = target_of(snapshot, root.object, "java.lang.Thread", "name");
    if (name == no_object) continue;
    const ObjectIndex contents = target_of(snapshot, name, "java.lang.String", "value");
    threads.push_back(root.thread);
    names.push_back(contents == no_object ? StringPlace{Address::null, snapshot.address(name)}
                                          : StringPlace{snapshot.address(name), snapshot.address(contents)});
  }
  if (names.empty()) return;
  Parser parser(path);
  StringReader reader(parser, names);
  parser.parse(reader, dump);
  for (std::size_t index = 0; index < threads.size(); ++index) {
    if (std::string name = reader.text(names[index]); !name.empty())
      catalog.threads[raw(threads[index])].name = std::move(name);
  }
}

}  // namespace heapreel::hprof
