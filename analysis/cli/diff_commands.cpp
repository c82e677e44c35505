// The commands that follow objects through time.
#include <fmt/core.h>

#include "analysis/cli/commands.h"
#include "analysis/cli/context.h"
#include "analysis/cli/parameters.h"
#include "analysis/diff/diff.h"
#include "analysis/diff/history.h"
#include "analysis/output/readable.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

std::string change_text(Amount earlier, Amount later) {
  return fmt::format("{} objects, {}", readable(CountChange{change(earlier.objects, later.objects)}),
                     readable(BytesChange{change(earlier.bytes, later.bytes)}));
}

Table diff_table(const Diff& diff, const Chain& chain, State earlier, State later) {
  const Fates& total = diff.total;
  return {.summary = {{"from", to_string(earlier)},
                      {"to", to_string(later)},
                      {"identity", true},
                      {"born", total.born},
                      {"died", total.died},
                      {"survived", total.survived},
                      {"temporary", total.temporary},
                      {"unidentified", diff.unidentified}},
          .rows_key = "groups",
          .columns = {labels_column("key", names_of(chain)),
                      {"change_bytes"},
                      amount_column("born"),
                      amount_column("died"),
                      amount_column("survived"),
                      amount_column("temporary")},
          .row_count = diff.groups.size(),
          .row =
              [&diff](std::size_t index) {
                const auto& [key, fates] = diff.groups[index];
                return Row{list_of(key),   BytesChange{change(fates.died.bytes, fates.born.bytes)},
                           fates.born,     fates.died,
                           fates.survived, fates.temporary};
              },
          .lead = {fmt::format("{} to {}: {}", to_string(earlier), to_string(later),
                               change_text(total.died, total.born)),
                   "  born       " + readable(total.born), "  died       " + readable(total.died),
                   "  survived   " + readable(total.survived), "  temporary  " + readable(total.temporary)}};
}

int diff_trace(Context& context, const Chain& chain, Scope scope) {
  if (!context.arguments().has("TO")) throw UsageError("diff needs two states, such as: first last");
  const Recording& recording = context.input().recording();
  const auto state = [&](const char* key) {
    return parse_state(context.arguments().text(key), recording.collections().size());
  };
  const State earlier = state("FROM"), later = state("TO");
  const Diff diff =
      diff_states(context.input().replay(), earlier, later, chain, scope, context.progress("replaying"));

  Table table = diff_table(diff, chain, earlier, later);
  const std::optional<Caveat> sampling =
      is_estimated(chain) ? sampling_caveat(context.input().recording()) : std::nullopt;
  table.summary.push_back({"estimated", sampling && sampling->kind == CaveatKind::estimate});
  Answer answer{table, context.input().caveats()};
  answer.add(sampling);
  context.show(answer);
  context.warn(gap_caveat(recording, needs_identity(chain) ? std::nullopt : std::optional(earlier), later));
  context.warn(unidentified_caveat(diff.unidentified,
                                   "they count as born, and their earlier selves as died or temporary"));
  return exit_done;
}

int diff_dumps(Context& context, const Chain& chain, Scope scope) {
  const std::string second = context.arguments().text("FROM");
  if (context.arguments().has("TO")) {
    throw InputError(fmt::format("{} is a heap dump, which has one state: compare it with a second dump",
                                 context.input().path().string()));
  }
  Input other(second, input_options_from(context.arguments(), context.console()));
  if (!other.is_dump())
    throw UsageError(fmt::format("{} is a trace: a dump can only be compared with another dump", second));
  const Census earlier = take_census(*context.snapshot(Identity::unused), chain, scope);
  const Census later = take_census(*other.snapshot({}, Identity::unused), chain, scope);
  context.console().warn(other.caveats());
  const std::vector<GroupChange> changes = compare_groups(earlier, later);
  context.print({.summary = {{"identity", false}, {"before", earlier.total}, {"after", later.total}},
                 .rows_key = "groups",
                 .columns = {labels_column("key", names_of(chain)),
                             {"change_objects"},
                             {"change_bytes"},
                             amount_column("before"),
                             amount_column("after")},
                 .row_count = changes.size(),
                 .row =
                     [&](std::size_t index) {
                       const GroupChange& group = changes[index];
                       return Row{list_of(group.key),
                                  CountChange{change(group.before.objects, group.after.objects)},
                                  BytesChange{change(group.before.bytes, group.after.bytes)}, group.before,
                                  group.after};
                     },
                 .lead = {fmt::format("{} to {}: {}", context.input().path().string(), second,
                                      change_text(earlier.total, later.total)),
                          "  before  " + readable(earlier.total), "  after   " + readable(later.total)}});
  if (other.dump().info.layout.name != context.input().dump().info.layout.name) {
    context.warn(fmt::format("the dumps' layouts differ: for {}, {}", second,
                             hprof::describe_layout(other.dump().info)));
  }
  context.warn(
      "heap dumps have no identity: this compares the size of each group, and cannot tell which objects were "
      "born, died or survived");
  return exit_done;
}

int run_diff(Context& context) {
  const Chain chain = chain_from(context.arguments());
  const Scope scope = scope_from(context.arguments());
  return context.input().is_dump() ? diff_dumps(context, chain, scope) : diff_trace(context, chain, scope);
}

Table history_table(const History& history, const Recording& recording) {
  const Catalog& catalog = *recording.catalog();
  const ObjectRecord& object = history.object;
  const std::optional<SampleRecord>& sample = history.sample;
  Table table{.summary = {{"id", raw(object.id)},
                          {"class", catalog[object.type].name},
                          {"bytes", ByteCount{object.bytes}},
                          {"identified", history.arrival != Arrival::unidentified},
                          {"site", sample ? Value(site_name(catalog, sample->site)) : Value()},
                          {"thread", sample ? Value(thread_name(catalog, sample->thread)) : Value()},
                          {"exists_at_end", history.exists_at_end}},
              .rows_key = "events",
              .columns = {{"state"}, {"time_ns"}, {"event"}, {"address"}, {"space"}},
              .lead = {fmt::format("object {}: {}, {}", raw(object.id), catalog[object.type].name,
                                   readable(ByteCount{object.bytes}))},
              .default_limit = 100};
  if (sample) {
    table.lead.push_back("allocated by thread " + thread_name(catalog, sample->thread));
    for (const Frame& frame : catalog[sample->site].frames)
      table.lead.push_back("  at " + frame_name(catalog, frame));
  }
  std::vector<Row> rows;
  for (const LifeEvent& event : history.events) {
    const CollectionInfo& collection = recording.collections()[raw(event.state.collection)];
    rows.push_back({to_string(event.state), Nanoseconds{collection.start_ns},
                    std::string(name_of(event.kind)), event.address, std::string(name_of(event.space))});
  }
  table.set_rows(std::move(rows));
  if (history.arrival == Arrival::preexisting) table.notes.emplace_back("It was there when recording began.");
  if (history.exists_at_end) table.notes.emplace_back("It is still in the heap when the trace ends.");
  return table;
}

int run_history(Context& context) {
  const std::string typed = context.arguments().text("ID");
  const std::optional<ObjectId> id = parse_id(typed);
  if (!id) throw UsageError(fmt::format("'{}' is not an id: 'objects' and 'top' show them", typed));
  const History history = history_of(context.input().replay(), *id, context.progress("replaying"));
  context.print(history_table(history, context.input().recording()));
  if (history.arrival == Arrival::unidentified)
    context.warn("the object is unidentified: it may have lived under another id before");
  if (history.events.back().kind == LifeEventKind::lost)
    context.warn("the object's identity was lost: it may live on under another id");
  if (history.only_possibly_reachable)
    context.warn("at the end only a stack word holds the object, and that may be stale");
  return exit_done;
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
