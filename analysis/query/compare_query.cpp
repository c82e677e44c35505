#include "analysis/query/compare_query.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/classify/by_age.h"
#include "analysis/diff/diff.h"
#include "analysis/diff/footprint.h"
#include "analysis/diff/lasting_names.h"
#include "analysis/output/readable.h"
#include "analysis/query/light_trace.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

struct OldAndNew {
  Amount older;
  Amount newer;

  std::int64_t change_bytes() const { return change(older.bytes, newer.bytes); }
  /// Growth from nothing counts as from one byte.
  double change_percent() const {
    return 100 * static_cast<double>(change_bytes()) / std::max(1.0, static_cast<double>(older.bytes));
  }
};

struct ComparedGroup {
  Labels key;
  OldAndNew allocated;
  OldAndNew retained;
};

/// One of the two totals, with its limit.
struct Total {
  const char* name;
  OldAndNew amounts;
  std::optional<double> limit;

  bool is_over() const { return limit && amounts.change_percent() > *limit; }

  Member as_data() const {
    return {name, Record{{"old", amounts.older},
                         {"new", amounts.newer},
                         {"change_bytes", BytesChange{amounts.change_bytes()}},
                         {"change_percent", amounts.change_percent()},
                         {"max_percent", limit ? Value(*limit) : Value()},
                         {"over_limit", is_over()}}};
  }

  std::string as_text() const {
    return fmt::format(
        "  {:<10} {} to {}: {:+.1f}%{}", name, readable(ByteCount{amounts.older.bytes}),
        readable(ByteCount{amounts.newer.bytes}), amounts.change_percent(),
        limit ? fmt::format(", {} the limit of {}%", is_over() ? "OVER" : "within", *limit) : "");
  }
};

/// Why the trace's totals are not those of its whole run.
Caveats missing_parts(const Recording& recording) {
  Caveats caveats = coverage_caveats(recording);
  const std::string name = recording.path().string();
  if (const std::optional<Caveat> gap = gap_caveat(recording))
    caveats.push_back({gap->kind, fmt::format("{}: {}", name, gap->text)});
  const CollectionInfo& last = recording.collections().back();
  if (caveats.empty() && !last.requested_by_recorder && !last.at_exit) {
    caveats.push_back(
        {CaveatKind::incomplete, fmt::format("{} lacks what was allocated after its last collection", name)});
  }
  return caveats;
}

void refuse_unfit(Input& input, bool needs_whole_run) {
  const std::string name = input.path().string();
  if (input.is_dump()) {
    throw InputError(fmt::format(
        "{} is a heap dump, which does not say what was allocated: 'diff' compares two dumps", name));
  }
  refuse_if_light(input.recording(), "a comparison of runs");
  input.last_state();  // Refuses a trace without collections.
  const Caveats missing = missing_parts(input.recording());
  if (needs_whole_run && !missing.empty())
    throw InputError(fmt::format("a limit can only be checked on two whole runs, but {}", missing[0].text));
}

std::optional<Caveat> setup_caveat(const RunInfo& older, const RunInfo& newer) {
  const auto setup = [](const RunInfo& run) {
    return fmt::format("JDK {}, {}, {}-byte references", run.runtime_major, run.collector,
                       run.reference_bytes);
  };
  if (setup(older) == setup(newer)) return std::nullopt;
  return Caveat{CaveatKind::estimate,
                fmt::format("the runs had different JVMs, which changes the figures too: "
                            "{}; and {}",
                            setup(older), setup(newer))};
}

/// A change counts by its share of the old total, so that retained bytes are not lost among allocated ones.
std::vector<ComparedGroup> ranked_groups(const Footprint& older, const Footprint& newer) {
  std::map<Labels, ComparedGroup> by_key;
  for (const auto& [key, amount] : older.allocated) by_key[key].allocated.older = amount;
  for (const auto& [key, amount] : newer.allocated) by_key[key].allocated.newer = amount;
  for (const auto& [key, amount] : older.retained) by_key[key].retained.older = amount;
  for (const auto& [key, amount] : newer.retained) by_key[key].retained.newer = amount;
  std::vector<ComparedGroup> groups;
  groups.reserve(by_key.size());
  for (const auto& [key, group] : by_key) groups.push_back({key, group.allocated, group.retained});

  const auto share = [](const OldAndNew& amounts, Amount total) {
    return std::abs(static_cast<double>(amounts.change_bytes())) / static_cast<double>(total.bytes + 1);
  };
  const Amount allocated = total_of(older.allocated), retained = total_of(older.retained);
  std::ranges::stable_sort(groups, std::greater(), [&](const ComparedGroup& group) {
    return std::pair(std::max(share(group.allocated, allocated), share(group.retained, retained)),
                     group.allocated.newer.bytes);
  });
  return groups;
}

}  // namespace

Answer ask(Input& input, const CompareQuery& query) {
  const bool has_limit = query.max_allocated_percent || query.max_retained_percent;
  refuse_unfit(input, has_limit);
  refuse_unfit(query.newer, has_limit);
  const auto measure = [&](Input& run) {
    const Chain chain = with_lasting_labels(ignoring_observations(query.by, run.recording().collections()));
    Replay replay(run.recording());
    return footprint_of(replay, chain, run.progress("replaying"));
  };
  const Footprint older = measure(input), newer = measure(query.newer);
  const Total allocated{
      "allocated", {total_of(older.allocated), total_of(newer.allocated)}, query.max_allocated_percent};
  const Total retained{
      "retained", {total_of(older.retained), total_of(newer.retained)}, query.max_retained_percent};

  constexpr auto bytes_only = TableColumn::InText::bytes_only;
  Answer answer{
      .table = {.summary = {allocated.as_data(), retained.as_data()},
                .rows_key = "groups",
                .columns = {labels_column("key", names_of(query.by)),
                            {"allocated_change_bytes"},
                            amount_column("allocated_old", TableColumn::InText::hidden),
                            amount_column("allocated_new", bytes_only),
                            {"retained_change_bytes"},
                            amount_column("retained_old", TableColumn::InText::hidden),
                            amount_column("retained_new", bytes_only)},
                .lead = {fmt::format("{} to {}", input.path().string(), query.newer.path().string()),
                         allocated.as_text(), retained.as_text()}},
      .found_problem = allocated.is_over() || retained.is_over()};
  set_rows(answer.table, ranked_groups(older, newer), [](const ComparedGroup& group) {
    return Row{list_of(group.key),    BytesChange{group.allocated.change_bytes()}, group.allocated.older,
               group.allocated.newer, BytesChange{group.retained.change_bytes()},  group.retained.older,
               group.retained.newer};
  });

  bool estimated = false;
  for (const Input* run : {&input, &query.newer}) {
    for (const Caveat& caveat : missing_parts(run->recording())) answer.add(caveat);
    const auto sampling = is_estimated(query.by) ? sampling_caveat(run->recording()) : std::nullopt;
    if (!sampling || std::ranges::count(answer.caveats, *sampling) != 0) continue;
    estimated |= sampling->kind == CaveatKind::estimate;
    answer.add(sampling);
  }
  answer.table.summary.push_back({"estimated", estimated});
  answer.add(setup_caveat(input.recording().run(), query.newer.recording().run()));
  return answer;
}

}  // namespace heapreel
