// The functions of an object's id, and REGEXP.
#include <fmt/core.h>
#include <regex.h>

#include <array>
#include <cmath>
#include <limits>
#include <memory>

#include "analysis/graph/paths.h"
#include "analysis/sql/heap_schema.h"
#include "rebuild/heap/fields.h"
#include "tracing/format/errors.h"

namespace heapreel::sql {
namespace {

using Arguments = std::span<const Cell>;

constexpr std::size_t whole_text = std::numeric_limits<std::size_t>::max();

Cell scalar_cell(const Scalar& scalar) {
  if (const auto* flag = std::get_if<bool>(&scalar)) return integer(*flag);
  if (const std::optional<std::int64_t> number = integer_of(scalar)) return *number;
  if (std::holds_alternative<char16_t>(scalar)) return to_string(scalar);
  // SQLite would make NULL of NaN.
  return std::isnan(real_of(scalar)) ? Cell(to_string(scalar)) : Cell(real_of(scalar));
}

Cell text_cell(const Values& values, ObjectIndex object, std::size_t most) {
  std::optional<Text> text = values.text(object, most);
  return text ? Cell(std::move(text->utf8)) : Cell();
}

template <typename Type>
Type argument(const Cell& cell, const char* what) {
  if (const Type* value = std::get_if<Type>(&cell)) return *value;
  throw UsageError(fmt::format("in the SQL: a function needs {} as its argument", what));
}

Cell size_cell(const Values& values, ObjectIndex object) {
  if (values.heap().class_of(object).is_array()) return integer(values.heap().length(object));
  if (const std::optional<CollectionFacts> facts = values.collections().info(object))
    return integer(facts->size);
  const std::optional<Text> text = values.source().text(object, 0);
  return text ? integer(text->length) : Cell();
}

/// Null where the path leads nowhere.
Content follow(HeapAccess& access, ObjectIndex object, const Cell& typed) {
  const auto path = argument<std::string_view>(typed, "a path in quotes");
  auto noted = access.paths_found.find(path);
  if (noted == access.paths_found.end()) noted = access.paths_found.emplace(path, false).first;
  Content reached{object};
  for (const PathStep& step : parse_path(path)) {
    if (reached.object == no_object) return {};
    const std::optional<Content> next = take_step(access.values(), reached.object, step);
    if (!next) return {};
    reached = *next;
  }
  noted->second = true;
  return reached;
}

/// A POSIX extended regular expression, compiled.
class Pattern {
 public:
  explicit Pattern(std::string_view text) : text_(text) {
    const int error = regcomp(&compiled_, text_.c_str(), REG_EXTENDED | REG_NOSUB);
    if (error == 0) return;
    std::array<char, 200> message{};
    regerror(error, &compiled_, message.data(), message.size());
    throw UsageError(fmt::format("cannot read the regular expression '{}': {}", text, message.data()));
  }
  Pattern(const Pattern&) = delete;
  Pattern& operator=(const Pattern&) = delete;
  ~Pattern() { regfree(&compiled_); }

  bool is_in(std::string_view text) const {
    regmatch_t range{0, static_cast<regoff_t>(text.size())};
    return regexec(&compiled_, text.empty() ? "" : text.data(), 1, &range, REG_STARTEND) == 0;
  }

 private:
  std::string text_;
  regex_t compiled_{};
};

/// SQLite calls it for `text REGEXP pattern`, with the pattern first.
Function regexp_function() {
  constexpr std::size_t most_kept = 64;
  const auto kept = std::make_shared<std::map<std::string, Pattern, std::less<>>>();
  return {"regexp", 2, [kept](Arguments arguments) {
            const auto* text = std::get_if<std::string_view>(&arguments[1]);
            if (text == nullptr) return Cell();
            const auto typed = argument<std::string_view>(arguments[0], "a pattern in quotes");
            if (kept->size() > most_kept) kept->clear();
            return integer(kept->try_emplace(std::string(typed), typed).first->second.is_in(*text));
          }};
}

}  // namespace

Cell id_cell(const Snapshot& heap, ObjectIndex object) {
  return object == no_object ? Cell() : integer(raw(heap.id(object)));
}

Cell value_cell(const Values& values, const Content& content) {
  if (content.primitive) return scalar_cell(*content.primitive);
  if (content.object == no_object) return {};
  const std::optional<Scalar> boxed = values.source().boxed(content.object);
  return boxed ? scalar_cell(*boxed) : text_cell(values, content.object, whole_text);
}

std::vector<Function> heap_functions(HeapAccess& access) {
  const Snapshot& heap = access.heap;
  std::vector<Function> functions;
  // Each gives NULL for NULL, and for an id that no object has.
  const auto add = [&](const char* name, int count, std::function<Cell(ObjectIndex, const Cell&)> call) {
    functions.push_back({name, count, [&heap, of_object = std::move(call)](Arguments arguments) {
                           if (std::holds_alternative<std::monostate>(arguments[0])) return Cell();
                           const auto id = argument<std::int64_t>(arguments[0], "an object's id");
                           const ObjectIndex object = heap.find(static_cast<ObjectId>(id));
                           return object == no_object ? Cell() : of_object(object, arguments.back());
                         }});
  };
  const auto add_unary = [&](const char* name, const std::function<Cell(ObjectIndex)>& call) {
    add(name, 1, [call](ObjectIndex object, const Cell& /*id*/) { return call(object); });
  };
  add_unary("text", [&](ObjectIndex object) { return text_cell(access.values(), object, whole_text); });
  add("text", 2, [&](ObjectIndex object, const Cell& most) {
    return text_cell(access.values(), object, argument<std::int64_t>(most, "a number of characters"));
  });
  add_unary("value", [&](ObjectIndex object) { return value_cell(access.values(), {object}); });
  add("value", 2, [&](ObjectIndex object, const Cell& path) {
    return value_cell(access.values(), follow(access, object, path));
  });
  add("ref", 2, [&](ObjectIndex object, const Cell& path) {
    return id_cell(heap, follow(access, object, path).object);
  });
  add_unary("summary", [&](ObjectIndex object) { return access.values().summary(object); });
  add_unary("size", [&](ObjectIndex object) { return size_cell(access.values(), object); });
  add_unary("class_of", [&](ObjectIndex object) { return std::string_view(heap.class_of(object).name); });
  add("is_a", 2, [&](ObjectIndex object, const Cell& name) {
    return integer(
        is_a(heap.catalog(), heap.class_id(object), argument<std::string_view>(name, "a class in quotes")));
  });
  add_unary("retained",
            [&](ObjectIndex object) { return integer(access.dominators().retained(object).bytes); });
  add_unary("retained_objects",
            [&](ObjectIndex object) { return integer(access.dominators().retained(object).objects); });
  add_unary("dominator",
            [&](ObjectIndex object) { return id_cell(heap, access.dominators().immediate(object)); });
  add_unary("reach", [&](ObjectIndex object) { return name_of(access.reach()[object]); });
  add_unary("holder", [&](ObjectIndex object) {
    const HolderId holder = access.holders().of(object);
    return holder == HolderId::none ? Cell() : Cell(std::string_view(access.holders()[holder].name));
  });
  add_unary("path", [&](ObjectIndex object) {
    return access.holders().tree().reaches(object) ? Cell(to_string(path_to(access.holders(), object)))
                                                   : Cell();
  });
  functions.push_back(regexp_function());
  return functions;
}

}  // namespace heapreel::sql
