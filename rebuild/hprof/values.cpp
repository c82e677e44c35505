#include "rebuild/hprof/values.h"

#include <fmt/core.h>

#include "rebuild/hprof/class_table.h"
#include "tracing/format/errors.h"

namespace heapreel::hprof {
namespace {

class FieldReader : public ClassVisitor {
 public:
  FieldReader(Parser& parser, std::string_view class_name, std::string_view field)
      : ClassVisitor(parser), class_name_(class_name), field_(field) {}

  void on_instance(Id id, Id type_id, std::span<const std::uint8_t> values) override {
    const ClassId type = classes.find(type_id);
    if (type == ClassId::none || classes[type].info.name != class_name_) return;
    const std::optional<std::uint64_t> value = value_at(values, classes.place_of(type, field_));
    if (!value) throw UsageError(fmt::format("{} has no field '{}'", class_name_, field_));
    found[Address{id}] = *value;
  }

  std::map<Address, std::uint64_t> found;

 private:
  std::string_view class_name_;
  std::string_view field_;
};

}  // namespace

std::map<Address, std::uint64_t> read_field_values(const std::filesystem::path& path,
                                                   std::string_view class_name, std::string_view field,
                                                   std::uint32_t dump) {
  Parser parser(path);
  FieldReader reader(parser, class_name, field);
  parser.parse(reader, dump);
  return std::move(reader.found);
}

}  // namespace heapreel::hprof
