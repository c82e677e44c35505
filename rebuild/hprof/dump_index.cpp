#include "rebuild/hprof/dump_index.h"

#include <algorithm>

#include "rebuild/heap/parallel.h"

namespace heapreel::hprof {
namespace {

class Indexer final : public StackVisitor {
 public:
  Indexer(Parser& parser, const Snapshot& heap)
      : StackVisitor(parser), offsets(filled_column<std::uint64_t>(heap.size(), 0)), heap_(heap) {}

  void on_class(const ClassRecord& type) override {
    StackVisitor::on_class(type);
    note(find(type.id), DumpIndex::no_contents);
  }
  void on_instance(Id id, Id /*type*/, std::span<const std::uint8_t> values) override {
    note(find(id), parser().stream().offset() - values.size());
  }
  void on_reference_array(Id id, Id /*type*/, std::uint32_t /*length*/) override {
    note(find(id), DumpIndex::no_contents);
  }
  void on_primitive_array(Id id, Type /*element*/, std::uint32_t /*length*/) override {
    note(find(id), parser().stream().offset());
  }
  void on_array_without_values(Id id, Type /*element*/, std::uint32_t /*length*/) override {
    note(find(id), DumpIndex::no_contents);
  }

  Column<std::uint64_t> offsets;  ///< 0 until the object is met.

 private:
  /// Most dumps are in order of address, as a snapshot is.
  ObjectIndex find(Id id) {
    const bool is_next = next_ < heap_.size() && heap_.address(next_) == Address{id};
    const ObjectIndex object = is_next ? next_ : heap_.find(Address{id});
    next_ = object + 1;
    return object;
  }
  void note(ObjectIndex object, std::uint64_t offset) {
    if (object != no_object && offsets[object] == 0) offsets[object] = offset;
  }

  const Snapshot& heap_;
  ObjectIndex next_ = 0;
};

DeclaredFields declared_fields(const ClassTable& classes, const DumpClass& type, std::uint32_t id_bytes) {
  DeclaredFields declared;
  for (const FieldRecord& field : type.record.fields) {
    if (is_primitive(field.type))
      declared.fields.push_back({classes.text(field.name), field.type, declared.bytes});
    declared.bytes += bytes_of(field.type, id_bytes);
  }
  for (const FieldRecord& field : type.record.statics) {
    if (is_primitive(field.type))
      declared.statics.push_back({classes.text(field.name), field.type, 0, field.value});
  }
  return declared;
}

}  // namespace

std::optional<DumpIndex> index_dump(const std::filesystem::path& path, const Snapshot& heap,
                                    std::uint32_t dump) {
  Parser parser(path);
  Indexer indexer(parser, heap);
  parser.parse(indexer, dump);
  if (std::ranges::count(indexer.offsets, 0) != 0) return std::nullopt;
  indexer.classes.require_all();
  DumpIndex index{.offsets = std::move(indexer.offsets), .stacks = indexer.assemble(heap)};
  for (const ObjectIndex object : heap.data().class_objects) {
    const ClassId type =
        object == no_object ? ClassId::none : indexer.classes.find(raw(heap.address(object)));
    const DeclaredFields& declared = index.classes.emplace_back(
        type == ClassId::none ? DeclaredFields{}
                              : declared_fields(indexer.classes, indexer.classes[type], parser.id_bytes()));
    for (const DeclaredFields::Field& field : declared.fields) index.is_export |= field.name == padding_field;
  }
  return index;
}

}  // namespace heapreel::hprof
