// Gathers one dump's records into tables.
#pragma once

#include <map>
#include <vector>

#include "rebuild/hprof/class_table.h"
#include "rebuild/hprof/object_table.h"

namespace heapreel::hprof {

class DumpTables final : public ClassVisitor {
 public:
  DumpTables(Parser& parser, std::uint64_t file_bytes)
      : ClassVisitor(parser), objects(file_bytes), parser_(parser) {}

  void on_thread_name(std::uint32_t serial, Id name) override { thread_names[serial] = name; }
  void on_root(const RootRecord& root) override { roots.push_back(root); }
  void on_instance(Id id, Id type, std::span<const std::uint8_t> values) override;
  void on_reference_array(Id id, Id type, std::uint32_t length) override;
  void on_primitive_array(Id id, Type element, std::uint32_t length) override;
  void on_array_without_values(Id id, Type element, std::uint32_t length) override;

  /// After the last record: adds the objects that came before their classes, and the class objects, whose
  /// lengths are left at 0.
  void finish();

  ObjectTable objects;
  std::vector<RootRecord> roots;
  std::map<std::uint32_t, Id> thread_names;  ///< By serial number.
  std::map<Id, std::uint64_t> thread_ids;    ///< `Thread.getId()` of each thread object.

 private:
  /// An object that waits for its class.
  struct Early {
    Id id = 0;
    Id type = 0;
    Item kind{};
    Type element{};
    std::uint32_t length = 0;
    std::vector<std::uint8_t> values;
  };

  void add_instance(Id id, ClassId type, std::span<const std::uint8_t> values);
  void add_early(const Early& object);
  void add_class_object(const ClassRecord& record, ClassId class_class);
  void check_room(std::uint64_t slots);

  Parser& parser_;
  std::vector<Early> early_;
};

}  // namespace heapreel::hprof
