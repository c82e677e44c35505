// The commands that choose what is in view.
#include <fmt/core.h>

#include <algorithm>

#include "analysis/cli/parameters.h"
#include "analysis/output/readable.h"
#include "analysis/query/heap_query.h"
#include "analysis/query/light_trace.h"
#include "analysis/query/recorded_states.h"
#include "analysis/shell/shell_commands.h"
#include "tracing/format/errors.h"

namespace heapreel::shell {
namespace {

std::string name_in(const Context& context, State state) {
  return state_name(context.input().recording(), state);
}

void tell_state(Context& context, State state) {
  const CollectionInfo& collection = context.input().recording().collections()[raw(state.collection)];
  tell(context, fmt::format("{}: {} collection ({}) at {}", name_in(context, state), name_of(collection.kind),
                            collection.cause, readable(Nanoseconds{collection.start_ns})));
}

/// At the newest state the view follows a growing trace again, unless it is held.
void go(Session& session, Context& context, State state) {
  refuse_if_missing(context.input().recording(), state);
  const bool follows = state == context.input().last_state() && !session.is_gc_disabled;
  session.chosen = follows ? std::nullopt : std::optional(state);
  tell_state(context, state);
}

void go_to(Session& session, Context& context) {
  const std::string typed = context.arguments().text("STATE");
  go(session, context,
     state_named(context.input().recording(), parse_number(typed) ? "after:" + typed : typed));
}

/// Goes `N` recorded states forwards or back.
void step(Session& session, Context& context, bool forwards) {
  const Input& input = context.input();
  const State end = forwards ? input.last_state() : State{};
  State state = session.state();
  for (std::uint64_t left = context.arguments().number("N").value_or(1); left > 0;) {
    if (state == end)
      throw UsageError(fmt::format("the {} state is {}", forwards ? "last" : "first", name_in(context, end)));
    state = State::at_ordinal(forwards ? state.ordinal() + 1 : state.ordinal() - 1);
    if (is_recorded(input.recording(), state)) --left;
  }
  go(session, context, state);
}

void next(Session& session, Context& context) { step(session, context, true); }
void previous(Session& session, Context& context) { step(session, context, false); }

void collect_live(Session& session, Context& context) {
  const State state = session.await(session.connect().collect());
  session.has_just_collected = true;
  tell_state(context, state);
  if (session.is_gc_disabled)
    return tell(context,
                fmt::format("The view stays on {} until enableGC.", name_in(context, session.state())));
  session.chosen.reset();
}

void collect(Session& session, Context& context) {
  if (session.is_live()) return collect_live(session, context);
  const State now = session.state();
  if (session.is_gc_disabled)
    throw UsageError(fmt::format("the view is held on {}: use enableGC or goto", name_in(context, now)));
  const std::vector<CollectionInfo>& collections = context.input().recording().collections();
  for (std::uint32_t index = raw(now.collection) + raw(now.side); index < collections.size(); ++index) {
    if (collections[index].kind == GcKind::full) return go(session, context, after(GcIndex{index}));
  }
  throw UsageError(
      fmt::format("no full collection follows {}: 'gcs' lists the collections, and 'goto' goes to any",
                  name_in(context, now)));
}

void disable_gc(Session& session, Context& context) {
  session.is_gc_disabled = true;
  session.chosen = session.state();
  tell(context, fmt::format("The view is held on {}{}.", name_in(context, session.state()),
                            session.is_live() ? "; the program runs on" : ""));
}

void enable_gc(Session& session, Context& context) {
  session.is_gc_disabled = false;
  session.chosen.reset();
  tell(context, fmt::format("The view follows the newest state, now {}.", name_in(context, session.state())));
}

void keep_objects_alive(Session& session, Context& context) {
  if (parse_choice("keepObjectsAlive", context.arguments().text("true|false"), {"true", "false"}) ==
      "false") {
    session.keeping_since.reset();
    return tell(context, "Collected objects leave the view.");
  }
  const State since = session.keeping_since.value_or(session.state());
  session.keeping_since = since;
  tell(context, fmt::format("Objects that are collected after {} stay in view.", name_in(context, since)));
}

void memstat(Session& session, Context& context) { context.answer(SpacesQuery{session.chosen}); }

}  // namespace

std::vector<Command> view_commands(Session& session) {
  const auto command = [&](const char* name, const char* summary, auto run,
                           const std::vector<Parameter>& parameters = {}) {
    return Command{.name = name,
                   .summary = summary,
                   .writes = Writes::other,
                   .parameters = parameters,
                   .run = with(session, run)};
  };
  const Parameter steps{"N", "", "How many states; 1 by default. Each collection has two"};
  return {command("goto", "Go to a state", go_to,
                  {positional("STATE", "before:N, after:N, first or last; N alone is after:N")}),
          command("next", "Go to the next state", next, {steps}),
          command("prev", "Go to the previous state", previous, {steps}),
          command("gc", "Ask for a full collection; on a trace, go to the next one", collect),
          command("disableGC", "Hold the view on this state, so that addresses stay valid", disable_gc),
          command("enableGC", "Follow the newest state again", enable_gc),
          command("keepObjectsAlive", "Keep in view the objects that are collected from here on",
                  keep_objects_alive,
                  {positional("true|false",
                              "Whether dumpHeap, dumpObject, dumpObjectReferences and print see them")}),
          {.name = "memstat",
           .summary = "Use and capacity by space",
           .reads = Reads::trace_or_dump,
           .run = with(session, memstat)}};
}

}  // namespace heapreel::shell
