#include "analysis/query/graph_query.h"
#include "analysis/query/leaks_query.h"
#include "analysis/query/leaks_text.h"
#include "analysis/query/suspects_query.h"
#include "analysis/report/sections.h"

namespace heapreel {
namespace {

constexpr std::size_t most_findings = 20;
constexpr std::size_t most_holders = 8;
constexpr std::size_t most_steps = 40;
constexpr std::size_t most_ruled_out = 100;
constexpr std::size_t most_points = 200;

/// Evenly spread points, the last among them.
List points_of(const GrowthSeries& series) {
  const std::size_t stride = 1 + series.size() / most_points;
  List points;
  for (std::size_t index = 0; index < series.size(); ++index) {
    if ((series.size() - 1 - index) % stride == 0)
      points.emplace_back(List{series[index].time_ns, series[index].held.bytes});
  }
  return points;
}

/// A long path keeps its end, which is nearest to the leak.
Record route_record(const LeakHolder& holder) {
  List steps = steps_of(holder.path);
  const std::size_t skipped = steps.size() - std::min(steps.size(), most_steps);
  steps.erase(steps.begin(), steps.begin() + static_cast<std::ptrdiff_t>(skipped));
  return {{"holder", holder.name},
          {"label", holder.label},
          {"freed_alone", holder.freed_alone},
          {"skipped", skipped},
          {"steps", steps}};
}

List route_list(const std::vector<LeakHolder>& holders) {
  List routes;
  for (const LeakHolder& holder : first_of(holders, most_holders)) routes.emplace_back(route_record(holder));
  return routes;
}

/// What the page shows of a finding beyond its row.
Record finding_extras(const Leak& leak, const Recording& recording) {
  return bounded({{"manner", manner(leak)},
                  {"outlook", outlook(leak)},
                  {"evidence_text", evidence_text(leak)},
                  {"remarks", list_of(remarks_on(leak, recording))},
                  {"routes", route_list(leak.holders)},
                  {"points", points_of(leak.series)}});
}

const List& list_in(const Record& record, std::string_view key) {
  return std::get<List>(std::ranges::find(record, key, &Member::key)->value);
}

/// The first of `findings` or `watch`. `records` are what the answer has made of `leaks`.
List finding_list(const List& records, const std::vector<Leak>& leaks, const Recording& recording) {
  List list;
  for (const Leak& leak : first_of(leaks, most_findings)) {
    Record record = std::get<Record>(records[list.size()]);
    std::erase_if(record, [](const Member& member) { return member.key == "series"; });
    record = bounded(std::move(record));
    std::ranges::move(finding_extras(leak, recording), std::back_inserter(record));
    list.emplace_back(std::move(record));
  }
  return list;
}

/// Those that still grow come first, so that the limit never hides one behind a larger one that is flat.
List ruled_out_list(const List& records, const std::vector<RuledOut>& entries) {
  List list;
  for (const bool grows : {true, false}) {
    for (std::size_t index = 0; index < entries.size() && list.size() < most_ruled_out; ++index) {
      if (entries[index].grew_steadily != grows) continue;
      Record record = bounded(std::get<Record>(records[index]));
      record.push_back({"points", points_of(entries[index].series)});
      list.emplace_back(std::move(record));
    }
  }
  return list;
}

}  // namespace

Record leaks_section(const std::shared_ptr<const LeakReport>& report, const Recording& recording,
                     bool values) {
  const Table table = leaks_answer(report, recording, values).table;
  Record section = pick(table.summary, {"verdict", "advice", "out_of_memory"});
  section.insert(section.end(),
                 {{"summary", summary_of(*report)},
                  {"finding_count", table.row_count},
                  {"findings", finding_list(records_of(table), report->findings, recording)},
                  {"watch", finding_list(list_in(table.summary, "watch"), report->watch, recording)},
                  {"ruled_out", ruled_out_list(list_in(table.summary, "ruled_out"), report->ruled_out)}});
  return section;
}

Record suspects_section(Input& dump, const SuspectsQuery& query) {
  const Table table = ask(dump, query).table;
  const List records = records_of(table);
  const std::shared_ptr<const SuspectReport> report = suspects_in(dump, query);
  List suspects;
  for (const Suspect& suspect : first_of(report->suspects, most_findings)) {
    Record record = std::get<Record>(records[suspects.size()]);
    record.push_back({"routes", route_list(suspect.holders)});
    suspects.emplace_back(bounded(std::move(record)));
  }
  Record section = pick(table.summary, {"doubt", "live"});
  section.push_back({"suspects", suspects});
  return section;
}

Record audit_section(const Answer& audit) {
  Record section = pick(audit.table.summary, {"safety"});
  section.push_back({audit.table.rows_key, records_of(audit.table)});
  return bounded(std::move(section));
}

}  // namespace heapreel
