#include "analysis/query/audit_query.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/audit/findings.h"
#include "analysis/output/readable.h"
#include "analysis/query/audit_tables.h"
#include "analysis/query/light_trace.h"
#include "analysis/stats/survival.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

/// What the shown collections add up to.
CollectionAudit total_of(std::span<const CollectionAudit> collections) {
  CollectionAudit total;
  for (const CollectionAudit& collection : collections) {
    total += collection;
    total.allocated += collection.allocated;
    total.unidentified += collection.unidentified;
    for (std::size_t keeper = 0; keeper < keeper_count; ++keeper)
      total.kept_by[keeper] += collection.kept_by[keeper];
    if (collection.floating.bytes >= total.floating.bytes) total.floating = collection.floating;
  }
  return total;
}

class AuditAnswer {
 public:
  AuditAnswer(const Audit& audit, const Recording& recording, std::optional<GcIndex> chosen,
              bool includes_startup)
      : audit_(audit),
        recording_(recording),
        chosen_(chosen),
        includes_startup_(includes_startup || (chosen && *chosen < audit.end_of_startup)),
        shown_(chosen ? std::span(&audit.collections[raw(*chosen)], 1) : std::span(audit.collections)),
        total_(total_of(shown_)),
        wait_(chosen ? shown_[0].wait : audit.wait) {
    std::ranges::copy_if(includes_startup_ ? audit.findings_with_startup : audit.findings,
                         std::back_inserter(findings_), [&](const AuditFinding& finding) {
                           return !chosen || (finding.first <= *chosen && *chosen <= finding.last);
                         });
    std::ranges::copy_if(
        audit.safety.examples, std::back_inserter(violations_),
        [&](const Violation& violation) { return !chosen || violation.collection == *chosen; });
  }

  const CollectionAudit& total() const { return total_; }
  bool has_fault() const {
    return std::ranges::any_of(findings_, [](const AuditFinding& finding) { return is_fault(finding.kind); });
  }

  Table list(const std::string& name) const {
    if (name == "findings") return findings_table(findings_, recording_);
    if (name == "collections") return collections_table(shown_, recording_);
    Table table = groups_table(shown_, *recording_.catalog(), name != "ages", name != "classes");
    table.rows_key = name;
    return table;
  }

  Table as_data(const std::string& rows) const {
    Table table = list(rows);
    Record kept_by;
    for (std::uint8_t keeper = 0; keeper < keeper_count; ++keeper)
      kept_by.push_back({std::string(name_of(Keeper{keeper})), total_.kept_by[keeper]});
    table.summary = {{"allocated", total_.allocated},
                     {"freed", total_.freed},
                     {"copied", total_.copied},
                     {"promoted", total_.promoted},
                     {"unidentified", total_.unidentified},
                     {"kept_by", kept_by},
                     {"most_floating", total_.floating},
                     {"wait", wait_record(wait_)},
                     {"safety", safety_record()},
                     {"startup", Record{{"collections", Count{raw(audit_.end_of_startup)}},
                                        {"end_ns", startup_ns()},
                                        {"included", includes_startup_}}}};
    if (chosen_) table.summary.push_back({"dead_holders", dead_holders()});
    for (const char* other : {"findings", "collections", chosen_ ? "groups" : "classes", "ages"}) {
      if (other != rows) table.summary.push_back({other, records_of(list(other))});
    }
    return table;
  }

  Table as_text(const std::string& rows) const {
    Table table = rows == "findings" ? Table() : list(rows);
    table.lead = overview();
    for (const AuditFinding& finding : findings_) describe_finding(finding, table.lead);
    if (findings_.empty()) table.lead.insert(table.lead.end(), {"", "No findings."});
    if (!includes_startup_ && audit_.end_of_startup != GcIndex{}) table.lead.push_back(startup_line());
    return table;
  }

 private:
  Nanoseconds startup_ns() const {
    return Nanoseconds{interval_start_ns(recording_.collections(), audit_.end_of_startup)};
  }

  std::string startup_line() const {
    std::string more;
    for (const AuditFinding& finding : audit_.findings_with_startup) {
      if (std::ranges::count(audit_.findings, finding.kind, &AuditFinding::kind) == 0)
        more.append(more.empty() ? ", and finds " : ", ").append(name_of(finding.kind));
    }
    return fmt::format(
        "Start-up is left out of the findings: the first {}, with {}. --include-startup adds it{}.",
        readable(startup_ns()), counted(raw(audit_.end_of_startup), "collection"), more);
  }

  Record safety_record() const {
    List examples;
    for (const Violation& one : violations_) {
      examples.emplace_back(Record{{"kind", std::string(name_of(one.kind))},
                                   {"collection", recording_.number_of(one.collection)},
                                   {"holder", id_value(one.holder)},
                                   {"slot", one.slot},
                                   {"target", id_value(one.target)},
                                   {"target_class", unless_empty(one.target_class)}});
    }
    const Safety& safety = audit_.safety;
    return {{"checked", Count{safety.checked}},
            {"unproven", Count{safety.unproven}},
            {"violations", Count{safety.violations}},
            {"examples", examples}};
  }

  List dead_holders() const {
    List holders;
    for (const DeadHolder& holder : shown_[0].dead_holders) {
      holders.emplace_back(Record{{"field", holder.field},
                                  {"object", raw(holder.object)},
                                  {"class", (*recording_.catalog())[holder.type].name},
                                  {"kept", holder.kept},
                                  {"promoted", holder.promoted}});
    }
    return holders;
  }

  std::string title() const {
    if (!chosen_) {
      const auto observations =
          std::ranges::count_if(recording_.collections(), &CollectionInfo::is_observation);
      return fmt::format("{} by {}", counted(shown_.size() - observations, "collection"),
                         recording_.run().collector);
    }
    const CollectionInfo& info = recording_.collections()[raw(*chosen_)];
    return fmt::format("collection {}: {}, for {}, took {}", recording_.number_of(*chosen_),
                       name_of(info.kind), info.cause, readable(Nanoseconds{info.pause_ns}));
  }

  std::vector<std::string> overview() const {
    const auto kept = [&](Keeper keeper) { return readable(ByteCount{total_.kept_by[raw(keeper)].bytes}); };
    std::vector<std::string> lines{
        title(), "  freed     " + readable(total_.freed), "  copied    " + readable(total_.copied),
        "  promoted  " + readable(total_.promoted),
        fmt::format(
            "  kept by   roots {}, live old objects {}, references {}, dead old objects {}, unknown {}",
            kept(Keeper::root), kept(Keeper::live_old), kept(Keeper::reference), kept(Keeper::dead_old),
            kept(Keeper::unknown))};
    for (std::size_t index = 0; chosen_ && index < std::min<std::size_t>(3, shown_[0].dead_holders.size());
         ++index) {
      const DeadHolder& holder = shown_[0].dead_holders[index];
      lines.push_back(fmt::format("            {} through {}, most by dead object {}",
                                  readable(ByteCount{holder.kept.bytes}), holder.field, raw(holder.object)));
    }
    lines.push_back(fmt::format("  floating  {}{} of garbage left in the heap", chosen_ ? "" : "up to ",
                                readable(ByteCount{total_.floating.bytes})));
    if (wait_.reclaimed.objects != 0) {
      lines.push_back(
          fmt::format("            {} was reclaimed after a mean wait of {} ({:.1f} collections), at most {}",
                      readable(ByteCount{wait_.reclaimed.bytes}), readable(Nanoseconds{wait_.mean_ns()}),
                      wait_.mean_collections(), readable(Nanoseconds{wait_.longest_ns})));
    }
    const Safety& safety = audit_.safety;
    lines.push_back(fmt::format("  safety    {} among the trace's {}",
                                counted(safety.violations, "violation"),
                                counted(safety.checked, "checked reference")));
    if (safety.unproven != 0) {
      lines.push_back(fmt::format("            {} of unidentified objects could not be checked",
                                  counted(safety.unproven, "reference")));
    }
    for (Violation violation : violations_) {
      violation.collection = static_cast<GcIndex>(recording_.number_of(violation.collection));
      lines.push_back("            " + describe(violation));
    }
    return lines;
  }

  void describe_finding(const AuditFinding& finding, std::vector<std::string>& lines) const {
    lines.insert(lines.end(),
                 {"",
                  fmt::format("{}: {}, about {} of pauses, in collections {} to {}", name_of(finding.kind),
                              readable(ByteCount{finding.bytes}), readable(Nanoseconds{finding.pause_ns}),
                              recording_.number_of(finding.first), recording_.number_of(finding.last)),
                  "  " + finding.evidence});
    for (const Culprit& type : finding.classes)
      lines.push_back(fmt::format("  {:>11}  {}", readable(ByteCount{type.bytes}), type.name));
    for (const Culprit& site : finding.sites)
      lines.push_back(fmt::format("  {:>11}  from {}", "~" + readable(ByteCount{site.bytes}), site.name));
    lines.push_back("  Advice: " + finding.advice);
  }

  const Audit& audit_;
  const Recording& recording_;
  std::optional<GcIndex> chosen_;
  bool includes_startup_;
  std::span<const CollectionAudit> shown_;
  CollectionAudit total_;
  const Wait& wait_;
  std::vector<AuditFinding> findings_;
  std::vector<Violation> violations_;
};

}  // namespace

const std::vector<std::string>& audit_list_names() {
  static const std::vector<std::string> names{"findings", "collections", "classes", "ages", "groups"};
  return names;
}

Answer ask(Input& input, const AuditQuery& query) {
  const Recording& recording = input.recording();
  refuse_if_light(recording, "an audit");
  const GcIndex last = input.last_state().collection;
  if (query.collection > last)
    throw UsageError(fmt::format("{} has no such collection", recording.path().string()));
  const auto audit = input.kept("", [&] { return audit_trace(input.replay(), input.progress("auditing")); });
  const AuditAnswer found(*audit, recording, query.collection, query.includes_startup);
  const auto rows_or = [&](AuditList fallback) {
    return audit_list_names()[raw(query.rows.value_or(fallback))];
  };

  Answer answer{.table = found.as_data(rows_or(AuditList::findings)),
                .caveats = input.caveats(),
                .found_problem = found.has_fault()};
  answer.set_text({found.as_text(rows_or(query.collection ? AuditList::groups : AuditList::collections))});
  answer.add(gap_caveat(recording));
  answer.add(unidentified_caveat(found.total().unidentified, "their earlier selves count as freed"));
  return answer;
}

}  // namespace heapreel
