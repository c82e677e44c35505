#include "tracing/format/value_codec.h"

#include <fmt/core.h>

#include <charconv>

#include "tracing/format/errors.h"
#include "tracing/format/typed_text.h"

namespace heapreel {

std::uint32_t parse_value_length(std::string_view text) {
  const std::string word = lower_case(trimmed(text));
  if (word == "true" || word == "false") return word == "true" ? default_value_length : 0;
  std::uint32_t length = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), length);
  if (error != std::errc() || end != word.data() + word.size() || length > max_value_length) {
    throw UsageError(fmt::format("'{}' is no length for recorded strings: give up to {} characters", text,
                                 max_value_length));
  }
  return length;
}

void ValueEncoder::add(const ValueEvent& value) {
  objects_.put_delta(value.object);
  numbers_.put(raw(value.kind));
  numbers_.put(value.kind == ValueKind::integer ? zigzag(value.number) : value.number);
  if (!is_text(value.kind)) return;
  numbers_.put(value.text.size());
  text_.insert(text_.end(), value.text.begin(), value.text.end());
}

std::vector<ValueEvent> read_values(const Chunk& chunk) {
  const std::vector<ByteSpan> columns = unpack_columns(chunk, 3);
  VarintReader objects(columns[0]);
  VarintReader numbers(columns[1]);
  ByteSpan text = columns[2];
  std::vector<ValueEvent> values;
  while (!objects.done()) {
    ValueEvent value{objects.get_delta()};
    require_format(values.empty() || values.back().object < value.object,
                   "the objects of values do not ascend");
    const std::uint64_t kind = numbers.get();
    require_format(kind <= raw(ValueKind::float64), "a value is of an unknown kind");
    value.kind = static_cast<ValueKind>(kind);
    value.number = value.kind == ValueKind::integer ? unzigzag(numbers.get()) : numbers.get();
    if (is_text(value.kind)) {
      const std::uint64_t bytes = numbers.get();
      const std::uint64_t width = value.kind == ValueKind::utf16 ? 2 : 1;
      require_format(bytes <= text.size() && bytes % width == 0 && bytes / width <= value.number,
                     "a string's text does not fit its length");
      value.text = text.first(bytes);
      text = text.subspan(bytes);
    }
    values.push_back(value);
  }
  return values;
}

}  // namespace heapreel
