#include "analysis/query/value_cells.h"

#include <fmt/core.h>

#include <cmath>

#include "analysis/query/input_values.h"
#include "analysis/query/naming.h"
#include "analysis/values/members.h"
#include "tracing/format/errors.h"

namespace heapreel {

std::shared_ptr<const Values> values_if_readable(Input& input, const std::shared_ptr<const Snapshot>& heap,
                                                 Caveats& caveats) {
  try {
    return values_of(input, heap);
  } catch (const InputError& error) {
    caveats.push_back({CaveatKind::left_out, fmt::format("values are left out: {}", error.what())});
    return std::make_shared<const Values>(heap);
  }
}

std::optional<Caveat> no_primitives_caveat(const Input& input, const Values& values,
                                           const std::string& consequence) {
  if (values.source().has_primitives()) return std::nullopt;
  return Caveat{
      CaveatKind::left_out,
      fmt::format("{} has no primitive fields or array contents, so {}",
                  input.is_dump() ? "a dump that was exported from a trace" : "a trace", consequence)};
}

Value value_of(const Scalar& scalar) {
  if (const auto* flag = std::get_if<bool>(&scalar)) return *flag;
  if (const auto* integer = std::get_if<std::int64_t>(&scalar))
    return *integer < 0 ? Value(CountChange{*integer}) : Value(static_cast<std::uint64_t>(*integer));
  if (std::holds_alternative<char16_t>(scalar)) return to_string(scalar);
  return std::isfinite(real_of(scalar)) ? Value(real_of(scalar)) : Value(to_string(scalar));
}

Value value_of(const Values& values, ObjectIndex object, std::size_t most) {
  if (object == no_object) return {};
  if (const std::optional<Scalar> boxed = values.source().boxed(object)) return value_of(*boxed);
  std::optional<Text> text = values.text(object, most);
  return text ? Value(std::move(text->utf8)) : Value();
}

std::string object_with_value(const Values& values, ObjectIndex object) {
  const Snapshot& heap = values.heap();
  // The type of a class object names its class already.
  const std::string brief = heap.class_stood_for(object) == ClassId::none ? values.brief(object) : "";
  return fmt::format("{} #{}{}{}", type_text(heap, object), raw(heap.id(object)), brief.empty() ? "" : " ",
                     brief);
}

}  // namespace heapreel
