// The commands that keep states under numbers, and compare them.
#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "analysis/cli/parameters.h"
#include "analysis/diff/diff.h"
#include "analysis/diff/id_set.h"
#include "analysis/output/readable.h"
#include "analysis/shell/shell_commands.h"
#include "tracing/format/errors.h"

namespace heapreel::shell {
namespace {

Amount size_of(const Snapshot& heap) { return amount_of(heap, filter_for(heap, Scope::everything)); }

std::uint64_t captured_number(const Session& session, const Context& context, const std::string& key) {
  const std::string typed = context.arguments().text(key);
  const std::uint64_t number = parse_number(typed).value_or(0);
  if (!session.captured.contains(number))
    throw UsageError(
        fmt::format("there is no heap state {}: listHeapStates shows those that are kept", typed));
  return number;
}

void capture(Session& session, Context& context) {
  if (session.is_live() && !session.chosen && !session.has_just_collected) {
    tell(context, "No collection has just ended, so the JVM collects first.");
    session.collect();
  }
  std::string comment = fmt::to_string(fmt::join(context.arguments().program, " "));
  if (comment.empty()) comment = fmt::format("{:%Y-%m-%d %H:%M:%S}", fmt::localtime(std::time(nullptr)));
  const Heap heap = session.heap();
  session.captured[++session.last_capture] = {heap, comment};
  tell(context, fmt::format("Captured heap state {}: {}, {} ({})", session.last_capture, state_name(*heap),
                            readable(size_of(*heap)), comment));
}

void list(Session& session, Context& context) {
  std::vector<Row> rows;
  for (const auto& [number, state] : session.captured) {
    const Amount size = size_of(*state.heap);
    rows.push_back(
        {number, state_name(*state.heap), Count{size.objects}, ByteCount{size.bytes}, state.comment});
  }
  Table table{.columns = {{"number"}, {"state"}, {"objects"}, {"bytes"}, {"comment"}}, .default_limit = 0};
  if (rows.empty()) table.notes.emplace_back("No heap state is kept: captureHeapState keeps one.");
  table.set_rows(std::move(rows));
  context.print(table);
}

void release(Session& session, Context& context) {
  const std::uint64_t number = captured_number(session, context, "N");
  session.captured.erase(number);
  tell(context, fmt::format("Released heap state {}.", number));
}

void release_all(Session& session, Context& context) {
  tell(context, fmt::format("Released {}.", counted(session.captured.size(), "heap state")));
  session.captured.clear();
}

/// Finds the objects of other states in the state in view.
class CurrentPlaces {
 public:
  explicit CurrentPlaces(Heap now) : now_(std::move(now)), by_id_(now_->size()) {
    std::iota(by_id_.begin(), by_id_.end(), 0);
    std::ranges::sort(by_id_, {}, [this](ObjectIndex object) { return now_->id(object); });
  }

  ObjectIndex find(ObjectId id) const {
    const auto found =
        std::ranges::lower_bound(by_id_, id, {}, [this](ObjectIndex object) { return now_->id(object); });
    return found != by_id_.end() && now_->id(*found) == id ? *found : no_object;
  }

  static std::vector<TableColumn> columns() {
    return {{"id"}, {"address"}, {"bytes"}, {"status"}, {"class"}};
  }

  /// An object that is not in view has no address.
  Row row(const Snapshot& heap, ObjectIndex object) const {
    const ObjectIndex current = find(heap.id(object));
    const char* status = current != no_object ? "present" : precedes(*now_, heap) ? "unborn" : "collected";
    return {raw(heap.id(object)), current != no_object ? Value(now_->address(current)) : Value(),
            ByteCount{heap.bytes(object)}, std::string(status), heap.class_of(object).name};
  }

 private:
  Heap now_;
  std::vector<ObjectIndex> by_id_;
};

void sort_by_class(const Snapshot& heap, std::vector<ObjectIndex>& objects) {
  std::ranges::stable_sort(
      objects, {}, [&](ObjectIndex object) -> const std::string& { return heap.class_of(object).name; });
}

void dump(Session& session, Context& context) {
  const std::uint64_t number = captured_number(session, context, "N");
  const std::string order =
      parse_choice("the order", context.arguments().text("obj|class", "obj"), {"obj", "class"});
  const CapturedState& state = session.captured.at(number);
  const Snapshot& heap = *state.heap;
  const Heap now = session.heap();
  const CurrentPlaces places(now);
  std::vector<ObjectIndex> objects(heap.size());
  std::iota(objects.begin(), objects.end(), 0);
  if (order == "class") sort_by_class(heap, objects);
  const Amount absent =
      amount_of(heap, [&](ObjectIndex object) { return places.find(heap.id(object)) == no_object; });
  context.print(
      {.summary = {{"number", number},
                   {"state", state_name(heap)},
                   {"comment", state.comment},
                   {"total", size_of(heap)},
                   {"absent", absent}},
       .rows_key = "objects",
       .columns = CurrentPlaces::columns(),
       .row_count = objects.size(),
       .row = [&](std::size_t index) { return places.row(heap, objects[index]); },
       .lead = {fmt::format("Heap state {}: {}, {} ({})", number, state_name(heap), readable(size_of(heap)),
                            state.comment),
                fmt::format("  addresses are those of {}; {}: {}", state_name(*now),
                            precedes(*now, heap) ? "not born yet" : "collected since", readable(absent))},
       .default_limit = session.row_limit});
  session.warn_of_new_ids(heap, *now);
  session.warn_of_new_ids(*now, heap);
}

/// One side of a comparison.
struct Unshared {
  Unshared(std::uint64_t its_number, const Snapshot& its_heap, const Snapshot& other)
      : number(its_number), heap(its_heap), size(size_of(heap)) {
    const IdSet shared(other, filter_for(other, Scope::everything));
    for (ObjectIndex object = 0; object < heap.size(); ++object) {
      if (shared.contains(heap.id(object))) continue;
      objects.push_back(object);
      amount += {1, heap.bytes(object)};
    }
    sort_by_class(heap, objects);
  }

  /// The classes with the most bytes among the objects.
  std::vector<std::string> leading_classes() const {
    std::map<std::string, Amount> by_name;
    for (const ObjectIndex object : objects) by_name[heap.class_of(object).name] += {1, heap.bytes(object)};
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
  const Snapshot& heap;
  Amount size;
  std::vector<ObjectIndex> objects;
  Amount amount;
};

void compare(Session& session, Context& context) {
  const std::uint64_t first = captured_number(session, context, "A"),
                      second = captured_number(session, context, "B");
  const Unshared a(first, *session.captured.at(first).heap, *session.captured.at(second).heap);
  const Unshared b(second, *session.captured.at(second).heap, a.heap);
  const CurrentPlaces places(session.heap());
  const std::int64_t difference = change(a.size.bytes, b.size.bytes);

  Table table{.summary = {{"only_in_a", a.amount},
                          {"only_in_b", b.amount},
                          {"size_a", a.size},
                          {"size_b", b.size},
                          {"difference_bytes", BytesChange{difference}}},
              .rows_key = "objects",
              .columns = CurrentPlaces::columns(),
              .row_count = a.objects.size() + b.objects.size(),
              .row =
                  [&](std::size_t index) {
                    const Unshared& side = index < a.objects.size() ? a : b;
                    Row row =
                        places.row(side.heap, side.objects[&side == &a ? index : index - a.objects.size()]);
                    row.insert(row.begin(), side.number);
                    return row;
                  },
              .lead = {fmt::format("Heap state {} is {}, and heap state {} is {}.", first, state_name(a.heap),
                                   second, state_name(b.heap))},
              .default_limit = session.row_limit};
  table.columns.insert(table.columns.begin(), {"only_in"});
  table.notes.emplace_back();
  for (const Unshared* side : {&a, &b})
    std::ranges::copy(side->leading_classes(), std::back_inserter(table.notes));
  for (const Unshared* side : {&a, &b})
    table.notes.push_back(
        fmt::format("Size of heap state {}: {}", side->number, counted(side->size.bytes, "byte")));
  table.notes.push_back(fmt::format("Difference: {} bytes", readable(CountChange{difference})));
  context.print(table);
  session.warn_of_new_ids(a.heap, b.heap);
  session.warn_of_new_ids(b.heap, a.heap);
}

}  // namespace

std::vector<Command> capture_commands(Session& session) {
  const auto command = [&](const char* name, const char* summary, Writes writes, auto run,
                           const std::vector<Parameter>& parameters = {}) {
    return Command{.name = name,
                   .summary = summary,
                   .reads = Reads::trace_or_dump,
                   .writes = writes,
                   .parameters = parameters,
                   .run = with(session, run)};
  };
  const auto number = [](const char* name) { return positional(name, "A captured state's number"); };
  Command capturing =
      command("captureHeapState", "Keep the state in view under a number; live, collect first", Writes::other,
              capture);
  capturing.rest = "[COMMENT...]";
  return {capturing,
          command("listHeapStates", "The captured states", Writes::table, list),
          command("dumpHeapState", "A captured state's objects, with their current addresses", Writes::table,
                  dump, {number("N"), {"obj|class", "", "In order of address (the default), or of class"}}),
          command("compareHeapState", "The objects that are in only one of two captured states",
                  Writes::table, compare, {number("A"), number("B")}),
          command("releaseHeapState", "Let go of a captured state", Writes::other, release, {number("N")}),
          command("releaseAllHeapStates", "Let go of every captured state", Writes::other, release_all)};
}

}  // namespace heapreel::shell
