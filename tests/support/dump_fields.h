// Fetches one field from a dump, without making a snapshot. Each call reads the whole file.
#pragma once

#include <fmt/core.h>

#include <filesystem>
#include <map>

#include "rebuild/hprof/class_table.h"
#include "tracing/format/errors.h"

namespace heapreel::test {

class FieldReader : public hprof::ClassVisitor {
 public:
  FieldReader(hprof::Parser& parser, std::string_view class_name, std::string_view field)
      : ClassVisitor(parser), class_name_(class_name), field_(field) {}

  void on_instance(hprof::Id id, hprof::Id type_id, std::span<const std::uint8_t> values) override {
    const ClassId type = classes.find(type_id);
    if (type == ClassId::none || classes[type].info.name != class_name_) return;
    const std::optional<std::uint64_t> value = hprof::value_at(values, classes.place_of(type, field_));
    if (!value) throw UsageError(fmt::format("{} has no field '{}'", class_name_, field_));
    found[Address{id}] = *value;
  }

  std::map<Address, std::uint64_t> found;

 private:
  std::string_view class_name_;
  std::string_view field_;
};

/// The bits of one field in each instance of a class, subclasses left out.
inline std::map<Address, std::uint64_t> read_field_values(const std::filesystem::path& path,
                                                          std::string_view class_name,
                                                          std::string_view field) {
  hprof::Parser parser(path);
  FieldReader reader(parser, class_name, field);
  parser.parse(reader, 0);
  return std::move(reader.found);
}

}  // namespace heapreel::test
