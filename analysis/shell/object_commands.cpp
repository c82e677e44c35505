// The commands that show objects and the references to them.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "analysis/classify/class_pattern.h"
#include "analysis/cli/parameters.h"
#include "analysis/graph/reachability.h"
#include "analysis/output/readable.h"
#include "analysis/shell/collected.h"
#include "analysis/shell/shell_commands.h"
#include "tracing/format/errors.h"

namespace heapreel::shell {
namespace {

constexpr const char* detail_key = "simple|verbose|stats";

void add_class_rows(Table& table, const Catalog& catalog, const std::vector<Amount>& by_class) {
  std::vector<Row> rows;
  for (std::size_t type = 0; type < by_class.size(); ++type) {
    if (by_class[type].objects != 0)
      rows.push_back(
          {ByteCount{by_class[type].bytes}, Count{by_class[type].objects}, catalog.classes[type].name});
  }
  std::ranges::stable_sort(rows, std::greater(), [](const Row& row) { return std::get<ByteCount>(row[0]); });
  table.rows_key = "classes";
  table.columns = {{"bytes"}, {"instances"}, {"class"}};
  table.set_rows(std::move(rows));
}

void dump_heap(Session& session, Context& context) {
  const std::string detail = parse_choice("dumpHeap", context.arguments().text(detail_key, "simple"),
                                          {"simple", "verbose", "stats"});
  const Heap heap = session.heap();
  std::vector<Amount> by_class(heap->catalog().classes.size());
  for (ObjectIndex object = 0; object < heap->size(); ++object)
    by_class[raw(heap->class_id(object))] += {1, heap->bytes(object)};

  Amount collected;
  std::vector<ObjectRecord> kept;
  if (session.keeping_since && precedes(*session.keeping_since, *heap)) {
    visit_collected(context.input().replay(), *session.keeping_since, *heap, [&](const ObjectRecord& object) {
      collected += {1, object.bytes};
      by_class.at(raw(object.type)) += {1, object.bytes};
      if (detail == "verbose") kept.push_back(object);
    });
    session.warn_of_new_ids(*session.keeping_since, *heap);
  }
  const Amount total = std::accumulate(by_class.begin(), by_class.end(), Amount{});
  Table table{.summary = {{"total", total}, {"collected", collected}},
              .lead = {fmt::format("{}: {}", state_name(*heap), readable(total))},
              .default_limit = session.row_limit};
  if (collected.objects != 0) table.lead.push_back("  collected, but kept in view: " + readable(collected));
  if (detail == "stats") add_class_rows(table, heap->catalog(), by_class);
  if (detail == "verbose") {
    table.rows_key = "objects";
    table.columns = {{"address"},
                     {"id"},
                     {"bytes"},
                     kept.empty() ? hidden_column("collected") : TableColumn{"collected"},
                     {"class"}};
    table.row_count = total.objects;
    table.row = [&](std::size_t index) {
      const bool is_collected = index >= heap->size();
      const ObjectRecord object =
          is_collected ? kept[index - heap->size()] : record_of(*heap, static_cast<ObjectIndex>(index));
      return Row{object.address, raw(object.id), ByteCount{object.bytes}, is_collected,
                 heap->catalog()[object.type].name};
    };
  }
  context.print(table);
}

std::string slot_text(const Snapshot& heap, ObjectIndex source, std::uint32_t slot) {
  if (slot == class_slot)
    return heap.class_stood_for(source) == ClassId::none ? "(its class)" : "(its superclass)";
  if (slot == vm_slot) return "(held by the JVM)";
  const FieldInfo* field = heap.field(source, slot);
  return field != nullptr ? heap.field_name(*field) : fmt::format("[{}]", slot);
}

std::string seen_text(const Seen& seen) {
  const std::string text = object_text(*seen.heap, seen.object);
  return seen.is_collected ? fmt::format("{}, collected; as it was in {}", text, state_name(*seen.heap))
                           : text;
}

void dump_object(Session& session, Context& context) {
  const Seen seen = session.find(context.arguments().text("X"));
  const Snapshot& heap = *seen.heap;
  const ObjectIndex object = seen.object;
  const std::span<const ObjectIndex> targets = heap.slots(object);
  std::vector<std::uint32_t> slots;
  for (std::uint32_t slot = 0; slot < targets.size(); ++slot) {
    if (targets[slot] != no_object || heap.field(object, slot) != nullptr) slots.push_back(slot);
  }
  const std::string reach(name_of(reachability(HeapGraph(heap))[object]));
  const std::string space(name_of(heap.space(object)));
  context.print({.summary = {{"id", raw(heap.id(object))},
                             {"address", heap.address(object)},
                             {"class", heap.class_of(object).name},
                             {"bytes", ByteCount{heap.bytes(object)}},
                             {"space", space},
                             {"reach", reach},
                             {"collected", seen.is_collected}},
                 .rows_key = "refs",
                 .columns = {{"slot"}, {"id"}, {"address"}, {"class"}},
                 .row_count = slots.size(),
                 .row =
                     [&](std::size_t index) {
                       const std::string slot = slot_text(heap, object, slots[index]);
                       const ObjectIndex target = targets[slots[index]];
                       if (target == no_object) return Row{slot, Value(), Value(), std::string("null")};
                       return Row{slot, raw(heap.id(target)), heap.address(target), type_text(heap, target)};
                     },
                 .lead = {seen_text(seen), fmt::format("  size {}, space {}, reach {}",
                                                       counted(heap.bytes(object), "byte"), space, reach)},
                 .default_limit = session.row_limit});
  context.warn(pointers_caveat(heap));
  if (heap.origin(object).arrival == Arrival::unidentified)
    context.warn("the object is unidentified: it may have lived under another id before");
}

/// Roots come first.
void print_references(const Snapshot& heap, const ObjectFilter& is_target, const std::string& targets,
                      const Session& session, Context& context) {
  std::vector<Root> roots;
  std::ranges::copy_if(heap.roots(), std::back_inserter(roots),
                       [&](const Root& root) { return root.holder == no_object && is_target(root.object); });
  const HeapGraph graph(heap);
  // What the JDK's own loaders hold is a root too.
  for (const Root& root : graph.roots()) {
    const auto is_same = [&](const Root& other) {
      return other.object == root.object && other.kind == root.kind;
    };
    if (root.kind == RootKind::class_data && is_target(root.object) && std::ranges::none_of(roots, is_same))
      roots.push_back(root);
  }
  std::vector<Edge> edges;
  for (ObjectIndex source = 0; source < heap.size(); ++source) {
    graph.for_each_edge(source, [&](const Edge& edge) {
      if (is_target(edge.target)) edges.push_back(edge);
    });
  }
  context.print({.columns = {{"target"}, {"strength"}, {"id"}, {"address"}, {"class"}, {"slot"}},
                 .row_count = roots.size() + edges.size(),
                 .row =
                     [&](std::size_t index) {
                       if (index < roots.size()) {
                         const Root& root = roots[index];
                         return Row{raw(heap.id(root.object)),
                                    std::string(is_weak(root.kind) ? "weak" : "strong"),
                                    Value(),
                                    Value(),
                                    std::string("(root)"),
                                    root_text(heap, root)};
                       }
                       const Edge& edge = edges[index - roots.size()];
                       return Row{
                           raw(heap.id(edge.target)),    std::string(name_of(reach_through(edge.strength))),
                           raw(heap.id(edge.source)),    heap.address(edge.source),
                           type_text(heap, edge.source), slot_text(heap, edge.source, edge.slot)};
                     },
                 .lead = {fmt::format("{} and {} to {}", counted(edges.size(), "reference"),
                                      counted(roots.size(), "root"), targets)},
                 .default_limit = session.row_limit});
  context.warn(pointers_caveat(heap));
}

void dump_object_references(Session& session, Context& context) {
  const Seen seen = session.find(context.arguments().text("X"));
  print_references(
      *seen.heap, [&](ObjectIndex object) { return object == seen.object; }, seen_text(seen), session,
      context);
}

void dump_class_references(Session& session, Context& context) {
  const std::string name = context.arguments().text("NAME");
  const Heap heap = session.heap();
  const std::vector<std::uint8_t> is_selected = ClassPattern(name).select(heap->catalog());
  if (std::ranges::count(is_selected, 1) == 0) throw UsageError(fmt::format("class {} is not loaded", name));
  const auto is_instance = [&](ObjectIndex object) { return is_selected[raw(heap->class_id(object))] != 0; };
  print_references(*heap, is_instance,
                   fmt::format("{} of {}", counted(amount_of(*heap, is_instance).objects, "instance"), name),
                   session, context);
}

}  // namespace

std::vector<Command> object_commands(Session& session) {
  const auto command = [&](const char* name, const char* summary, auto run, const Parameter& parameter) {
    return Command{.name = name,
                   .summary = summary,
                   .reads = Reads::trace_or_dump,
                   .parameters = {parameter},
                   .run = with(session, run)};
  };
  const Parameter object = positional("X", "An object's id or address");
  return {command("dumpHeap", "The number of objects, each object, or the bytes and instances of each class",
                  dump_heap, {detail_key, "", "How much to show; simple by default"}),
          command("dumpObject", "An object's class, size and references", dump_object, object),
          command("dumpObjectReferences", "Every reference to an object, roots included",
                  dump_object_references, object),
          command("dumpClassReferences", "Every reference to any instance of a class, roots included",
                  dump_class_references, positional("NAME", "A class; * stands for anything"))};
}

}  // namespace heapreel::shell
