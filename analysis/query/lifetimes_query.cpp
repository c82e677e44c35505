#include "analysis/query/lifetimes_query.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/output/readable.h"
#include "analysis/query/light_trace.h"
#include "analysis/query/naming.h"
#include "analysis/query/stats_query.h"
#include "analysis/stats/grouped_lives.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

/// The highest age that half of the objects reach. Null if half were still live when the trace ended.
Value median_age(const std::vector<SurvivalStep>& curve) {
  const auto fewer =
      std::ranges::find_if(curve, [](const SurvivalStep& step) { return step.object_share < 0.5; });
  return fewer == curve.end() ? Value() : Value(std::uint64_t{fewer->age - 1});
}

/// Over all the objects that were seen to die. Null if none was.
Value mean_lifetime(const std::vector<SurvivalStep>& curve, std::uint64_t SurvivalStep::*bound) {
  double died = 0, sum_ns = 0;
  for (const SurvivalStep& step : curve) {
    died += static_cast<double>(step.died.objects);
    sum_ns += static_cast<double>(step.died.objects) * static_cast<double>(step.*bound);
  }
  return died == 0 ? Value() : Value(Nanoseconds{static_cast<std::uint64_t>(sum_ns / died)});
}

Table lifetimes_table(const std::vector<GroupLives>& groups, const Chain& chain) {
  using InText = TableColumn::InText;
  const bool is_sampled = is_estimated(chain);
  Table table{.rows_key = "groups",
              .columns = {labels_column("key", names_of(chain)),
                          {"objects"},
                          {"bytes"},
                          amount_column("survived", InText::hidden),
                          {"percent_survived"},
                          amount_column("promoted", InText::bytes_only),
                          amount_column("live_at_end", InText::bytes_only),
                          {"median_age"},
                          {"lived_at_least_ns"},
                          {"lived_at_most_ns"},
                          is_sampled ? TableColumn{"samples"} : hidden_column("samples"),
                          hidden_column("survival")}};
  set_rows(table, groups, [is_sampled](const GroupLives& group) {
    return Row{
        list_of(group.key),
        Count{group.allocated.objects},
        ByteCount{group.allocated.bytes},
        group.survived,
        100 * static_cast<double>(group.survived.objects) / static_cast<double>(group.allocated.objects),
        group.promoted,
        group.live_at_end,
        median_age(group.survival),
        mean_lifetime(group.survival, &SurvivalStep::shortest_ns),
        mean_lifetime(group.survival, &SurvivalStep::longest_ns),
        is_sampled ? Value(Count{group.samples}) : Value(),
        records_of(survival_table(group.survival))};
  });
  return table;
}

Table ages_table(const std::vector<GroupLives>& groups, const Chain& chain) {
  Table table{.rows_key = "survival", .columns = survival_table({}).columns};
  table.columns.insert(table.columns.begin(), labels_column("key", names_of(chain)));
  std::vector<Row> rows;
  for (const GroupLives& group : groups) {
    const Table curve = survival_table(group.survival);
    for (std::size_t step = 0; step < curve.row_count; ++step) {
      Row& row = rows.emplace_back(curve.row(step));
      row.insert(row.begin(), list_of(group.key));
    }
  }
  table.set_rows(std::move(rows));
  return table;
}

}  // namespace

Answer ask(Input& input, const LifetimesQuery& query) {
  const Recording& recording = input.recording();
  refuse_if_light(recording, "a table of lifetimes");
  input.last_state();  // Refuses a trace without collections.
  const GroupedLives lives = lives_by(
      input.replay(), query.by,
      query.classes ? classes_matching(*query.classes, input.catalog()) : std::vector<std::uint8_t>(),
      input.progress("replaying"));

  Answer answer{(query.row_for_each_age ? ages_table : lifetimes_table)(lives.groups, query.by),
                input.caveats()};
  const bool estimated = is_estimated(query.by) && recording.run().sites == SiteMode::sampled;
  answer.table.summary = {{"allocated", lives.allocated}, {"estimated", estimated}};
  answer.table.lead = {"allocated " + readable(lives.allocated),
                       "An age counts collections. The lifetimes bound the mean of the objects that died."};
  if (estimated) {
    answer.add(
        Caveat{CaveatKind::estimate,
               fmt::format("the rows are estimates, from one sample in about {} allocated: trust a row "
                           "with few samples little",
                           readable(ByteCount{recording.run().sample_interval_bytes}))});
  } else if (is_estimated(query.by)) {
    answer.add(sampling_caveat(recording));
  }
  answer.add(gap_caveat(recording));
  answer.add(unidentified_caveat(lives.unidentified, "their earlier selves count as dead"));
  return answer;
}

}  // namespace heapreel
