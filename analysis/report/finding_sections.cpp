#include "analysis/query/leaks_text.h"
#include "analysis/report/sections.h"

namespace heapreel {
namespace {

constexpr std::size_t most_findings = 20;
constexpr std::size_t most_holders = 8;
constexpr std::size_t most_steps = 40;
constexpr std::size_t most_sites = 3;
constexpr std::size_t most_ruled_out = 100;

List series_list(const GrowthSeries& series) {
  List points;
  for (const GrowthPoint& point : series) points.emplace_back(List{point.time_ns, point.held.bytes});
  return points;
}

/// Of a long path, the end says most.
Record holder_record(const LeakHolder& holder) {
  const std::vector<Step>& path = holder.path.steps;
  const std::size_t skipped = path.size() - std::min(path.size(), most_steps);
  List steps;
  for (const Step& step : std::span(path).subspan(skipped)) {
    steps.emplace_back(Record{{"label", shortened(step.label)},
                              {"structure", shortened(step.structure)},
                              {"type", shortened(step.class_name)},
                              {"id", raw(step.id)},
                              {"strength", std::string(name_of(step.strength))},
                              {"repeats", step.repeats},
                              {"is_holder", step.label == holder.label}});
  }
  return {{"label", shortened(holder.label)},
          {"freed_alone", holder.freed_alone.bytes},
          {"root", std::string(name_of(holder.path.root))},
          {"skipped", skipped},
          {"steps", steps}};
}

Record leak_record(const Leak& leak, const Recording& recording) {
  List holders;
  for (const LeakHolder& holder : first_of(leak.holders, most_holders))
    holders.emplace_back(holder_record(holder));
  List sites;
  for (const std::string& site : first_of(leak.sites, most_sites)) sites.emplace_back(shortened(site));
  return {{"type", shortened(leak.class_name)},
          {"objects", leak.objects},
          {"bytes", leak.freed.bytes},
          {"bytes_per_s", leak.growth_bytes_per_s},
          {"from", std::uint64_t{raw(leak.from)}},
          {"to", std::uint64_t{raw(leak.to)}},
          {"manner", manner(leak)},
          {"remarks", list_of(remarks_on(leak, recording))},
          {"sites", sites},
          {"holder_count", leak.holders.size()},
          {"holders", holders},
          {"series", series_list(leak.series)}};
}

List culprit_list(const std::vector<Culprit>& culprits) {
  List list;
  for (const Culprit& culprit : culprits) list.emplace_back(List{shortened(culprit.name), culprit.bytes});
  return list;
}

}  // namespace

Record leaks_section(const LeakReport& report, const Recording& recording) {
  List findings;
  for (const Leak& leak : first_of(report.findings, most_findings))
    findings.emplace_back(leak_record(leak, recording));
  List ruled_out;
  for (const RuledOut& entry : first_of(report.ruled_out, most_ruled_out)) {
    ruled_out.emplace_back(Record{{"holder", entry.holder.empty() ? "(garbage)" : shortened(entry.holder)},
                                  {"reason", reason_text(entry, recording)},
                                  {"undecided", entry.reason == NotALeak::undecided},
                                  {"bytes", entry.bytes},
                                  {"series", series_list(entry.series)}});
  }
  return {
      {"verdict", std::string(name_of(report.verdict))}, {"doubt", report.doubt}, {"advice", report.advice},
      {"finding_count", report.findings.size()},         {"findings", findings},  {"ruled_out", ruled_out}};
}

Record audit_section(const Audit& audit) {
  List findings;
  for (const AuditFinding& finding : audit.findings) {
    findings.emplace_back(Record{{"kind", std::string(name_of(finding.kind))},
                                 {"is_fault", is_fault(finding.kind)},
                                 {"bytes", finding.bytes},
                                 {"pause_ns", finding.pause_ns},
                                 {"first", std::uint64_t{raw(finding.first)}},
                                 {"last", std::uint64_t{raw(finding.last)}},
                                 {"classes", culprit_list(finding.classes)},
                                 {"sites", culprit_list(finding.sites)},
                                 {"evidence", finding.evidence},
                                 {"advice", finding.advice},
                                 {"field", shortened(finding.field)},
                                 {"dead_id", raw(finding.dead_object)},
                                 {"dead_type", shortened(finding.dead_class)}});
  }
  return {{"findings", findings}, {"checked", audit.safety.checked}, {"violations", audit.safety.violations}};
}

}  // namespace heapreel
