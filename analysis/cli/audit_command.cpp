// The command that audits the collector.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analysis/audit/audit.h"
#include "analysis/audit/findings.h"
#include "analysis/cli/commands.h"
#include "analysis/cli/context.h"
#include "analysis/cli/parameters.h"
#include "analysis/output/readable.h"

namespace heapreel {
namespace {

constexpr auto bytes_only = TableColumn::InText::bytes_only;
constexpr auto hidden = TableColumn::InText::hidden;

Value index_value(GcIndex collection) { return std::uint64_t{raw(collection)}; }
Value id_value(ObjectId id) { return id == ObjectId::none ? Value() : Value(raw(id)); }

List names_of(const std::vector<Culprit>& culprits) {
  List names;
  for (const Culprit& culprit : culprits) names.emplace_back(culprit.name);
  return names;
}

List shares_of(const std::vector<Culprit>& culprits) {
  List shares;
  for (const Culprit& culprit : culprits) shares.emplace_back(ByteCount{culprit.bytes});
  return shares;
}

Table findings_table(const std::vector<AuditFinding>& findings) {
  Table table{.rows_key = "findings",
              .columns = {{"kind"},
                          {"bytes"},
                          {"pause_ns"},
                          {"first"},
                          {"last"},
                          {"classes"},
                          {"class_bytes"},
                          {"sites"},
                          {"site_bytes"},
                          {"field"},
                          {"dead_object"},
                          {"dead_class"},
                          {"evidence"},
                          {"advice"}}};
  std::vector<Row> rows;
  rows.reserve(findings.size());
  for (const AuditFinding& finding : findings) {
    rows.push_back({std::string(name_of(finding.kind)), ByteCount{finding.bytes},
                    Nanoseconds{finding.pause_ns}, index_value(finding.first), index_value(finding.last),
                    names_of(finding.classes), shares_of(finding.classes), names_of(finding.sites),
                    shares_of(finding.sites), unless_empty(finding.field), id_value(finding.dead_object),
                    unless_empty(finding.dead_class), finding.evidence, finding.advice});
  }
  table.set_rows(std::move(rows));
  return table;
}

Record wait_record(const Wait& wait) {
  return {{"reclaimed", wait.reclaimed},
          {"mean_collections", wait.mean_collections()},
          {"mean_ns", Nanoseconds{wait.mean_ns()}},
          {"longest_collections", Count{wait.longest_collections}},
          {"longest_ns", Nanoseconds{wait.longest_ns}}};
}

Table collections_table(std::span<const CollectionAudit> collections, const Recording& recording) {
  Table table{.rows_key = "collections",
              .columns = {{"index"},
                          {"kind"},
                          hidden_column("cause"),
                          {"pause_ns"},
                          hidden_column("requested_by_recorder"),
                          amount_column("allocated", hidden),
                          amount_column("freed", bytes_only),
                          amount_column("copied", bytes_only),
                          amount_column("promoted", bytes_only),
                          amount_column("unidentified", hidden)},
              .row_count = collections.size()};
  for (std::uint8_t keeper = 0; keeper < keeper_count; ++keeper) {
    const std::string key = fmt::format("by_{}", name_of(Keeper{keeper}));
    table.columns.push_back(amount_column(key, Keeper{keeper} == Keeper::unknown ? hidden : bytes_only));
  }
  table.columns.insert(table.columns.end(), {amount_column("floating", bytes_only), hidden_column("wait")});
  table.row = [collections, &recording](std::size_t index) {
    const CollectionAudit& audit = collections[index];
    const CollectionInfo& info = recording.collections()[raw(audit.index)];
    Row row{index_value(audit.index),
            std::string(name_of(info.kind)),
            info.cause,
            Nanoseconds{info.pause_ns},
            info.requested_by_recorder,
            audit.allocated,
            audit.freed,
            audit.copied,
            audit.promoted,
            audit.unidentified};
    row.insert(row.end(), audit.kept_by.begin(), audit.kept_by.end());
    row.insert(row.end(), {audit.floating, wait_record(audit.wait)});
    return row;
  };
  return table;
}

/// Sums the groups by class, by age, or by both.
Table groups_table(std::span<const CollectionAudit> collections, const Catalog& catalog, bool by_class,
                   bool by_age) {
  using Key = std::pair<std::string_view, std::uint32_t>;
  std::map<Key, Outcomes> sums;
  for (const CollectionAudit& collection : collections) {
    for (const OutcomeGroup& group : collection.groups)
      sums[{by_class ? std::string_view(catalog[group.type].name) : "", by_age ? group.age : 0}] += group;
  }
  std::vector<std::pair<Key, Outcomes>> sorted(sums.begin(), sums.end());
  if (by_class) {
    std::ranges::stable_sort(sorted, std::greater(), [](const auto& entry) {
      return std::pair(entry.second.copied.bytes, entry.second.freed.bytes);
    });
  }
  Table table{.rows_key = "groups",
              .columns = {amount_column("freed"), amount_column("copied"), amount_column("promoted")}};
  if (by_age) table.columns.insert(table.columns.begin(), {"age"});
  if (by_class) table.columns.push_back({"class"});
  std::vector<Row> rows;
  for (const auto& [key, outcomes] : sorted) {
    Row& row = rows.emplace_back();
    if (by_age) row.push_back(key.second == unknown_age ? Value() : Value(std::uint64_t{key.second}));
    row.insert(row.end(), {outcomes.freed, outcomes.copied, outcomes.promoted});
    if (by_class) row.emplace_back(std::string(key.first));
  }
  table.set_rows(std::move(rows));
  return table;
}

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
  AuditAnswer(const Audit& audit, const Recording& recording, std::optional<GcIndex> chosen)
      : audit_(audit),
        recording_(recording),
        chosen_(chosen),
        shown_(chosen ? std::span(&audit.collections[raw(*chosen)], 1) : std::span(audit.collections)),
        total_(total_of(shown_)),
        wait_(chosen ? shown_[0].wait : audit.wait) {
    std::ranges::copy_if(audit.findings, std::back_inserter(findings_), [&](const AuditFinding& finding) {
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
    if (name == "findings") return findings_table(findings_);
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
                     {"safety", safety_record()}};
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
    return table;
  }

 private:
  Record safety_record() const {
    List examples;
    for (const Violation& one : violations_) {
      examples.emplace_back(Record{{"kind", std::string(name_of(one.kind))},
                                   {"collection", index_value(one.collection)},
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
    if (!chosen_)
      return fmt::format("{} by {}", counted(shown_.size(), "collection"), recording_.run().collector);
    const CollectionInfo& info = recording_.collections()[raw(*chosen_)];
    return fmt::format("collection {}: {}, for {}, took {}", raw(*chosen_), name_of(info.kind), info.cause,
                       readable(Nanoseconds{info.pause_ns}));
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
    for (const Violation& violation : violations_) lines.push_back("            " + describe(violation));
    return lines;
  }

  static void describe_finding(const AuditFinding& finding, std::vector<std::string>& lines) {
    lines.insert(lines.end(),
                 {"",
                  fmt::format("{}: {}, about {} of pauses, in collections {} to {}", name_of(finding.kind),
                              readable(ByteCount{finding.bytes}), readable(Nanoseconds{finding.pause_ns}),
                              raw(finding.first), raw(finding.last)),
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
  std::span<const CollectionAudit> shown_;
  CollectionAudit total_;
  const Wait& wait_;
  std::vector<AuditFinding> findings_;
  std::vector<Violation> violations_;
};

int run_audit(Context& context) {
  const Arguments& arguments = context.arguments();
  const Recording& recording = context.input().recording();
  context.state();  // Refuses a trace without collections.
  std::optional<GcIndex> chosen;
  if (arguments.has("--gc"))
    chosen = collection_named(arguments.text("--gc"), recording.collections().size());
  const bool is_text = context.rendering().format == Format::text;
  std::string rows = arguments.choice("--show", {"findings", "collections", "classes", "ages", "groups"});
  if (!arguments.has("--show") && is_text) rows = chosen ? "groups" : "collections";

  const Audit audit = audit_trace(context.input().replay(), context.progress("auditing"));
  const AuditAnswer answer(audit, recording, chosen);
  context.print(is_text ? answer.as_text(rows) : answer.as_data(rows));
  context.warn(gap_caveat(recording));
  context.warn(unidentified_caveat(answer.total().unidentified, "their earlier selves count as freed"));
  return arguments.has("--check") && answer.has_fault() ? exit_check_failed : exit_done;
}

}  // namespace

Command audit_command() {
  return {.name = "audit",
          .summary = "What the collector kept, promoted and freed, why, and what it cost",
          .parameters = {{"--gc", "N", "Go into one collection; a negative N counts from the end"},
                         {"--show", "findings|collections|classes|ages|groups",
                          "What the rows are; 'groups' is by class and age"},
                         flag("--check",
                              "Exit with 1 if a collection was unsafe, or on a finding of wasted work")},
          .examples = {"heapreel audit run.reel", "heapreel audit run.reel --gc 12",
                       "heapreel audit run.reel --show collections --format csv"},
          .run = run_audit};
}

}  // namespace heapreel
