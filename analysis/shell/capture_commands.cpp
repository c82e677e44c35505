// The commands that keep states under numbers, and compare them.
#include <fmt/chrono.h>
#include <fmt/format.h>

#include "analysis/classify/census.h"
#include "analysis/output/readable.h"
#include "analysis/query/naming.h"
#include "analysis/shell/shell_commands.h"
#include "tracing/format/errors.h"

namespace heapreel::shell {
namespace {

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
  const std::uint64_t number = ++session.last_capture;
  const CapturedState& state = session.captured[number] = {
      {number, heap->data().state, comment}, state_name(session.input(), *heap), amount_of(*heap)};
  tell(context,
       fmt::format("Captured heap state {}: {}, {} ({})", number, state.name, readable(state.size), comment));
}

void list(Session& session, Context& context) {
  std::vector<Row> rows;
  rows.reserve(session.captured.size());
  for (const auto& [number, state] : session.captured) {
    rows.push_back(
        {number, state.name, Count{state.size.objects}, ByteCount{state.size.bytes}, state.bookmark.comment});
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

void dump(Session& session, Context& context) {
  const Bookmark& bookmark = session.captured.at(captured_number(session, context, "N")).bookmark;
  const std::string order =
      parse_choice("the order", context.arguments().text("obj|class", "obj"), {"obj", "class"});
  list_all(session, context, BookmarkQuery{bookmark, session.chosen, order == "class"});
}

void compare(Session& session, Context& context) {
  const auto bookmark = [&](const char* key) {
    return session.captured.at(captured_number(session, context, key)).bookmark;
  };
  list_all(session, context, BookmarkDiffQuery{bookmark("A"), bookmark("B"), session.chosen});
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
