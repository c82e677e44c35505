#include "analysis/values/members.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "tracing/format/errors.h"
#include "tracing/format/typed_text.h"

namespace heapreel {
namespace {

std::size_t count_superclasses(const Catalog& catalog, ClassId type) {
  std::size_t count = 0;
  for (; type != ClassId::none; type = catalog[type].super) ++count;
  return count;
}

std::optional<std::uint64_t> whole_number(std::string_view digits) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  return error == std::errc() && end == digits.end() ? std::optional(number) : std::nullopt;
}

/// Takes the text in quotes from the front of `rest`. Its escapes are those of `Values::brief`.
std::optional<std::string> take_quoted(std::string_view& rest) {
  std::string word;
  for (std::size_t at = 1; at < rest.size(); ++at) {
    if (rest[at] == rest[0]) {
      rest.remove_prefix(at + 1);
      return word;
    }
    const bool is_escaped = rest[at] == '\\' && at + 1 < rest.size();
    const char letter = rest[at += is_escaped ? 1 : 0];
    const std::size_t control = is_escaped ? std::string_view("nrt").find(letter) : std::string_view::npos;
    word += control == std::string_view::npos ? letter : "\n\r\t"[control];
  }
  return std::nullopt;
}

/// Takes one step from the front of `rest`. Empty if it is malformed.
std::optional<PathStep> take_path_step(std::string_view& rest) {
  const auto take_until = [&](const char* ends) {
    const std::string_view word = rest.substr(0, rest.find_first_of(ends));
    rest.remove_prefix(word.size());
    return word.empty() ? std::nullopt : std::optional(std::string(trimmed(word)));
  };
  if (!rest.starts_with('[')) {
    if (rest.starts_with('.')) rest.remove_prefix(1);
    const std::optional<std::string> name = take_until(".[");
    return name ? std::optional(PathStep{PathStep::Kind::field, *name}) : std::nullopt;
  }
  rest.remove_prefix(1);
  const bool is_quoted = rest.starts_with('"') || rest.starts_with('\'');
  const std::optional<std::string> word = is_quoted ? take_quoted(rest) : take_until("]");
  if (!word || !rest.starts_with(']')) return std::nullopt;
  rest.remove_prefix(1);
  return PathStep{is_quoted ? PathStep::Kind::quoted : PathStep::Kind::subscript, *word};
}

std::optional<Content> value_for_key(const Values& values, ObjectIndex map, const PathStep& step) {
  const bool is_bare = step.kind == PathStep::Kind::subscript;
  const auto id = is_bare && step.word.starts_with('#') ? whole_number(step.word.substr(1)) : std::nullopt;
  const auto matches = [&](ObjectIndex key) {
    if (key == no_object) return is_bare && step.word == "null";
    if (id) return raw(values.heap().id(key)) == *id;
    const std::optional<Text> text = values.text(key, step.word.size());
    return text && !text->is_cut && text->utf8 == step.word;
  };
  std::optional<Content> found;
  values.collections().for_each(map, [&](const CollectionEntry& entry) {
    if (matches(entry.key)) found = Content{entry.value};
    return !found;
  });
  return found;
}

}  // namespace

double real_of(const Scalar& value) {
  if (const auto* real = std::get_if<double>(&value)) return *real;
  const std::string text = to_string(value);
  double real = 0;
  std::from_chars(text.data(), text.data() + text.size(), real);
  return real;
}

std::vector<FieldValue> fields_of(const Values& values, ObjectIndex object) {
  const Snapshot& heap = values.heap();
  const ClassInfo& type = heap.class_of(object);
  const bool is_class = type.shape == Shape::class_object && heap.class_stood_for(object) != ClassId::none;
  std::vector<FieldValue> fields;
  for (std::uint32_t slot = 0; slot < heap.slots(object).size(); ++slot) {
    const FieldInfo* field = heap.field(object, slot);
    if (field == nullptr) break;
    const ObjectIndex target = heap.slots(object)[slot];
    const bool is_static = slot >= type.fields.size();
    // A dump lacks the fields of `Class` itself, so there null would not be true.
    if (!is_class || is_static || target != no_object)
      fields.push_back({field->name, field->declared_by, is_static, {target}});
  }
  for (const PrimitiveField& field : values.source().primitive_fields(object))
    fields.push_back({field.name, field.declared_by, is_class, {no_object, field.value, field.type}});
  std::ranges::stable_sort(fields, {}, [&](const FieldValue& field) {
    return std::pair(field.is_static, count_superclasses(heap.catalog(), field.declared_by));
  });
  return fields;
}

std::optional<Content> element_of(const Values& values, ObjectIndex array, std::uint64_t index) {
  const std::optional<Scalar> element =
      index < values.heap().length(array) ? values.source().element(array, index) : std::nullopt;
  if (!element) return std::nullopt;
  const std::string_view name = values.heap().class_of(array).name;
  return Content{no_object, element, name.substr(0, name.find('['))};
}

std::vector<PathStep> parse_path(std::string_view path) {
  std::vector<PathStep> steps;
  for (std::string_view rest = path; !rest.empty();) {
    const std::size_t start = path.size() - rest.size();
    std::optional<PathStep> step = take_path_step(rest);
    if (!step) {
      throw UsageError(fmt::format(R"(cannot read '{}' in the path: a step is .field, [3] or ["key"])",
                                   path.substr(start)));
    }
    step->start = start;
    steps.push_back(std::move(*step));
  }
  return steps;
}

std::optional<Content> take_step(const Values& values, ObjectIndex object, const PathStep& step) {
  std::optional<Content> found;
  if (step.kind == PathStep::Kind::field) {
    // As in Java, a subclass's field hides its superclass's.
    for (const FieldValue& field : fields_of(values, object)) {
      if (field.name == step.word) found = field.content;
    }
    return found;
  }
  const std::optional<CollectionFacts> collection = values.collections().info(object);
  if (collection && collection->is_map) return value_for_key(values, object, step);
  const std::optional<std::uint64_t> index = whole_number(step.word);
  if (!index || step.kind == PathStep::Kind::quoted) return found;
  if (values.heap().class_of(object).shape == Shape::primitive_array)
    return element_of(values, object, *index);
  std::uint64_t position = 0;
  values.collections().for_each(object, [&](const CollectionEntry& entry) {
    if (position++ == *index) found = Content{entry.key};
    return !found;
  });
  return found;
}

}  // namespace heapreel
