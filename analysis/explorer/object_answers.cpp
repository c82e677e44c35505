#include <algorithm>

#include "analysis/classify/ranking.h"
#include "analysis/explorer/answers.h"
#include "analysis/query/graph_query.h"
#include "analysis/query/naming.h"
#include "analysis/query/value_cells.h"

namespace heapreel {
namespace {

/// The field by which the object's dominator refers to it. Where the object is shared, the holder on its best
/// path. Null for an element.
Value way_to(OpenState& state, ObjectIndex object) {
  const Holders& holders = state.holders();
  const OwnerTree& tree = holders.tree();
  if (!tree.reaches(object)) return {};
  const ObjectIndex parent = tree.parent(object);
  if (parent == no_object || parent != state.loaded().dominators().immediate(object))
    return holders[holders.of(object)].name;
  const std::uint32_t slot = tree.edge_to(object).slot;
  const FieldInfo* field = slot >= vm_slot ? nullptr : state.heap().field(parent, slot);
  return field == nullptr ? Value() : Value(state.heap().field_name(*field));
}

/// Null for a dump.
Value birth_of(const Input& input, const Snapshot& heap, ObjectIndex object) {
  if (input.is_dump()) return {};
  const Origin origin = heap.origin(object);
  const Sample* sample = heap.sample(object);
  List frames;
  if (sample != nullptr) {
    for (const Frame& frame : heap.catalog()[sample->site].frames)
      frames.emplace_back(frame_name(heap.catalog(), frame));
  }
  return Record{{"collection", input.recording().number_of(origin.collection)},
                {"is_known", origin.arrival == Arrival::allocated},
                {"thread", sample == nullptr ? Value() : Value(thread_name(heap.catalog(), sample->thread))},
                {"frames", frames}};
}

/// The dominator tree's number for the question's object, or 0, which stands for the roots. Empty for an
/// object that is not strongly held.
std::optional<std::uint32_t> tree_number(OpenState& state, const Question& question) {
  if (!question.has("id")) return 0;
  const ObjectIndex object = require_object(state.input(), state.heap(), question.id());
  const Dominators& dominators = state.loaded().dominators();
  return dominators.reaches(object) ? std::optional(dominators.columns().numbers[object]) : std::nullopt;
}

}  // namespace

List object_records(OpenState& state, std::span<const ObjectIndex> objects) {
  const Snapshot& heap = state.heap();
  Caveats told_by_show;
  const auto values = values_if_readable(state.input(), state.loaded().shared_snapshot(), told_by_show);
  List records;
  for (const ObjectIndex object : objects) {
    records.emplace_back(
        Record{{"id", raw(heap.id(object))},
               {"type", type_text(heap, object)},
               {"bytes", ByteCount{heap.bytes(object)}},
               {"retained", state.loaded().dominators().retained(object)},
               {"field", way_to(state, object)},
               {"summary",
                unless_empty(heap.class_stood_for(object) == ClassId::none ? values->summary(object) : "")}});
  }
  return records;
}

Record answer_object(OpenState& state, const Question& question) {
  const Snapshot& heap = state.heap();
  const ObjectIndex object = heap.find(question.id());
  if (object == no_object) return {{"object", Value()}};
  const auto record_of = [&](ObjectIndex each) { return object_records(state, {&each, 1}).front(); };
  const Dominators& dominators = state.loaded().dominators();
  const ObjectIndex dominator = dominators.reaches(object) ? dominators.immediate(object) : no_object;
  const bool has_path = state.holders().tree().reaches(object);
  const Classifier holders = state.chain({"holder"}).front().make({heap.catalog(), &heap});
  return {{"object", record_of(object)},
          {"address", heap.address(object)},
          {"space", state.at() ? Value(std::string(name_of(heap.space(object)))) : Value()},
          {"reach", std::string(name_of(state.loaded().reach()[object]))},
          {"holder", has_path ? Value(holders.label(holders.key({.index = object}))) : Value()},
          {"dominator", dominator == no_object ? Value() : record_of(dominator)},
          {"steps", has_path ? steps_of(path_to(state.holders(), object)) : List()},
          {"birth", birth_of(state.input(), heap, object)}};
}

// Objects are numbered depth first, so all that one dominates comes soon after it. Both searches below end as
// soon as they have met as many objects as it retains.

Record answer_dominated(OpenState& state, const Question& question) {
  const DominatorColumns& tree = state.loaded().dominators().columns();
  std::vector<std::uint32_t> children;
  if (const std::optional<std::uint32_t> parent = tree_number(state, question)) {
    std::uint32_t left = tree.counts[*parent] - (*parent == 0 ? 0 : 1);
    for (std::uint32_t number = *parent + 1; left > 0; ++number) {
      if (tree.dominators[number] != *parent) continue;
      children.push_back(number);
      left -= tree.counts[number];
    }
  }
  std::vector<ObjectIndex> objects(std::min(children.size(), question.limit()));
  std::partial_sort(children.begin(), children.begin() + std::ssize(objects), children.end(),
                    [&](std::uint32_t a, std::uint32_t b) {
                      return tree.bytes[a] != tree.bytes[b] ? tree.bytes[a] > tree.bytes[b]
                                                            : tree.objects[a] < tree.objects[b];
                    });
  for (std::size_t index = 0; index < objects.size(); ++index) objects[index] = tree.objects[children[index]];
  return {{"objects", object_records(state, objects)},
          {"row_count", children.size()},
          {"total", state.loaded().dominators().total()}};
}

Record answer_retained(OpenState& state, const Question& question) {
  const Snapshot& heap = state.heap();
  const DominatorColumns& tree = state.loaded().dominators().columns();
  std::vector<Amount> by_class(heap.catalog().classes.size());
  if (const std::uint32_t top = tree_number(state, question).value_or(0); top != 0) {
    std::vector<bool> is_retained;  // By number, from `top` on.
    for (std::uint32_t number = top, left = tree.counts[top]; left > 0; ++number) {
      const std::uint32_t above = tree.dominators[number];
      is_retained.push_back(number == top || (above >= top && is_retained[above - top]));
      if (!is_retained.back()) continue;
      by_class[raw(heap.class_id(tree.objects[number]))] += {1, heap.bytes(tree.objects[number])};
      --left;
    }
  }
  Groups groups;
  for (std::uint32_t type = 0; type < by_class.size(); ++type) {
    if (by_class[type].objects != 0) groups[{heap.catalog()[ClassId{type}].name}] += by_class[type];
  }
  return page_of(groups_answer(state, largest_first(groups)), question);
}

}  // namespace heapreel
