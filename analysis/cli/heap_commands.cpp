// The commands that show one state.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "analysis/classify/by_owner.h"
#include "analysis/classify/class_pattern.h"
#include "analysis/cli/commands.h"
#include "analysis/cli/context.h"
#include "analysis/cli/parameters.h"
#include "analysis/output/readable.h"

namespace heapreel {
namespace {

std::string part(Amount amount, const char* what) {
  return amount.objects == 0 ? "" : fmt::format(" ({} {})", readable(ByteCount{amount.bytes}), what);
}

Table census_table(const Snapshot& heap, const Census& census, const Chain& chain, Scope scope) {
  Table table{.summary = {{"state", heap.data().state ? Value(state_name(heap)) : Value()},
                          {"total", census.total},
                          {"reachable", census.reachable},
                          {"possibly_reachable", census.possibly_reachable},
                          {"unreachable", census.unreachable},
                          {"weakly_reachable", census.weakly_reachable},
                          {"filler_bytes", ByteCount{census.filler_bytes}}},
              .rows_key = "groups",
              .columns = {labels_column("key", names_of(chain)), {"objects"}, {"bytes"}},
              .row_count = census.groups.size(),
              .row = [&census](std::size_t index) {
                const Group& group = census.groups[index];
                return Row{list_of(group.key), Count{group.amount.objects}, ByteCount{group.amount.bytes}};
              }};
  table.lead = {fmt::format("{}{}: {}", state_name(heap), scope == Scope::reachable ? ", reachable only" : "",
                            readable(census.total)),
                "  reachable    " + readable(census.reachable) +
                    part(census.possibly_reachable, "only from stack words that may be stale"),
                "  unreachable  " + readable(census.unreachable) +
                    part(census.weakly_reachable, "held by soft, weak, final or phantom references"),
                "  fillers      " + readable(ByteCount{census.filler_bytes})};
  return table;
}

void add_retained(Table& table, std::vector<Amount> retained) {
  std::vector<std::size_t> order(retained.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) { return retained[index].bytes; });
  table.columns.insert(table.columns.end(), {{"retained_bytes"}, hidden_column("retained_objects")});
  table.row = [plain = table.row, order = std::move(order),
               retained = std::move(retained)](std::size_t index) {
    Row row = plain(order[index]);
    row.insert(row.end(), {ByteCount{retained[order[index]].bytes}, Count{retained[order[index]].objects}});
    return row;
  };
}

int run_heap(Context& context) {
  const Chain chain = chain_from(context.arguments());
  const Scope scope = scope_from(context.arguments());
  const auto heap = context.snapshot(needs_identity(chain) ? Identity::needed : Identity::unused);
  const Census census = take_census(*heap, chain, scope);

  Table table = census_table(*heap, census, chain, scope);
  if (context.arguments().has("--retained")) add_retained(table, retained_by(*heap, chain, census));
  const std::optional<Caveat> sampling =
      is_estimated(chain) ? sampling_caveat(context.input().recording()) : std::nullopt;
  table.summary.push_back({"estimated", sampling && sampling->kind == CaveatKind::estimate});
  Answer answer{table, context.input().caveats()};
  answer.add(sampling);
  context.show(answer);
  if (needs_identity(chain)) {
    context.warn(gap_caveat(context.input().recording(), {}, heap->data().state));
    context.warn(unidentified_caveat(unidentified_among(*heap, filter_for(*heap, scope)),
                                     "their ages, sites and threads are unknown"));
  }
  return exit_done;
}

List references_of(const Snapshot& heap, ObjectIndex object) {
  List references;
  const std::span<const ObjectIndex> slots = heap.slots(object);
  for (std::uint32_t slot = 0; slot < slots.size(); ++slot) {
    if (slots[slot] == no_object) continue;
    const FieldInfo* field = heap.field(object, slot);
    references.emplace_back(
        Record{{"slot", field != nullptr ? Value(heap.field_name(*field)) : Value(std::uint64_t{slot})},
               {"id", raw(heap.id(slots[slot]))}});
  }
  return references;
}

/// `next=17, value=18`, cut short to suit a line.
std::string references_in_brief(const Snapshot& heap, ObjectIndex object) {
  constexpr std::size_t most_shown = 4;
  std::string text;
  std::size_t count = 0;
  const std::span<const ObjectIndex> slots = heap.slots(object);
  for (std::uint32_t slot = 0; slot < slots.size(); ++slot) {
    if (slots[slot] == no_object || ++count > most_shown) continue;
    const FieldInfo* field = heap.field(object, slot);
    text +=
        fmt::format("{}{}={}", count == 1 ? "" : ", ",
                    field != nullptr ? field->name : fmt::format("[{}]", slot), raw(heap.id(slots[slot])));
  }
  return count > most_shown ? fmt::format("{} and {} more", text, readable(Count{count - most_shown})) : text;
}

bool is_identified(const Snapshot& heap, ObjectIndex object) {
  return heap.origin(object).arrival != Arrival::unidentified;
}

Row object_row(const Snapshot& heap, ObjectIndex object, bool is_text) {
  const ClassId stood_for = heap.class_stood_for(object);
  return {raw(heap.id(object)),
          is_identified(heap, object),
          heap.address(object),
          is_text ? type_text(heap, object) : heap.class_of(object).name,
          ByteCount{heap.bytes(object)},
          std::string(name_of(heap.space(object))),
          heap.class_of(object).is_array() ? Value(Count{heap.length(object)}) : Value(),
          stood_for == ClassId::none ? Value() : Value(heap.catalog()[stood_for].name),
          is_text ? Value(references_in_brief(heap, object)) : Value(references_of(heap, object))};
}

int run_objects(Context& context) {
  const ClassPattern pattern(context.arguments().text("--class", "*"));
  const auto heap = context.snapshot(Identity::needed);
  const std::vector<std::uint8_t> is_selected = pattern.select(heap->catalog());
  const ObjectFilter in_scope = filter_for(*heap, scope_from(context.arguments()));
  std::vector<ObjectIndex> objects;
  Amount unidentified;
  for (ObjectIndex object = 0; object < heap->size(); ++object) {
    if (is_selected[raw(heap->class_id(object))] == 0 || !in_scope(object)) continue;
    objects.push_back(object);
    if (!is_identified(*heap, object)) unidentified += {1, heap->bytes(object)};
  }

  const bool is_text = context.rendering().format == Format::text;
  Table table{.columns = {{"id"},
                          unidentified.objects == 0 ? hidden_column("identified") : TableColumn{"identified"},
                          {"address"},
                          {"class"},
                          {"bytes"},
                          {"space"},
                          hidden_column("length"),
                          hidden_column("stands_for"),
                          {"refs"}},
              .row_count = objects.size(),
              .row = [&](std::size_t index) { return object_row(*heap, objects[index], is_text); }};
  if (objects.empty()) table.notes.push_back(fmt::format("No such object in {}.", state_name(*heap)));
  context.print(table);
  if (std::ranges::count(is_selected, 1) == 0)
    context.warn(fmt::format("no class matches '{}'", context.arguments().text("--class")));
  context.warn(unidentified_caveat(unidentified, "they are marked as not identified"));
  if (!context.arguments().has("--reachable")) context.warn(pointers_caveat(*heap));
  return exit_done;
}

}  // namespace

Command heap_command() {
  return {.name = "heap",
          .summary = "One state of the heap, grouped",
          .reads = Reads::trace_or_dump,
          .parameters = {at_parameter(), by_parameter(), reachable_parameter(),
                         flag("--retained", "Add what each group alone keeps alive, and sort by that"),
                         structures_parameter()},
          .examples = {"heapreel heap run.reel --at before:7 --by space,class"},
          .run = run_heap};
}

Command objects_command() {
  return {.name = "objects",
          .summary = "Objects and their references",
          .reads = Reads::trace_or_dump,
          .parameters = {at_parameter(),
                         {"--class", "PATTERN", "Only objects of these classes; * stands for anything"},
                         reachable_parameter()},
          .examples = {"heapreel objects run.reel --class 'java.util.HashMap*' --format jsonl"},
          .run = run_objects};
}

}  // namespace heapreel
