#include <algorithm>
#include <map>

#include "analysis/query/stats_query.h"
#include "analysis/report/sections.h"
#include "analysis/stats/succession.h"

namespace heapreel {
namespace {

constexpr std::size_t most_stacks = 3000;
constexpr std::size_t most_curves = 100;
constexpr std::size_t most_curve_steps = 100;
constexpr std::size_t most_skipped_pauses = 20'000;

/// The `most` longest.
List skipped_list(std::vector<SkippedCollection> pauses, std::size_t most) {
  std::ranges::stable_sort(pauses, std::greater(), &SkippedCollection::pause_ns);
  List list;
  for (const SkippedCollection& pause : first_of(pauses, most))
    list.emplace_back(List{std::string(name_of(pause.kind)), pause.start_ns, pause.pause_ns});
  return list;
}

/// Null without an audit, and where the pause left eden alone: the audit does not look for garbage there.
Value live_bytes(const CollectionInfo& info, const Survey& survey, std::size_t index) {
  if (!survey.audit || !collects(info.kind)) return {};
  const std::uint64_t in_heap = (*survey.totals)[index].after.bytes;
  return in_heap - std::min(in_heap, survey.audit->collections[index].floating.bytes);
}

/// The first steps one by one, and later ones ever more sparsely.
List curve_list(const std::vector<SurvivalStep>& curve) {
  const Table table = survival_table(curve);
  List steps;
  for (std::size_t index = 0; index < curve.size(); ++index) {
    const std::size_t stride = index < most_curve_steps / 2 ? 1 : 1 + 2 * curve.size() / most_curve_steps;
    if (index % stride == 0 || index + 1 == curve.size())
      steps.emplace_back(record_at(table, index, {"age", "percent_of_objects", "percent_of_bytes"}));
  }
  return steps;
}

}  // namespace

std::vector<SpaceBytes> bytes_by_space(const Recording& recording) {
  std::vector<SpaceBytes> used(2 * recording.collections().size());
  for (std::size_t ordinal = 0; ordinal < used.size(); ++ordinal) {
    for (const Space& space : spaces_at(recording, State::at_ordinal(ordinal)))
      used[ordinal].at(raw(space.kind)) += space.used().bytes();
  }
  return used;
}

Record info_section(const Answer& info) { return bounded(info.table.summary); }

List collections_section(const Answer& collections, std::span<const GcIndex> listed,
                         const Recording& recording, const Survey& survey,
                         std::span<const SpaceBytes> spaces) {
  const auto spaces_in = [&](State state) {
    return List(spaces[state.ordinal()].begin(), spaces[state.ordinal()].end());
  };
  List rows;
  std::uint64_t allocated = 0;
  std::size_t counted = 0;
  for (const GcIndex collection : listed) {
    const std::size_t index = raw(collection);
    for (; counted <= index; ++counted)
      allocated += (*survey.totals)[counted].allocated.bytes + recording.collections()[counted].unread_bytes;
    Record row = record_at(collections.table, index,
                           {"index", "kind", "cause", "start_ns", "pause_ns", "requested_by_recorder",
                            "promoted", "before", "after"});
    const CollectionInfo& info = recording.collections()[index];
    row.insert(row.end(), {{"allocated_so_far", allocated},
                           {"live", live_bytes(info, survey, index)},
                           {"has_before", !info.lacks_before},
                           {"skipped", skipped_list(info.skipped, most_skipped_pauses / listed.size())},
                           {"spaces", List{spaces_in(before(collection)), spaces_in(after(collection))}}});
    rows.emplace_back(std::move(row));
  }
  return rows;
}

List survival_section(const Stats& stats) {
  // The classes that allocate most, and those of which most survives.
  std::vector<ClassStats> classes = stats.classes;
  std::ranges::stable_sort(std::span(classes).subspan(std::min(classes.size(), most_curves / 2)),
                           std::greater(), [](const ClassStats& type) { return type.survived.bytes; });
  ClassStats all{.name = "all classes", .amount = stats.total, .survival = stats.survival};
  for (const ClassStats& type : classes) all.survived += type.survived;
  classes.resize(std::min(classes.size(), most_curves));
  classes.insert(classes.begin(), all);

  const Table table = class_stats_table(classes);
  List curves;
  for (std::size_t index = 0; index < classes.size(); ++index) {
    Record curve = record_at(table, index, {"class", "objects", "bytes", "survived"});
    curve.push_back({"survival", curve_list(classes[index].survival)});
    curves.emplace_back(std::move(curve));
  }
  return curves;
}

List stacks_section(const Stacks& stacks, const Catalog& catalog, NameTable& names) {
  using Frames = std::vector<std::string>;
  std::map<Frames, std::uint64_t> merged;
  for (const StackGroup& group : stacks) {
    Frames frames = frame_names(group, catalog);
    // Callers merge by method, but the allocating frame keeps its line.
    if (group.site && frames.size() > 1) frames[frames.size() - 2] = site_name(catalog, *group.site);
    merged[std::move(frames)] += group.amount.bytes;
  }
  std::vector<std::pair<Frames, std::uint64_t>> ranked(merged.begin(), merged.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second; });
  for (; ranked.size() > most_stacks; ranked.pop_back())
    ranked[ranked.size() - 2] = {{"(smaller stacks)", "(any class)"},
                                 ranked[ranked.size() - 2].second + ranked.back().second};
  List list;
  for (const auto& [frames, bytes] : ranked) {
    List stack{bytes};
    for (const std::string& frame : frames)
      stack.emplace_back(&frame == &frames.back() ? names.type(frame) : names.frame(frame));
    list.emplace_back(std::move(stack));
  }
  return list;
}

}  // namespace heapreel
