#include "analysis/values/values.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/values/rules.h"
#include "rebuild/heap/fields.h"
#include "tracing/format/jvm_names.h"

namespace heapreel {
namespace {

constexpr std::size_t most_summary_fields = 6;
constexpr std::size_t most_shown_elements = 16;

/// As Java prints it, but for the form of an exponent.
template <typename Real>
std::string real_text(Real value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-Infinity" : "Infinity";
  const std::string text = fmt::format("{}", value);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string in_quotes(const Text& text) {
  std::string result = "\"";
  for (const char byte : text.utf8) {
    switch (byte) {
      case '"': result += "\\\""; break;
      case '\\': result += "\\\\"; break;
      case '\n': result += "\\n"; break;
      case '\r': result += "\\r"; break;
      case '\t': result += "\\t"; break;
      default: result += byte;
    }
  }
  return text.is_cut ? fmt::format("{}\"... ({} characters)", result, text.length) : result + '"';
}

/// For text that heapreel makes, such as a number's.
Text whole(std::string text) {
  const std::size_t length = text.size();
  return {std::move(text), length};
}

}  // namespace

std::string to_string(const Scalar& value) {
  if (const auto* unit = std::get_if<char16_t>(&value)) return from_utf16({unit, 1});
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* real = std::get_if<float>(&value)) return real_text(*real);
  if (const auto* real = std::get_if<double>(&value)) return real_text(*real);
  return std::to_string(std::get<std::int64_t>(value));
}

std::optional<std::int64_t> integer_of(const std::optional<Scalar>& value) {
  const auto* integer = value ? std::get_if<std::int64_t>(&*value) : nullptr;
  return integer == nullptr ? std::nullopt : std::optional(*integer);
}

Values::Values(std::shared_ptr<const Snapshot> heap, std::shared_ptr<const ValueSource> source)
    : heap_(std::move(heap)),
      source_(source ? std::move(source) : std::make_shared<const ValueSource>()),
      collections_(*heap_, *source_),
      text_rules_(text_rules_for(heap_->catalog())) {}

std::optional<Text> Values::text_by_rule(ObjectIndex object, const TextRule& rule, std::size_t most) const {
  std::optional<Text> joined;
  for (const TextRule::Part& part : rule.parts) {
    std::optional<Text> piece;
    if (const ObjectIndex target = target_named(*heap_, object, part.field); target != no_object) {
      piece = source_->text(target, most);
      // Half of a URL would be taken for the whole.
      if (!piece) return std::nullopt;
    } else if (const auto number = integer_of(source_->primitive_field(object, part.field))) {
      piece = whole(part.digits == 0 ? std::to_string(*number)
                                     : fmt::format("{:016x}", static_cast<std::uint64_t>(*number))
                                           .substr(part.first_digit, part.digits));
    }
    if (!piece || piece->length == 0) continue;
    if (!joined) joined.emplace();
    if (!joined->is_cut) joined->utf8 += part.before + piece->utf8 + (piece->is_cut ? "" : part.after);
    joined->length += part.before.size() + piece->length + part.after.size();
    joined->is_cut |= piece->is_cut;
  }
  return joined;
}

std::optional<Text> Values::text(ObjectIndex object, std::size_t most) const {
  if (object == no_object) return std::nullopt;
  if (std::optional<Text> found = source_->text(object, most)) return found;
  if (const std::optional<Scalar> number = source_->boxed(object)) return whole(to_string(*number));
  if (const TextRule* rule = text_rules_[raw(heap_->class_id(object))])
    return text_by_rule(object, *rule, most);
  const bool is_class = heap_->class_of(object).shape == Shape::class_object;
  const ClassId type = is_class ? heap_->class_stood_for(object) : ClassId::none;
  return type == ClassId::none ? std::nullopt : std::optional(whole(heap_->catalog()[type].name));
}

std::string Values::elements_text(ObjectIndex array, std::size_t most) const {
  const std::uint32_t length = heap_->length(array);
  const auto bytes = source_->raw_contents(array);
  if (!bytes) return {};
  // Requests, statements and JSON are often kept as bytes, in a buffer whose unused end is zeros.
  const auto start = bytes->first(std::min(bytes->size(), most));
  const auto is_plain = [](std::uint8_t byte) {
    return (byte >= ' ' && byte <= '~') || byte == '\n' || byte == '\r' || byte == '\t';
  };
  const auto plain_end = std::ranges::find_if_not(start, is_plain);
  if (heap_->class_of(array).element_bytes == 1 && plain_end - start.begin() >= 4 &&
      std::all_of(plain_end, start.end(), [](std::uint8_t byte) { return byte == 0; })) {
    const std::string text(start.begin(), plain_end);
    return "ASCII " + in_quotes({text}) + (text.size() < length ? "..." : "");
  }
  std::vector<std::string> shown;
  for (std::uint32_t index = 0; index < std::min<std::size_t>(length, most_shown_elements); ++index) {
    if (const std::optional<Scalar> element = source_->element(array, index))
      shown.push_back(to_string(*element));
  }
  return fmt::format("[{}{}]", fmt::join(shown, ", "), shown.size() < length ? ", ..." : "");
}

std::string Values::brief(ObjectIndex object, std::size_t most) const {
  if (object == no_object) return "null";
  if (const std::optional<Text> found = text(object, most)) {
    const bool is_bare = source_->boxed(object) || heap_->class_of(object).shape == Shape::class_object ||
                         is_a(heap_->catalog(), heap_->class_id(object), "java.lang.Enum") ||
                         is_a(heap_->catalog(), heap_->class_id(object), "java.lang.Number");
    return is_bare ? found->utf8 + (found->is_cut ? "..." : "") : in_quotes(*found);
  }
  if (const std::optional<CollectionFacts> info = collections_.info(object)) {
    const bool is_one = info->size == 1;
    return fmt::format("{} {}", info->size,
                       info->is_map ? (is_one ? "entry" : "entries") : (is_one ? "element" : "elements"));
  }
  return heap_->class_of(object).shape == Shape::primitive_array ? elements_text(object, most)
                                                                 : std::string();
}

std::string Values::summary(ObjectIndex object, std::size_t most) const {
  if (std::string text = brief(object, most); !text.empty()) return text;
  const ClassInfo& type = heap_->class_of(object);
  std::vector<std::string> shown;
  // One more than is shown, to know that there are more.
  const auto has_room = [&] { return shown.size() <= most_summary_fields; };
  const std::size_t slots =
      std::min(heap_->slots(object).size(), type.is_array() ? most_shown_elements : type.fields.size());
  for (std::uint32_t slot = 0; slot < slots && has_room(); ++slot) {
    const ObjectIndex target = heap_->slots(object)[slot];
    const std::string text = target == no_object ? std::string() : brief(target, most);
    if (!text.empty()) shown.push_back(type.is_array() ? text : type.fields[slot].name + "=" + text);
  }
  for (const PrimitiveField& field : source_->primitive_fields(object)) {
    if (has_room()) shown.push_back(fmt::format("{}={}", field.name, to_string(field.value)));
  }
  if (!has_room()) {
    shown.back() = "...";
  } else if (type.is_array() && !shown.empty() && shown.size() < heap_->length(object)) {
    shown.emplace_back("...");
  }
  return shown.empty() ? std::string() : fmt::format("{{{}}}", fmt::join(shown, ", "));
}

}  // namespace heapreel
