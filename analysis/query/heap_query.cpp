#include "analysis/query/heap_query.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "analysis/classify/by_age.h"
#include "analysis/classify/by_owner.h"
#include "analysis/classify/class_pattern.h"
#include "analysis/output/readable.h"
#include "analysis/query/light_trace.h"
#include "analysis/query/naming.h"
#include "analysis/query/value_cells.h"

namespace heapreel {
namespace {

ObjectFilter filter_for(LoadedState& state, Scope scope) {
  if (scope == Scope::everything) return filter_for(state.snapshot(), scope);
  return [&reach = state.reach()](ObjectIndex object) { return is_strong(reach[object]); };
}

std::string part(Amount amount, const char* what) {
  return amount.objects == 0 ? "" : fmt::format(" ({} {})", readable(ByteCount{amount.bytes}), what);
}

std::vector<std::string> census_lines(const std::string& state, const Census& census, Scope scope) {
  return {fmt::format("{}{}: {}", state, scope == Scope::reachable ? ", reachable only" : "",
                      readable(census.total)),
          "  reachable    " + readable(census.reachable) +
              part(census.possibly_reachable, "only from stack words that may be stale"),
          "  unreachable  " + readable(census.unreachable) +
              part(census.weakly_reachable, "held by soft, weak, final or phantom references"),
          "  fillers      " + readable(ByteCount{census.filler_bytes})};
}

/// `retained` is empty, or has one entry for each group.
std::vector<Row> group_rows(const Census& census, const std::vector<Amount>& retained) {
  std::vector<Row> rows;
  for (const Group& group : census.groups)
    rows.push_back({list_of(group.key), Count{group.amount.objects}, ByteCount{group.amount.bytes}});
  if (retained.empty()) return rows;
  for (std::size_t index = 0; index < rows.size(); ++index)
    rows[index].insert(rows[index].end(), {ByteCount{retained[index].bytes}, Count{retained[index].objects}});
  std::ranges::stable_sort(rows, std::greater(), [](const Row& row) { return std::get<ByteCount>(row[3]); });
  return rows;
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

Row object_row(const Values& values, ObjectIndex object, bool is_text) {
  const Snapshot& heap = values.heap();
  const ClassId stood_for = heap.class_stood_for(object);
  return {raw(heap.id(object)),
          is_identified(heap, object),
          heap.address(object),
          is_text ? type_text(heap, object) : heap.class_of(object).name,
          ByteCount{heap.bytes(object)},
          std::string(name_of(heap.space(object))),
          heap.class_of(object).is_array() ? Value(Count{heap.length(object)}) : Value(),
          stood_for == ClassId::none ? Value() : Value(heap.catalog()[stood_for].name),
          is_text ? Value(references_in_brief(heap, object)) : Value(references_of(heap, object)),
          value_of(values, object),
          unless_empty(values.summary(object))};
}

struct SpaceUse {
  std::uint64_t regions = 0;
  std::uint64_t used = 0;
  std::uint64_t capacity = 0;

  void add(const Space& space) {
    ++regions;
    used += space.used().bytes();
    capacity += space.end - space.bottom;
  }
};

}  // namespace

void note_estimates(const Input& input, const Chain& chain, Answer& answer) {
  const std::optional<Caveat> caveat =
      is_estimated(chain) ? sampling_caveat(input.recording()) : std::nullopt;
  answer.table.summary.push_back({"estimated", caveat && caveat->kind == CaveatKind::estimate});
  answer.add(caveat);
}

Answer ask(Input& input, const HeapQuery& query) {
  const auto state = input.load(query.at, needs_identity(query.by) ? Identity::needed : Identity::unused);
  const Snapshot& heap = state->snapshot();
  const Chain by =
      input.is_dump() ? query.by : ignoring_observations(query.by, input.recording().collections());
  const Census census = take_census(heap, state->reach(), by, query.scope);
  Table table{.summary = {{"state", state_value(input, heap)},
                          {"total", census.total},
                          {"reachable", census.reachable},
                          {"possibly_reachable", census.possibly_reachable},
                          {"unreachable", census.unreachable},
                          {"weakly_reachable", census.weakly_reachable},
                          {"filler_bytes", ByteCount{census.filler_bytes}}},
              .rows_key = "groups",
              .columns = {labels_column("key", names_of(query.by)), {"objects"}, {"bytes"}},
              .lead = census_lines(state_name(input, heap), census, query.scope)};
  if (query.retained)
    table.columns.insert(table.columns.end(), {{"retained_bytes"}, hidden_column("retained_objects")});
  table.set_rows(group_rows(census, query.retained ? retained_by(heap, by, census) : std::vector<Amount>()));

  Answer answer{std::move(table), input.caveats()};
  note_estimates(input, query.by, answer);
  if (needs_identity(query.by)) {
    answer.add(light_caveat(input.recording(), "an age counts the recorded collections only"));
    answer.add(gap_caveat(input.recording(), {}, heap.data().state));
    answer.add(unidentified_caveat(unidentified_among(heap, filter_for(*state, query.scope)),
                                   "their ages, sites and threads are unknown"));
  }
  return answer;
}

Answer ask(Input& input, const ObjectsQuery& query) {
  const ClassPattern pattern(query.classes);
  const auto state = input.load(query.at, Identity::needed);
  const std::shared_ptr<const Snapshot> heap = state->shared_snapshot();
  const std::vector<std::uint8_t> is_selected = pattern.select(heap->catalog());
  const ObjectFilter in_scope = filter_for(*state, query.scope);
  const auto objects = std::make_shared<std::vector<ObjectIndex>>();
  Amount unidentified;
  for (ObjectIndex object = 0; object < heap->size(); ++object) {
    if (is_selected[raw(heap->class_id(object))] == 0 || !in_scope(object)) continue;
    objects->push_back(object);
    if (!is_identified(*heap, object)) unidentified += {1, heap->bytes(object)};
  }

  Caveats caveats = input.caveats();
  const std::shared_ptr<const Values> values = values_if_readable(input, heap, caveats);
  Table table{.columns = {{"id"},
                          unidentified.objects == 0 ? hidden_column("identified") : TableColumn{"identified"},
                          {"address"},
                          {"class"},
                          {"bytes"},
                          {"space"},
                          hidden_column("length"),
                          hidden_column("stands_for"),
                          {"refs"},
                          hidden_column("value"),
                          {"summary"}},
              .row_count = objects->size(),
              .row = [=](std::size_t index) { return object_row(*values, (*objects)[index], false); }};
  if (objects->empty()) table.notes.push_back(fmt::format("No such object in {}.", state_name(input, *heap)));
  Answer answer{table, caveats};
  table.row = [=](std::size_t index) { return object_row(*values, (*objects)[index], true); };
  table.columns.back().key = "value";
  answer.set_text({table});
  if (std::ranges::count(is_selected, 1) == 0)
    answer.add(Caveat{CaveatKind::no_match, fmt::format("no class matches '{}'", query.classes)});
  answer.add(unidentified_caveat(unidentified, "they are marked as not identified"));
  if (query.scope == Scope::everything) answer.add(pointers_caveat(*heap));
  return answer;
}

Answer ask(Input& input, const SpacesQuery& query) {
  const auto heap = input.snapshot(query.at, Identity::unused);
  const Amount objects = amount_of(*heap);
  const std::optional<State> state = heap->data().state;
  if (!state) {
    return {{.summary = {{"total", objects}},
             .lead = {readable(objects) + "; a dump does not say what spaces the heap has"}},
            input.caveats()};
  }
  std::map<SpaceKind, SpaceUse> uses;
  SpaceUse all;
  for (const Space& space : heap->data().spaces) {
    uses[space.kind].add(space);
    all.add(space);
  }
  const std::uint64_t committed = input.recording().collections()[raw(state->collection)].committed_bytes;
  Table table{.summary = {{"state", state_value(input, *heap)},
                          {"total", objects},
                          {"used_bytes", ByteCount{all.used}},
                          {"committed_bytes", ByteCount{committed}}},
              .rows_key = "spaces",
              .columns = {{"space"}, {"used"}, {"capacity"}, {"full"}, {"regions"}},
              .lead = {fmt::format("{}: {} used, fillers included, by {}; the collection left the heap at {}",
                                   state_name(input, *heap), readable(ByteCount{all.used}),
                                   counted(objects.objects, "object"), readable(ByteCount{committed}))}};
  std::vector<Row> rows;
  rows.reserve(uses.size() + 1);
  for (const auto& [kind, use] : uses) {
    rows.push_back({std::string(name_of(kind)), ByteCount{use.used}, ByteCount{use.capacity},
                    percent(use.used, use.capacity), Count{use.regions}});
  }
  if (state->side == Side::after && committed > all.capacity) {
    rows.push_back(
        {std::string("free"), ByteCount{0}, ByteCount{committed - all.capacity}, percent(0, 1), Value()});
  }
  table.set_rows(std::move(rows));
  return {std::move(table), input.caveats()};
}

}  // namespace heapreel
