#include "analysis/query/listing_query.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "analysis/diff/diff.h"
#include "analysis/output/readable.h"
#include "analysis/query/collected.h"
#include "analysis/query/light_trace.h"

namespace heapreel {
namespace {

using Heap = std::shared_ptr<const Snapshot>;

/// Whether `earlier` is a state of a trace that comes before `later`.
bool precedes(const Snapshot& earlier, const Snapshot& later) {
  return earlier.data().state && earlier.data().state < later.data().state;
}

/// Says so if objects may have changed their ids between two states, which may come in either order.
void note_new_ids(const Input& input, const Snapshot& earlier, const Snapshot& later, Answer& answer) {
  if (precedes(later, earlier)) return note_new_ids(input, later, earlier, answer);
  if (!precedes(earlier, later)) return;
  answer.add(gap_caveat(input.recording(), earlier.data().state, later.data().state));
  const ObjectId newest = earlier.size() == 0 ? ObjectId::none : std::ranges::max(earlier.data().ids);
  answer.add(unidentified_caveat(
      unidentified_among(later, [&](ObjectIndex object) { return later.id(object) > newest; }),
      "their earlier selves count as collected"));
}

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

void add_object_rows(Table& table, const Heap& heap, std::vector<ObjectRecord> collected) {
  table.rows_key = "objects";
  table.columns = {{"address"},
                   {"id"},
                   {"bytes"},
                   collected.empty() ? hidden_column("collected") : TableColumn{"collected"},
                   {"class"}};
  table.row_count = heap->size() + collected.size();
  table.row = [heap,
               gone = std::make_shared<std::vector<ObjectRecord>>(std::move(collected))](std::size_t index) {
    const bool is_collected = index >= heap->size();
    const ObjectRecord object =
        is_collected ? (*gone)[index - heap->size()] : record_of(*heap, static_cast<ObjectIndex>(index));
    return Row{object.address, raw(object.id), ByteCount{object.bytes}, is_collected,
               heap->catalog()[object.type].name};
  };
}

std::vector<TableColumn> status_columns() { return {{"id"}, {"address"}, {"bytes"}, {"status"}, {"class"}}; }

/// An object of `heap`, and what has become of it in `now`. If it is not there, it has no address.
Row status_row(const Snapshot& heap, ObjectIndex object, const Snapshot& now) {
  const ObjectIndex current = now.find(heap.id(object));
  const char* status = current != no_object ? "present" : precedes(now, heap) ? "unborn" : "collected";
  return {raw(heap.id(object)), current != no_object ? Value(now.address(current)) : Value(),
          ByteCount{heap.bytes(object)}, std::string(status), heap.class_of(object).name};
}

void sort_by_class(const Snapshot& heap, std::vector<ObjectIndex>& objects) {
  std::ranges::stable_sort(
      objects, {}, [&](ObjectIndex object) -> const std::string& { return heap.class_of(object).name; });
}

/// The objects that one of two marked states has and the other lacks.
struct DiffSide {
  DiffSide(const Bookmark& bookmark, Heap its_heap, const Snapshot& other)
      : number(bookmark.number),
        heap(std::move(its_heap)),
        size(amount_of(*heap)),
        objects(objects_only_in(*heap, other)) {
    sort_by_class(*heap, objects);
    for (const ObjectIndex object : objects) amount += {1, heap->bytes(object)};
  }

  /// The classes with the most bytes among the objects.
  std::vector<std::string> leading_classes() const {
    std::map<std::string, Amount> by_name;
    for (const ObjectIndex object : objects) by_name[heap->class_of(object).name] += {1, heap->bytes(object)};
    std::vector<std::pair<std::string, Amount>> sorted(by_name.begin(), by_name.end());
    std::ranges::stable_sort(sorted, std::greater(), [](const auto& entry) { return entry.second.bytes; });
    std::vector<std::string> lines{fmt::format("Only in heap state {}: {}, {}", number,
                                               counted(amount.objects, "object"),
                                               counted(amount.bytes, "byte"))};
    for (std::size_t index = 0; index < std::min<std::size_t>(sorted.size(), 5); ++index) {
      lines.push_back(fmt::format("  {}: {}", sorted[index].first, readable(sorted[index].second)));
    }
    return lines;
  }

  std::uint64_t number;
  Heap heap;
  Amount size;
  std::vector<ObjectIndex> objects;
  Amount amount;
};

}  // namespace

Answer ask(Input& input, const InventoryQuery& query) {
  const Heap heap = input.snapshot(query.at, Identity::needed);
  std::vector<Amount> by_class(heap->catalog().classes.size());
  for (ObjectIndex object = 0; object < heap->size(); ++object)
    by_class[raw(heap->class_id(object))] += {1, heap->bytes(object)};

  Amount collected;
  std::vector<ObjectRecord> kept;
  Answer answer{.caveats = input.caveats()};
  if (query.since && query.since < heap->data().state) {
    const Heap since = input.snapshot(query.since, Identity::needed);
    visit_collected(input, *since, *heap, [&](const ObjectRecord& object) {
      collected += {1, object.bytes};
      by_class.at(raw(object.type)) += {1, object.bytes};
      if (query.rows == InventoryRows::objects) kept.push_back(object);
    });
    note_new_ids(input, *since, *heap, answer);
    answer.add(light_caveat(input.recording(), "not all collected objects are kept in view"));
  }
  const Amount total = std::accumulate(by_class.begin(), by_class.end(), Amount{});
  Table& table = answer.table;
  table.summary = {{"total", total}, {"collected", collected}};
  table.lead = {fmt::format("{}: {}", state_name(input, *heap), readable(total))};
  if (collected.objects != 0) table.lead.push_back("  collected, but kept in view: " + readable(collected));
  if (query.rows == InventoryRows::classes) add_class_rows(table, heap->catalog(), by_class);
  if (query.rows == InventoryRows::objects) add_object_rows(table, heap, std::move(kept));
  return answer;
}

Answer ask(Input& input, const BookmarkQuery& query) {
  const Bookmark& bookmark = query.bookmark;
  const Heap heap = input.snapshot(bookmark.state, Identity::needed);
  const Heap now = input.snapshot(query.at, Identity::needed);

  const Amount total = amount_of(*heap);
  const Amount absent =
      amount_of(*heap, [&](ObjectIndex object) { return now->find(heap->id(object)) == no_object; });
  Answer answer{
      {.summary = {{"number", bookmark.number},
                   {"state", state_name(input, *heap)},
                   {"comment", bookmark.comment},
                   {"total", total},
                   {"absent", absent}},
       .rows_key = "objects",
       .columns = status_columns(),
       .lead = {fmt::format("Heap state {}: {}, {} ({})", bookmark.number, state_name(input, *heap),
                            readable(total), bookmark.comment),
                fmt::format("  addresses are those of {}; {}: {}", state_name(input, *now),
                            precedes(*now, *heap) ? "not born yet" : "collected since", readable(absent))}},
      input.caveats()};
  std::vector<ObjectIndex> objects(heap->size());
  std::iota(objects.begin(), objects.end(), 0);
  if (query.by_class) sort_by_class(*heap, objects);
  set_rows(answer.table, std::move(objects),
           [heap, now](ObjectIndex object) { return status_row(*heap, object, *now); });
  note_new_ids(input, *heap, *now, answer);
  return answer;
}

Answer ask(Input& input, const BookmarkDiffQuery& query) {
  const Heap first = input.snapshot(query.a.state, Identity::needed);
  const Heap second = input.snapshot(query.b.state, Identity::needed);
  const auto a = std::make_shared<const DiffSide>(query.a, first, *second);
  const auto b = std::make_shared<const DiffSide>(query.b, second, *first);
  const Heap now = input.snapshot(query.at, Identity::needed);
  const std::int64_t difference = change(a->size.bytes, b->size.bytes);
  const auto row = [a, b, now](std::size_t index) {
    const bool is_in_a = index < a->objects.size();
    const DiffSide& side = is_in_a ? *a : *b;
    Row cells = status_row(*side.heap, side.objects[is_in_a ? index : index - a->objects.size()], *now);
    cells.insert(cells.begin(), side.number);
    return cells;
  };

  Table table{.summary = {{"only_in_a", a->amount},
                          {"only_in_b", b->amount},
                          {"size_a", a->size},
                          {"size_b", b->size},
                          {"difference_bytes", BytesChange{difference}}},
              .rows_key = "objects",
              .columns = status_columns(),
              .row_count = a->objects.size() + b->objects.size(),
              .row = row,
              .lead = {fmt::format("Heap state {} is {}, and heap state {} is {}.", a->number,
                                   state_name(input, *first), b->number, state_name(input, *second))}};
  table.columns.insert(table.columns.begin(), {"only_in"});
  table.notes.emplace_back();
  for (const auto& side : {a, b}) std::ranges::copy(side->leading_classes(), std::back_inserter(table.notes));
  for (const auto& side : {a, b})
    table.notes.push_back(
        fmt::format("Size of heap state {}: {}", side->number, counted(side->size.bytes, "byte")));
  table.notes.push_back(fmt::format("Difference: {} bytes", readable(CountChange{difference})));
  Answer answer{std::move(table), input.caveats()};
  note_new_ids(input, *first, *second, answer);
  return answer;
}

}  // namespace heapreel
