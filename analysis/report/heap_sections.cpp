#include <algorithm>
#include <cstdlib>
#include <set>
#include <tuple>

#include "analysis/report/sections.h"

namespace heapreel {
namespace {

constexpr std::size_t most_dead_classes = 40;
constexpr std::size_t most_groups_in_a_file = 400;
constexpr std::size_t most_groups_served = 20'000;
/// Shared among all pairs of examined collections.
constexpr std::size_t most_diff_rows = 24'000;
constexpr const char* smaller_ones = "(all smaller ones)";

/// Rounds to the nearest hundredth, but never down to 0.
std::uint64_t hundredths(std::uint64_t part, std::uint64_t whole) {
  return part == 0 ? 0 : std::max<std::uint64_t>(1, (100 * part + whole / 2) / whole);
}

List map_list(const ExaminedState& state, const Catalog& catalog, NameTable& names) {
  List cells;
  std::uint64_t previous = 0;
  for (const MapCell& cell : state.map) {
    cells.emplace_back(List{cell.number - std::exchange(previous, cell.number), std::uint64_t{raw(cell.kind)},
                            hundredths(cell.reachable_bytes, state.cell_bytes),
                            hundredths(cell.other_bytes, state.cell_bytes),
                            names(cell.commonest == ClassId::none ? "" : catalog[cell.commonest].name)});
  }
  return cells;
}

Record dead_record(const std::vector<Group>& groups, NameTable& names) {
  Amount total;
  for (const Group& group : groups) total += group.amount;
  List classes;
  for (const Group& group : first_of(groups, most_dead_classes))
    classes.emplace_back(List{names.type(group.key[0]), group.amount.objects, group.amount.bytes});
  return {{"total", total}, {"classes", classes}};
}

/// The groups with the largest peak size. Objects that appeared after the first examined collection count
/// fourfold, so that a small leak ranks above a somewhat larger group that never changes.
std::set<std::string> notable_names(std::span<const Examination> examined, CohortCensus Examination::*groups,
                                    std::size_t most_groups) {
  std::map<std::string, std::uint64_t> weights;
  for (const Examination& examination : examined) {
    for (const auto& [name, cohorts] : (examination.*groups).groups) {
      std::uint64_t weight = 0;
      for (const auto& [first, amount] : cohorts.by_first)
        weight += amount.bytes * (first == examined.front().collection ? 1 : 4);
      weights[name] = std::max(weights[name], weight);
    }
  }
  std::vector<std::pair<std::string, std::uint64_t>> ranked(weights.begin(), weights.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second; });
  std::set<std::string> names;
  for (const auto& entry : first_of(ranked, most_groups)) names.insert(entry.first);
  return names;
}

const Cohorts& cohorts_in(const CohortCensus& census, const std::string& name) {
  static const Cohorts none;
  const auto found = census.groups.find(name);
  return found == census.groups.end() ? none : found->second;
}

/// One census for each examined collection, with the groups that are not notable merged into one.
std::vector<CohortCensus> notable_groups(std::span<const Examination> examined,
                                         CohortCensus Examination::*groups, std::size_t most_groups) {
  const std::set<std::string> notable = notable_names(examined, groups, most_groups);
  std::vector<CohortCensus> censuses;
  for (const Examination& examination : examined) {
    CohortCensus& census = censuses.emplace_back(CohortCensus{examination.collection});
    for (const auto& [name, cohorts] : (examination.*groups).groups) {
      Cohorts& sum = census.groups[notable.contains(name) ? name : smaller_ones];
      sum.reachable += cohorts.reachable;
      for (const auto& [first, amount] : cohorts.by_first) sum.by_first[first] += amount;
    }
  }
  return censuses;
}

std::set<std::string> names_in(std::span<const CohortCensus> censuses) {
  std::set<std::string> names;
  for (const CohortCensus& census : censuses) {
    for (const auto& entry : census.groups) names.insert(entry.first);
  }
  return names;
}

struct DiffRow {
  const std::string* name = nullptr;
  Fates fates;
  std::int64_t change_bytes = 0;
  std::int64_t reachable_change_bytes = 0;

  auto prominence() const {
    return std::tuple(std::max(std::abs(change_bytes), std::abs(reachable_change_bytes)), fates.born.bytes,
                      fates.survived.bytes);
  }
};

/// The totals, and the `most_rows` groups that changed most.
Record diff_record(const CohortCensus& earlier, const CohortCensus& later,
                   const std::set<std::string>& groups, std::size_t most_rows, NameTable& names) {
  std::vector<DiffRow> rows;
  Fates total;
  for (const std::string& name : groups) {
    const Cohorts& from = cohorts_in(earlier, name);
    const Cohorts& to = cohorts_in(later, name);
    if (from.by_first.empty() && to.by_first.empty()) continue;
    const Fates fates = fates_of(from, earlier.collection, to);
    rows.push_back({&name, fates, change(from.up_to().bytes, to.up_to().bytes),
                    change(from.reachable.bytes, to.reachable.bytes)});
    total = {total.born + fates.born, total.died + fates.died, total.survived + fates.survived};
  }
  std::ranges::stable_sort(rows, std::greater(), &DiffRow::prominence);
  List list;
  for (const DiffRow& row : first_of(rows, most_rows)) {
    const auto& [born, died, survived, temporary] = row.fates;
    list.emplace_back(List{names(*row.name), born.objects, born.bytes, died.objects, died.bytes,
                           survived.objects, survived.bytes, BytesChange{row.change_bytes},
                           BytesChange{row.reachable_change_bytes}});
  }
  return {{"born", total.born},
          {"died", total.died},
          {"survived", total.survived},
          {"left_out", rows.size() - list.size()},
          {"groups", list}};
}

}  // namespace

Record picture_section(const ExaminedState& state, const Catalog& catalog, NameTable& names) {
  List tree;
  for (const RetainedNode& node : state.tree)
    tree.emplace_back(List{std::uint64_t{node.parent}, names.type(node.type), names(node.field), node.objects,
                           node.retained_bytes});
  return {{"cell_bytes", state.cell_bytes},
          {"map", map_list(state, catalog, names)},
          {"tree", tree},
          {"weakly_held", dead_record(state.weakly_held, names)},
          {"garbage", dead_record(state.garbage, names)}};
}

List examined_section(std::span<const Examination> examined, const Recording& recording, NameTable& names) {
  const Catalog& catalog = *recording.catalog();
  List list;
  for (const Examination& each : examined) {
    list.emplace_back(
        Record{{"index", recording.number_of(each.collection)},
               {"before", each.before ? Value(picture_section(*each.before, catalog, names)) : Value()},
               {"after", picture_section(each.after, catalog, names)}});
  }
  return list;
}

Record groups_section(std::span<const Examination> examined, CohortCensus Examination::*groups,
                      bool is_served, NameTable& names) {
  const std::vector<CohortCensus> censuses =
      notable_groups(examined, groups, is_served ? most_groups_served : most_groups_in_a_file);
  const std::set<std::string> notable = names_in(censuses);
  List growth;
  for (const std::string& name : notable) {
    List states;
    for (const CohortCensus& census : censuses) {
      const Amount reachable = cohorts_in(census, name).reachable;
      states.emplace_back(List{reachable.objects, reachable.bytes});
    }
    growth.emplace_back(Record{{"name", shortened(name)}, {"states", states}});
  }
  const std::size_t pairs = censuses.size() * (censuses.size() + 1) / 2;
  List diffs;
  for (std::size_t later = 0; later < censuses.size() && !is_served; ++later) {
    List to_later;
    for (std::size_t earlier = 0; earlier <= later; ++earlier)
      to_later.emplace_back(
          diff_record(censuses[earlier], censuses[later], notable, most_diff_rows / pairs, names));
    diffs.emplace_back(std::move(to_later));
  }
  return {{"growth", growth}, {"diffs", diffs}};
}

Record links_section(Value state, const std::vector<LinkTable>& tables, std::size_t most_groups,
                     NameTable& names) {
  List records;
  for (const LinkTable& table : tables) {
    List groups;
    for (const Group& group : first_of(table.groups, most_groups)) {
      List row{group.amount.objects, group.amount.bytes};
      for (const std::string& label : group.key) row.emplace_back(names(label));
      groups.emplace_back(std::move(row));
    }
    records.emplace_back(Record{
        {"by", list_of(table.by)}, {"left_out", table.groups.size() - groups.size()}, {"groups", groups}});
  }
  return {{"state", std::move(state)}, {"tables", records}};
}

}  // namespace heapreel
