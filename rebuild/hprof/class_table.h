// A dump's classes while it is read: their names, and where an instance's values lie in its record.
#pragma once

#include <tsl/robin_map.h>

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "rebuild/hprof/layout.h"
#include "rebuild/hprof/parser.h"
#include "tracing/format/catalog.h"

namespace heapreel::hprof {

struct DumpClass {
  ClassRecord record;   ///< The id is 0 for a class that the dump needs but lacks.
  ClassInfo info;       ///< Without sizes, which wait for the layout, and without a loader.
  bool linked = false;  ///< Its superclasses are known, and all below is filled in.
  /// One for each of `info.fields` but the three that only a class dump has values for.
  std::vector<std::uint32_t> slot_offsets;
  std::uint32_t record_bytes = 0;
  std::uint32_t primitive_bytes = 0;  ///< Of all an instance's primitive fields, or of one element.
  std::uint32_t sizeless_slots = 0;   ///< Those that the dumper made up, and that take no room in the object.
  std::optional<std::uint32_t> thread_id_offset;  ///< Of `Thread.tid`, in a thread's record.
  bool is_from_android = false;

  std::uint32_t base_bytes(const Layout& layout) const;
  std::uint32_t element_bytes(const Layout& layout) const;
};

/// Where a field's value lies in an instance's record.
struct FieldPlace {
  std::uint32_t offset = 0;
  std::uint32_t bytes = 0;
};

/// The field's bits among an instance's values. Empty if there is no such field.
inline std::optional<std::uint64_t> value_at(std::span<const std::uint8_t> values,
                                             std::optional<FieldPlace> place) {
  if (!place || place->offset + place->bytes > values.size()) return std::nullopt;
  return load_big_endian(values.data() + place->offset, place->bytes);
}

class ClassTable {
 public:
  explicit ClassTable(Parser& parser) : parser_(parser) { primitive_arrays_.fill(ClassId::none); }

  void add_string(Id id, std::string_view text);
  void add_name(Id type, Id name) { class_names_[type] = name; }
  /// A second record of one class is ignored.
  void add(const ClassRecord& record);

  /// The class with this id; `none` until it and all its superclasses have been read.
  ClassId find(Id id) {
    const auto found = ids_.find(id);
    return found != ids_.end() && (classes_[raw(found->second)].linked || link(found->second))
               ? found->second
               : ClassId::none;
  }
  ClassId find_primitive_array(Type element);
  /// The class of an array whose record names this one.
  ClassId reference_array(ClassId named_type);

  /// At the end of the dump: makes up the classes that are missing, and links all.
  ClassId require(Id id);
  void require_all();
  ClassId require_primitive_array(Type element);
  ClassId class_class();

  std::size_t size() const { return classes_.size(); }
  const DumpClass& operator[](ClassId type) const { return classes_[raw(type)]; }
  std::uint32_t missing_classes() const { return missing_classes_; }
  std::string text(Id string) const;
  /// The field nearest to `type` that has this name.
  std::optional<FieldPlace> place_of(ClassId type, std::string_view field) const;

  /// Moves the classes out, in the order of their ids, with sizes.
  std::vector<ClassInfo> take_classes(const Layout& layout);

 private:
  bool link(ClassId type);
  void inherit(DumpClass& type, ClassId super);
  void declare_fields(DumpClass& type, ClassId id);
  ClassId append(const ClassRecord& record, std::string name);
  ClassId named(const std::string& name);
  std::string name_of(Id type) const;
  void charge(std::size_t bytes);

  Parser& parser_;
  std::unordered_map<Id, std::string> strings_;
  std::unordered_map<Id, Id> class_names_;
  tsl::robin_map<Id, ClassId, std::hash<Id>, std::equal_to<>, std::allocator<std::pair<Id, ClassId>>, false,
                 tsl::rh::prime_growth_policy>
      ids_;
  std::unordered_map<std::string, ClassId> by_name_;  ///< The first class of each name.
  std::deque<DumpClass> classes_;
  std::array<ClassId, primitives.size()> primitive_arrays_{};
  std::uint32_t missing_classes_ = 0;
  std::size_t charged_bytes_ = 0;
};

/// A visitor that knows the classes read so far.
class ClassVisitor : public Visitor {
 public:
  explicit ClassVisitor(Parser& parser) : classes(parser) {}

  void on_string(Id id, std::string_view text) override { classes.add_string(id, text); }
  void on_class_name(std::uint32_t /*serial*/, Id type, Id name) override { classes.add_name(type, name); }
  void on_class(const ClassRecord& type) override { classes.add(type); }

  ClassTable classes;
};

}  // namespace heapreel::hprof
