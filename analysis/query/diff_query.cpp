#include "analysis/query/diff_query.h"
#include "analysis/classify/by_age.h"

#include <fmt/core.h>

#include "analysis/cache/content_keys.h"
#include "analysis/cache/disk_cache.h"
#include "analysis/cache/stored_types.h"
#include "analysis/diff/diff.h"
#include "analysis/diff/history.h"
#include "analysis/output/readable.h"
#include "analysis/query/heap_query.h"
#include "analysis/query/light_trace.h"
#include "analysis/query/naming.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

std::string change_text(Amount earlier, Amount later) {
  return fmt::format("{} objects, {}", readable(CountChange{change(earlier.objects, later.objects)}),
                     readable(BytesChange{change(earlier.bytes, later.bytes)}));
}

Table diff_table(const Diff& diff, const Chain& chain, const std::string& from, const std::string& to) {
  const Fates& total = diff.total;
  Table table{
      .summary = {{"from", from},
                  {"to", to},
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
      .lead = {fmt::format("{} to {}: {}", from, to, change_text(total.died, total.born)),
               "  born       " + readable(total.born), "  died       " + readable(total.died),
               "  survived   " + readable(total.survived), "  temporary  " + readable(total.temporary)}};
  set_rows(table, diff.groups, [](const DiffGroup& group) {
    const Fates& fates = group.fates;
    return Row{list_of(group.key), BytesChange{change(fates.died.bytes, fates.born.bytes)},
               fates.born,         fates.died,
               fates.survived,     fates.temporary};
  });
  return table;
}

/// True for a built-in classifier that takes no descriptions of data structures.
bool follows_from_its_name(const ClassifierType& type) {
  return type.needs != Needs::snapshot &&
         std::ranges::any_of(built_in_classifiers(), [&](const ClassifierType& known) {
           return known.name == type.name && known.description == type.description;
         });
}

Diff cached_diff(Input& input, const DiffQuery& query) {
  const Recording& recording = input.recording();
  const auto compute = [&] {
    return diff_states(input.replay(), query.from, query.to,
                       ignoring_observations(query.by, recording.collections()), query.scope,
                       input.progress("replaying"));
  };
  DiskCache* const cache = input.states().options().cache.get();
  if (cache == nullptr || raw(query.to.collection) >= recording.collections().size() ||
      !std::ranges::all_of(query.by, follows_from_its_name))
    return compute();
  // The labels name threads and sites, so the key covers the whole catalog.
  const Digest key = digest_of(key_of_result(key_of_state(recording, query.to), "diff"), query.from.ordinal(),
                               names_of(query.by), query.scope, *recording.catalog());
  if (std::optional<Diff> kept = cache->load<Diff>(key)) return std::move(*kept);
  Diff diff = compute();
  const Amount seen = diff.total.born + diff.total.died + diff.total.survived;
  if (cache->is_large(seen.objects, recording.file_bytes())) cache->store(key, diff);
  return diff;
}

Census census_of(Input& dump, const DumpDiffQuery& query) {
  const auto state = dump.load({}, Identity::unused);
  return take_census(state->snapshot(), state->reach(), query.by, query.scope);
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
    rows.push_back({state_name(recording, event.state), Nanoseconds{collection.start_ns},
                    std::string(name_of(event.kind)), event.address, std::string(name_of(event.space))});
  }
  table.set_rows(std::move(rows));
  if (history.arrival == Arrival::preexisting) table.notes.emplace_back("It was there when recording began.");
  if (history.exists_at_end) table.notes.emplace_back("It is still in the heap when the trace ends.");
  return table;
}

}  // namespace

Answer ask(Input& input, const DiffQuery& query) {
  const Recording& recording = input.recording();
  const std::string from = state_name(recording, query.from);
  const std::string to = state_name(recording, query.to);
  if (query.to < query.from)
    throw UsageError(fmt::format("{} comes after {}: give the earlier state first", from, to));
  for (const State state : {query.from, query.to}) refuse_if_missing(recording, state);
  const Diff diff = cached_diff(input, query);

  Answer answer{diff_table(diff, query.by, from, to), input.caveats()};
  note_estimates(input, query.by, answer);
  answer.add(light_caveat(recording, "temporary objects are not counted"));
  // Ages and sites are lost at any earlier gap too.
  answer.add(
      gap_caveat(recording, needs_identity(query.by) ? std::nullopt : std::optional(query.from), query.to));
  answer.add(unidentified_caveat(diff.unidentified,
                                 "they count as born, and their earlier selves as died or temporary"));
  return answer;
}

Answer ask(Input& input, const DumpDiffQuery& query) {
  for (const Input* each : {&input, &query.later}) {
    if (!each->is_dump()) {
      throw UsageError(
          fmt::format("{} is a trace: a dump can only be compared with another dump", each->path().string()));
    }
  }
  const std::string second = query.later.path().string();
  const Census earlier = census_of(input, query);
  const Census later = census_of(query.later, query);
  Table table{.summary = {{"identity", false}, {"before", earlier.total}, {"after", later.total}},
              .rows_key = "groups",
              .columns = {labels_column("key", names_of(query.by)),
                          {"change_objects"},
                          {"change_bytes"},
                          amount_column("before"),
                          amount_column("after")},
              .lead = {fmt::format("{} to {}: {}", input.path().string(), second,
                                   change_text(earlier.total, later.total)),
                       "  before  " + readable(earlier.total), "  after   " + readable(later.total)}};
  set_rows(table, compare_groups(earlier, later), [](const GroupChange& group) {
    return Row{list_of(group.key), CountChange{change(group.before.objects, group.after.objects)},
               BytesChange{change(group.before.bytes, group.after.bytes)}, group.before, group.after};
  });

  Answer answer{std::move(table), input.caveats()};
  for (const Caveat& caveat : query.later.caveats()) answer.add(caveat);
  const hprof::DumpInfo& later_info = query.later.dump().info;
  if (later_info.layout.name != input.dump().info.layout.name) {
    answer.add(Caveat{CaveatKind::dump, fmt::format("the dumps' layouts differ: for {}, {}", second,
                                                    hprof::describe_layout(later_info))});
  }
  answer.add(
      Caveat{CaveatKind::dump,
             "heap dumps have no identity: this compares the size of each group, and cannot tell which "
             "objects were born, died or survived"});
  return answer;
}

Answer ask(Input& input, const HistoryQuery& query) {
  refuse_if_forgotten(input.recording(), query.id);
  const auto history = input.kept(std::to_string(raw(query.id)), [&] {
    return history_of(input.replay(), query.id, input.progress("replaying"));
  });
  Answer answer{history_table(*history, input.recording()), input.caveats()};
  answer.add(light_caveat(
      input.recording(), "an event stands at the first state that shows it, and several moves count as one"));
  if (history->arrival == Arrival::unidentified) answer.add(unidentified_object_caveat());
  if (history->events.back().kind == LifeEventKind::lost) {
    answer.add(
        Caveat{CaveatKind::unidentified, "the object's identity was lost: it may live on under another id"});
  }
  if (history->only_possibly_reachable) {
    answer.add(Caveat{CaveatKind::stale_root,
                      "at the end only a stack word holds the object, and that may be stale"});
  }
  return answer;
}

}  // namespace heapreel
