#include "analysis/report/report.h"

#include <algorithm>

#include "analysis/diff/collections.h"
#include "analysis/output/formats.h"
#include "analysis/report/sections.h"
#include "analysis/report/selection.h"

namespace heapreel {
namespace {

constexpr std::size_t most_listed = 4000;
constexpr std::uint64_t fewest_examined = 4;
constexpr std::uint64_t objects_to_examine = 60'000'000;

/// Fewer, the larger the heap.
std::size_t affordable(std::span<const CollectionTotals> totals) {
  std::uint64_t most_objects = 1;
  for (const CollectionTotals& each : totals)
    most_objects = std::max(most_objects, each.before.objects + each.after.objects);
  return std::clamp<std::uint64_t>(objects_to_examine / most_objects, fewest_examined,
                                   ReportOptions::most_examined);
}

/// Keeps the first, the last and those that were asked for. Returns false if there is no other.
bool drop_every_other(std::vector<Examination>& examined, std::span<const GcIndex> asked) {
  const GcIndex first = examined.front().collection;
  const GcIndex last = examined.back().collection;
  std::size_t others = 0;
  return std::erase_if(examined, [&](const Examination& each) {
           return each.collection != first && each.collection != last &&
                  std::ranges::count(asked, each.collection) == 0 && others++ % 2 == 0;
         }) != 0;
}

}  // namespace

Record report_data(Replay& replay, const ReportOptions& options) {
  const Recording& recording = replay.recording();
  const std::vector<CollectionTotals> totals = collection_totals(replay, options.stage("replaying"));
  const std::vector<GcIndex> chosen =
      choose_to_examine(recording.collections(), totals, options.collections, affordable(totals));

  Record common{
      {"run", run_section(recording, totals)},
      {"leaks", leaks_section(find_leaks(replay, options.descriptions, options.stage("following holders")),
                              recording)}};
  const std::optional<Audit> audit =
      options.quick ? std::nullopt : std::optional(audit_trace(replay, options.stage("auditing")));
  common.push_back({"audit", audit ? Value(audit_section(*audit)) : Value()});
  common.push_back({"survival", options.quick ? Value()
                                              : survival_section(trace_stats(
                                                    replay, {}, options.stage("following lives")))});

  NameTable common_names;
  common.push_back(
      {"collections",
       collections_section(recording, choose_to_list(recording.collections(), chosen, most_listed), totals,
                           audit ? &*audit : nullptr, common_names)});
  const State last = after(chosen.back());
  const Stacks allocated = allocation_stacks(replay, last, options.stage("reading allocations"));
  common.push_back({"allocated_stacks", stacks_section(allocated, *recording.catalog(), common_names)});
  replay.seek(last);
  common.push_back(
      {"live_stacks", stacks_section(live_stacks(replay.snapshot()), *recording.catalog(), common_names)});

  std::vector<Examination> examined =
      examine(replay, chosen, options.descriptions, options.stage("examining collections"));
  while (true) {
    NameTable names = common_names;
    Record data = common;
    data.push_back({"examined", examined_section(examined, *recording.catalog(), names)});
    data.push_back({"classes", groups_section(examined, &Examination::classes)});
    data.push_back({"holders", groups_section(examined, &Examination::holders)});
    data.push_back({"names", names.names()});
    if (to_json(data).size() <= options.most_bytes || !drop_every_other(examined, options.collections))
      return data;
  }
}

}  // namespace heapreel
