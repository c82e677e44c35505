#include "rebuild/hprof/reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "rebuild/hprof/dump_tables.h"
#include "rebuild/hprof/thread_names.h"
#include "tracing/format/errors.h"

namespace heapreel::hprof {
namespace {

ObjectIndex find_object(const SnapshotData& data, Id id) {
  const auto found = std::ranges::lower_bound(data.addresses, Address{id});
  if (id == 0 || found == data.addresses.end() || *found != Address{id}) return no_object;
  return static_cast<ObjectIndex>(found - data.addresses.begin());
}

/// Turns the collected tables into a snapshot.
class Assembler {
 public:
  Assembler(DumpTables& tables, DumpInfo& info) : tables_(tables), classes_(tables.classes), info_(info) {}

  SnapshotData assemble(const std::optional<Layout>& layout) {
    const ObjectTable::Flaws flaws = tables_.objects.move_into(data_);
    info_.dangling = flaws.dangling_slots;
    if (flaws.repeated_objects > 0) {
      info_.warnings.push_back(
          fmt::format("{} objects repeat an earlier id and were left out", flaws.repeated_objects));
    }
    choose_layout();
    if (layout) std::tie(info_.layout, info_.layout_source) = std::pair(*layout, LayoutSource::given);
    for (const RootRecord& root : tables_.roots) add_root(root);
    info_.roots = data_.roots.size();
    catalog->classes = classes_.take_classes(info_.layout);
    for (std::uint32_t type = 0; type < classes_.size(); ++type) add_class(ClassId{type});
    data_.catalog = catalog;
    return std::move(data_);
  }

  std::shared_ptr<Catalog> catalog = std::make_shared<Catalog>();

 private:
  /// The share of some evenly spread objects that would end exactly where the next one starts.
  double fit_of(const Layout& layout, std::uint32_t alignment) const {
    constexpr std::size_t samples = 20'000;
    std::size_t tried = 0;
    std::size_t fitting = 0;
    for (std::size_t i = 0; i + 1 < data_.addresses.size();
         i += data_.addresses.size() / samples + 1, ++tried) {
      const DumpClass& type = classes_[data_.classes[i]];
      const std::uint64_t bytes =
          type.base_bytes(layout) + std::uint64_t{data_.lengths[i]} * type.element_bytes(layout);
      fitting += data_.addresses[i] + align_up(bytes, alignment) == data_.addresses[i + 1];
    }
    return static_cast<double>(fitting) / static_cast<double>(std::max<std::size_t>(tried, 1));
  }

  void choose_layout() {
    const bool small_ids = info_.id_bytes == 4;
    info_.layout = layout_named(small_ids ? "32-bit" : info_.version == "1.0.1" ? "wide" : "compressed");
    double best = 0.4;
    for (const std::uint32_t alignment : {8, 16, 32, 64}) {
      for (const Layout& layout : layouts) {
        const double fit = (layout.name == "32-bit") == small_ids ? fit_of(layout, alignment) : 0;
        if (fit <= best) continue;
        best = fit;
        info_.layout = layout;
        info_.layout_source = LayoutSource::addresses;
        data_.alignment = alignment;
      }
    }
  }

  ThreadId thread_of(std::uint32_t serial) {
    if (serial == 0) return ThreadId::none;
    const auto [entry, added] = threads_.try_emplace(serial, static_cast<ThreadId>(threads_.size()));
    if (added) {
      const auto name = tables_.thread_names.find(serial);
      const bool named = name != tables_.thread_names.end();
      // The serial number stands in for the id, unless the dump has the thread's object.
      catalog->threads.push_back(
          {named ? classes_.text(name->second).substr(0, 256) : fmt::format("thread {}", serial), serial});
    }
    return entry->second;
  }

  void add_root(const RootRecord& root) {
    const ObjectIndex object = find_object(data_, root.object);
    if (object != no_object) {
      const ThreadId thread = thread_of(root.thread_serial);
      data_.roots.push_back({.object = object, .kind = root.kind, .thread = thread});
      if (root.kind == RootKind::thread && thread != ThreadId::none &&
          tables_.thread_ids.contains(root.object))
        catalog->threads[raw(thread)].runtime_id = tables_.thread_ids.at(root.object);
    } else if (root.object != 0) {
      ++info_.dangling;
    }
  }

  LoaderId loader_of(ObjectIndex loader) {
    const auto [entry, added] = loaders_.try_emplace(loader, static_cast<LoaderId>(loaders_.size()));
    if (added)
      catalog->loaders.push_back(
          {loader == no_object ? "bootstrap" : (*catalog)[data_.classes[loader]].name});
    return entry->second;
  }

  void add_class(ClassId type) {
    const ClassRecord& record = classes_[type].record;
    const ObjectIndex loader = find_object(data_, record.loader);
    catalog->classes[raw(type)].loader = loader_of(loader);
    ObjectIndex& object = data_.class_objects.emplace_back(find_object(data_, record.id));
    // In a damaged dump, some other object may have taken the class's id.
    if (object != no_object && (*catalog)[data_.classes[object]].shape != Shape::class_object)
      object = no_object;
    if (object == no_object) return;
    ++info_.classes;
    for (const FieldRecord& field : record.statics) {
      // Android repeats the class object's own fields among the static ones.
      if (classes_[type].is_from_android && classes_.text(field.name).starts_with("$class$")) continue;
      data_.lengths[object] += bytes_of(field.type, info_.layout.reference_bytes);
    }
    data_.roots.push_back({.object = object, .kind = RootKind::class_data, .holder = loader});
  }

  DumpTables& tables_;
  ClassTable& classes_;
  DumpInfo& info_;
  SnapshotData data_;
  std::map<std::uint32_t, ThreadId> threads_;
  std::map<ObjectIndex, LoaderId> loaders_;
};

DumpInfo describe_file(const std::filesystem::path& path, const Parser& parser, std::uint32_t dump) {
  if (parser.dumps() == 0)
    throw InputError(fmt::format("{}: the file ends before any heap dump begins", path.string()));
  if (dump >= parser.dumps()) {
    throw UsageError(
        fmt::format("{} has no dump {}: it holds {}, counted from 0", path.string(), dump, parser.dumps()));
  }
  DumpInfo info{parser.version(), parser.id_bytes(), parser.dumps(), parser.cut_short()};
  if (info.dumps > 1) {
    info.warnings.push_back(
        fmt::format("the file holds {} heap dumps, counted from 0; this is dump {}", info.dumps, dump));
  }
  if (info.cut_short) info.warnings.emplace_back("the heap dump is cut short: objects and roots are missing");
  return info;
}

}  // namespace

bool is_hprof(const std::filesystem::path& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return false;
  try {
    ByteStream stream(path);
    return stream.has(magic.size()) && std::equal(magic.begin(), magic.end(), stream.take(magic.size()));
  } catch (const InputError&) {
    return false;
  }
}

Dump read_dump(const std::filesystem::path& path, const ReadOptions& options) {
  Parser parser(path);
  std::error_code error;
  const std::uintmax_t file_bytes = std::filesystem::file_size(path, error);
  DumpTables tables(parser, error ? 0 : file_bytes);
  parser.parse(tables, options.dump);
  DumpInfo info = describe_file(path, parser, options.dump);
  tables.finish();
  if (const std::uint32_t missing = tables.classes.missing_classes(); missing > 0) {
    info.warnings.push_back(
        fmt::format("{} classes are missing from the dump: their fields are unknown", missing));
  }
  Assembler assembler(tables, info);
  Snapshot snapshot(assembler.assemble(options.layout));
  if (options.thread_names) name_threads(path, options.dump, snapshot, *assembler.catalog);
  return {std::move(snapshot), std::move(info)};
}

std::string describe_layout(const DumpInfo& info) {
  const char* source = info.layout_source == LayoutSource::given       ? "as asked"
                       : info.layout_source == LayoutSource::addresses ? "which fits the dump's addresses"
                                                                       : "a guess from the dump's header";
  return fmt::format("sizes assume the {} layout ({}), {}", info.layout.name, info.layout.meaning, source);
}

}  // namespace heapreel::hprof
