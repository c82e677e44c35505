// The commands that follow objects through time.
#include <fmt/core.h>

#include "analysis/cli/commands.h"
#include "analysis/cli/context.h"
#include "analysis/cli/parameters.h"
#include "analysis/query/diff_query.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

int diff_trace(Context& context, const Chain& chain, Scope scope) {
  if (!context.arguments().has("TO")) throw UsageError("diff needs two states, such as: first last");
  const auto state = [&](const char* key) {
    return state_named(context.input().recording(), context.arguments().text(key));
  };
  return context.answer(DiffQuery{state("FROM"), state("TO"), chain, scope});
}

int diff_dumps(Context& context, const Chain& chain, Scope scope) {
  if (context.arguments().has("TO")) {
    throw InputError(fmt::format("{} is a heap dump, which has one state: compare it with a second dump",
                                 context.input().path().string()));
  }
  Input later(context.arguments().text("FROM"), input_options_from(context.arguments(), context.console()));
  return context.answer(DumpDiffQuery{later, chain, scope});
}

int run_diff(Context& context) {
  const Chain chain = chain_from(context.arguments());
  const Scope scope = scope_from(context.arguments());
  return context.input().is_dump() ? diff_dumps(context, chain, scope) : diff_trace(context, chain, scope);
}

int run_history(Context& context) {
  const std::string typed = context.arguments().text("ID");
  const std::optional<ObjectId> id = parse_id(typed);
  if (!id) throw UsageError(fmt::format("'{}' is not an id: 'objects' and 'top' show them", typed));
  return context.answer(HistoryQuery{*id});
}

}  // namespace

Command diff_command() {
  return {
      .name = "diff",
      .summary = "What was born, died, survived, or came and went between two states",
      .reads = Reads::trace_or_dump,
      .parameters = {positional("FROM",
                                "The earlier state: before:N, after:N or first. After a dump, a second dump"),
                     {"TO", "", "The later state, such as last"},
                     by_parameter(),
                     reachable_parameter(),
                     structures_parameter()},
      .examples = {"heapreel diff run.reel after:3 last --by class,site",
                   "heapreel diff monday.hprof friday.hprof"},
      .run = run_diff};
}

Command history_command() {
  return {.name = "history",
          .summary = "One object's life: born, moved, promoted, unreachable, reclaimed",
          .parameters = {positional("ID", "The object's id, as 'objects' and 'top' show it")},
          .run = run_history};
}

}  // namespace heapreel
