#include "analysis/query/audit_tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace heapreel {
namespace {

constexpr auto bytes_only = TableColumn::InText::bytes_only;
constexpr auto hidden = TableColumn::InText::hidden;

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

}  // namespace

Table findings_table(const std::vector<AuditFinding>& findings, const Recording& recording) {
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
                          {"advice"},
                          {"is_fault"}}};
  std::vector<Row> rows;
  rows.reserve(findings.size());
  for (const AuditFinding& finding : findings) {
    rows.push_back({std::string(name_of(finding.kind)), ByteCount{finding.bytes},
                    Nanoseconds{finding.pause_ns}, recording.number_of(finding.first),
                    recording.number_of(finding.last), names_of(finding.classes), shares_of(finding.classes),
                    names_of(finding.sites), shares_of(finding.sites), unless_empty(finding.field),
                    id_value(finding.dead_object), unless_empty(finding.dead_class), finding.evidence,
                    finding.advice, is_fault(finding.kind)});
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
                          amount_column("unidentified", hidden)}};
  for (std::uint8_t keeper = 0; keeper < keeper_count; ++keeper) {
    const std::string key = fmt::format("by_{}", name_of(Keeper{keeper}));
    table.columns.push_back(amount_column(key, Keeper{keeper} == Keeper::unknown ? hidden : bytes_only));
  }
  table.columns.insert(table.columns.end(), {amount_column("floating", bytes_only), hidden_column("wait")});
  std::vector<Row> rows;
  for (const CollectionAudit& audit : collections) {
    const CollectionInfo& info = recording.collections()[raw(audit.index)];
    Row row{recording.number_of(audit.index),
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
    rows.push_back(std::move(row));
  }
  table.set_rows(std::move(rows));
  return table;
}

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

}  // namespace heapreel
