#include "analysis/query/object_query.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/classify/census.h"
#include "analysis/classify/class_pattern.h"
#include "analysis/output/readable.h"
#include "analysis/query/collected.h"
#include "rebuild/heap/parallel.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

std::string slot_text(const Snapshot& heap, ObjectIndex source, std::uint32_t slot) {
  if (slot == class_slot)
    return heap.class_stood_for(source) == ClassId::none ? "(its class)" : "(its superclass)";
  if (slot == vm_slot) return "(held by the JVM)";
  const FieldInfo* field = heap.field(source, slot);
  return field != nullptr ? heap.field_name(*field) : fmt::format("[{}]", slot);
}

/// `stack of thread main (may be stale)`.
std::string root_text(const Snapshot& heap, const Root& root) {
  std::string text(name_of(root.kind));
  if (root.thread != ThreadId::none)
    text += (root.kind == RootKind::thread ? " " : " of thread ") + thread_name(heap.catalog(), root.thread);
  return root.certain ? text : text + " (may be stale)";
}

std::string located_text(const Input& input, const Located& found) {
  const Snapshot& heap = found.state->snapshot();
  const std::string text = object_text(heap, found.object);
  return found.is_collected ? fmt::format("{}, collected; as it was in {}", text, state_name(input, heap))
                            : text;
}

std::vector<Root> roots_of(const HeapGraph& graph, const ObjectFilter& is_target) {
  std::vector<Root> roots;
  std::ranges::copy_if(graph.snapshot().roots(), std::back_inserter(roots),
                       [&](const Root& root) { return root.holder == no_object && is_target(root.object); });
  // What the JDK's own loaders hold is a root too.
  for (const Root& root : graph.roots()) {
    const auto is_same = [&](const Root& other) {
      return other.object == root.object && other.kind == root.kind;
    };
    if (root.kind == RootKind::class_data && is_target(root.object) && std::ranges::none_of(roots, is_same))
      roots.push_back(root);
  }
  return roots;
}

Row root_row(const Snapshot& heap, const Root& root) {
  return {raw(heap.id(root.object)),
          std::string(is_weak(root.kind) ? "weak" : "strong"),
          Value(),
          Value(),
          std::string("(root)"),
          root_text(heap, root)};
}

Row edge_row(const Snapshot& heap, const Edge& edge) {
  return {raw(heap.id(edge.target)),    std::string(name_of(reach_through(edge.strength))),
          raw(heap.id(edge.source)),    heap.address(edge.source),
          type_text(heap, edge.source), slot_text(heap, edge.source, edge.slot)};
}

/// Roots come first. `targets` names the objects in words.
Answer referrers(const Input& input, LoadedState& state, const ObjectFilter& is_target,
                 const std::string& targets) {
  const HeapGraph& graph = state.graph();
  const std::vector<Root> roots = roots_of(graph, is_target);
  const auto edges = std::make_shared<std::vector<Edge>>();
  find_then_use_in_order<Edge>(
      graph.size(),
      [&](std::size_t first, std::size_t last, std::vector<Edge>& found) {
        for (auto source = static_cast<ObjectIndex>(first); source < last; ++source) {
          graph.for_each_edge(source, [&](const Edge& edge) {
            if (is_target(edge.target)) found.push_back(edge);
          });
        }
      },
      [&](const std::vector<Edge>& found) { edges->insert(edges->end(), found.begin(), found.end()); });
  const auto row = [heap = state.shared_snapshot(), roots, edges](std::size_t index) {
    return index < roots.size() ? root_row(*heap, roots[index])
                                : edge_row(*heap, (*edges)[index - roots.size()]);
  };
  Answer answer{{.columns = {{"target"}, {"strength"}, {"id"}, {"address"}, {"class"}, {"slot"}},
                 .row_count = roots.size() + edges->size(),
                 .row = row,
                 .lead = {fmt::format("{} and {} to {}", counted(edges->size(), "reference"),
                                      counted(roots.size(), "root"), targets)}},
                input.caveats()};
  answer.add(pointers_caveat(state.snapshot()));
  return answer;
}

}  // namespace

Answer ask(Input& input, const ObjectQuery& query) {
  const Located found = locate(input, query.object, query.at, query.since);
  const std::shared_ptr<const Snapshot> heap = found.state->shared_snapshot();
  const ObjectIndex object = found.object;
  std::vector<std::uint32_t> slots;
  for (std::uint32_t slot = 0; slot < heap->slots(object).size(); ++slot) {
    if (heap->slots(object)[slot] != no_object || heap->field(object, slot) != nullptr) slots.push_back(slot);
  }
  const std::string reach(name_of(found.state->reach()[object]));
  const std::string space(name_of(heap->space(object)));
  Answer answer{
      {.summary = {{"id", raw(heap->id(object))},
                   {"address", heap->address(object)},
                   {"class", heap->class_of(object).name},
                   {"bytes", ByteCount{heap->bytes(object)}},
                   {"space", space},
                   {"reach", reach},
                   {"collected", found.is_collected}},
       .rows_key = "refs",
       .columns = {{"slot"}, {"id"}, {"address"}, {"class"}},
       .lead = {located_text(input, found), fmt::format("  size {}, space {}, reach {}",
                                                        counted(heap->bytes(object), "byte"), space, reach)}},
      input.caveats()};
  set_rows(answer.table, std::move(slots), [heap, object](std::uint32_t slot) {
    const std::string name = slot_text(*heap, object, slot);
    const ObjectIndex target = heap->slots(object)[slot];
    if (target == no_object) return Row{name, Value(), Value(), std::string("null")};
    return Row{name, raw(heap->id(target)), heap->address(target), type_text(*heap, target)};
  });
  answer.add(pointers_caveat(*heap));
  if (heap->origin(object).arrival == Arrival::unidentified) answer.add(unidentified_object_caveat());
  return answer;
}

Answer ask(Input& input, const ReferrersQuery& query) {
  if (const auto* one = std::get_if<ObjectRef>(&query.objects)) {
    const Located found = locate(input, *one, query.at, query.since);
    const auto is_it = [&](ObjectIndex object) { return object == found.object; };
    return referrers(input, *found.state, is_it, located_text(input, found));
  }
  const auto& name = std::get<std::string>(query.objects);
  const auto state = input.load(query.at, Identity::needed);
  const Snapshot& heap = state->snapshot();
  const std::vector<std::uint8_t> is_selected = ClassPattern(name).select(heap.catalog());
  if (std::ranges::count(is_selected, 1) == 0) throw UsageError(fmt::format("class {} is not loaded", name));
  const auto is_instance = [&](ObjectIndex object) { return is_selected[raw(heap.class_id(object))] != 0; };
  return referrers(input, *state, is_instance,
                   fmt::format("{} of {}", counted(amount_of(heap, is_instance).objects, "instance"), name));
}

}  // namespace heapreel
