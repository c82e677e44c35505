#include "analysis/query/show_path.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/classify/class_pattern.h"
#include "analysis/output/readable.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

constexpr std::size_t most_listed = 30;

std::string listed(std::vector<std::string> names) {
  const bool has_more = names.size() > most_listed;
  if (has_more) names.resize(most_listed);
  return fmt::format("{}{}", fmt::join(names, ", "), has_more ? ", ..." : "");
}

/// The class object of the longest start of `path` that names a class, which is taken off the path.
ObjectIndex take_class(const Snapshot& heap, std::string_view& path) {
  for (std::size_t end = std::min(path.find('['), path.size()); end != 0 && end != std::string_view::npos;
       end = path.rfind('.', end - 1)) {
    const std::vector<std::uint8_t> is_named =
        ClassPattern(std::string(path.substr(0, end))).select(heap.catalog());
    std::vector<std::string> names;
    ObjectIndex found = no_object;
    for (std::size_t type = 0; type < is_named.size(); ++type) {
      if (is_named[type] == 0 || heap.data().class_objects[type] == no_object) continue;
      found = heap.data().class_objects[type];
      names.push_back(fmt::format("{} #{}", heap.catalog().classes[type].name, raw(heap.id(found))));
    }
    if (names.size() > 1) {
      throw UsageError(fmt::format("'{}' names {} classes, so begin with the id of one: {}",
                                   path.substr(0, end), names.size(), listed(names)));
    }
    if (names.empty()) continue;
    path.remove_prefix(end);
    return found;
  }
  throw UsageError(fmt::format("'{}' begins with no id, such as 1234, no address and no loaded class", path));
}

std::string why_not(const Values& values, ObjectIndex object, const PathStep& step) {
  const char* unrecorded = values.source().has_primitives() ? "" : " (this input has no primitive fields)";
  if (step.kind == PathStep::Kind::field) {
    std::vector<std::string> names;
    for (const FieldValue& field : fields_of(values, object)) names.emplace_back(field.name);
    return fmt::format("has no field '{}'{}{}{}", step.word, unrecorded, names.empty() ? "" : ": it has ",
                       listed(names));
  }
  const std::optional<CollectionFacts> collection = values.collections().info(object);
  if (collection && collection->is_map) return fmt::format("has no key '{}'{}", step.word, unrecorded);
  if (!collection && !values.heap().class_of(object).is_array())
    return "is no array, and no collection that heapreel knows";
  return fmt::format("has no element '{}'{}: it has {}, counted from 0", step.word, unrecorded,
                     counted(collection ? collection->size : values.heap().length(object), "element"));
}

}  // namespace

Content follow_path(const Input& input, const Values& values, const ShowQuery& query) {
  const Snapshot& heap = values.heap();
  std::string_view path = query.path;
  Content reached{query.object ? require_object(input, heap, *query.object) : take_class(heap, path)};
  for (const PathStep& step : parse_path(path)) {
    if (reached.object == no_object) {
      throw UsageError(fmt::format("the path ends before '{}': '{}' is {}", path.substr(step.start),
                                   path.substr(0, step.start),
                                   reached.primitive ? "a primitive value" : "null"));
    }
    const std::optional<Content> next = take_step(values, reached.object, step);
    if (!next) {
      throw UsageError(fmt::format("{} #{} {}", type_text(heap, reached.object), raw(heap.id(reached.object)),
                                   why_not(values, reached.object, step)));
    }
    reached = *next;
  }
  return reached;
}

}  // namespace heapreel
