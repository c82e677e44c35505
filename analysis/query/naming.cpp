#include "analysis/query/naming.h"

#include <fmt/core.h>

#include <algorithm>

#include <limits>
#include "analysis/classify/class_pattern.h"
#include "analysis/output/readable.h"
#include "tracing/format/errors.h"

namespace heapreel {

std::string state_name(const Recording& recording, State state) {
  return to_string({static_cast<GcIndex>(recording.number_of(state.collection)), state.side});
}

std::string state_name(const Input& input, const Snapshot& heap) {
  const std::optional<State>& state = heap.data().state;
  return state ? state_name(input.recording(), *state) : "the dump";
}

Value state_value(const Input& input, const Snapshot& heap) {
  return heap.data().state ? Value(state_name(input, heap)) : Value();
}

State state_named(const Recording& recording, std::string_view text) {
  const std::size_t count = recording.collections().size();
  const bool is_numbered = text.find(':') != text.npos && text.find('-') == text.npos;
  if (count == 0 || !is_numbered) return parse_state(text, count);
  // `parse_state` would say that the numbers begin at 0. Where they do not, `index_of` checks the range.
  const bool begins_at_zero = recording.number_of(GcIndex{0}) == 0;
  const State numbered =
      parse_state(text, begins_at_zero ? recording.number_of(static_cast<GcIndex>(count - 1)) + 1
                                       : std::numeric_limits<std::uint32_t>::max());
  return {recording.index_of(raw(numbered.collection)), numbered.side};
}

ObjectIndex find_object(const Snapshot& heap, ObjectRef object) {
  return std::visit([&](auto name) { return heap.find(name); }, object);
}

ObjectIndex require_object(const Input& input, const Snapshot& heap, ObjectRef object) {
  if (const ObjectIndex found = find_object(heap, object); found != no_object) return found;
  const ObjectId* id = std::get_if<ObjectId>(&object);
  if (id != nullptr && !input.is_dump()) refuse_if_forgotten(input.recording(), *id);
  throw UsageError(fmt::format(
      "no object in {} has the {}", state_name(input, heap),
      id != nullptr ? fmt::format("id {}", raw(*id)) : "address " + readable(std::get<Address>(object))));
}

void refuse_if_forgotten(const Recording& recording, ObjectId id) {
  if (!recording.has_forgotten(id)) return;
  throw UsageError(fmt::format("the id {} is no longer known: {} has dropped the segment that gave it out",
                               raw(id), recording.path().string()));
}

std::vector<std::uint8_t> classes_matching(const std::string& pattern, const Catalog& catalog) {
  std::vector<std::uint8_t> is_selected = ClassPattern(pattern).select(catalog);
  if (std::ranges::count(is_selected, 1) == 0)
    throw UsageError(fmt::format("no class matches '{}'", pattern));
  return is_selected;
}

std::string type_text(const Snapshot& heap, ObjectIndex object) {
  std::string name = heap.class_of(object).name;
  const ClassId stood_for = heap.class_stood_for(object);
  if (stood_for != ClassId::none) return fmt::format("{}<{}>", name, heap.catalog()[stood_for].name);
  const std::size_t bracket = name.find("[]");
  if (bracket != std::string::npos) name.insert(bracket + 1, std::to_string(heap.length(object)));
  return name;
}

std::string object_text(const Snapshot& heap, ObjectIndex object) {
  return fmt::format("{} #{} at {}", type_text(heap, object), raw(heap.id(object)),
                     readable(heap.address(object)));
}

}  // namespace heapreel
