#include "analysis/report/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <numeric>

#include "analysis/output/formats.h"
#include "analysis/output/readable.h"
#include "analysis/query/audit_query.h"
#include "analysis/query/trace_query.h"
#include "analysis/report/sections.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

constexpr std::size_t most_listed = 4000;
constexpr std::size_t most_examined = 24;

struct StackObserver : Observer {
  explicit StackObserver(const Catalog& catalog) : stacks(catalog) {}

  void observe(Replay& replay) override {
    if (replay.state().side == Side::before && !replay.recording().run().light) stacks.add(replay);
  }

  AllocationStacks stacks;
};

std::vector<std::uint64_t> used_bytes(std::span<const SpaceBytes> spaces) {
  std::vector<std::uint64_t> used;
  for (const SpaceBytes& each : spaces) used.push_back(std::reduce(each.begin(), each.end()));
  return used;
}

/// The most bytes in use after any collection. `used` is by the state's ordinal.
std::uint64_t most_left(std::span<const std::uint64_t> used) {
  std::uint64_t most = 0;
  for (std::size_t ordinal = 1; ordinal < used.size(); ordinal += 2) most = std::max(most, used[ordinal]);
  return most;
}

Caveat left_out_caveat(std::span<const Examination> examined, const Recording& recording,
                       ObjectIndex objects) {
  const auto both_sides =
      std::ranges::count_if(examined, [](const auto& each) { return each.before.has_value(); });
  return {CaveatKind::left_out,
          fmt::format(
              "the heap is large ({} at the end), so growth, maps, retained sizes and diffs cover {} of the "
              "trace's {}, and {} of those on both sides; --gc N adds any other",
              counted(objects, "object"), examined.size(),
              counted(recording.collections().size(), "collection"), both_sides)};
}

/// A page is passed around, so it names the trace without its folder.
Record naming_section(const Recording& recording, Caveats caveats) {
  const std::filesystem::path& path = recording.path();
  const std::string name = (path.has_filename() ? path : path.parent_path()).filename().string();
  for (Caveat& caveat : caveats) boost::replace_all(caveat.text, path.string(), name);
  return {{"name", name}, {"caveats", records_of(caveats)}};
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

/// Adds as many of the examined collections as fit.
Record with_examined(const Record& common, const NameTable& common_names, std::vector<Examination> examined,
                     const Recording& recording, const ReportOptions& options) {
  while (true) {
    NameTable names = common_names;
    Record data = common;
    data.push_back({"examined", examined_section(examined, recording, names)});
    data.push_back({"classes", groups_section(examined, &Examination::classes, names)});
    data.push_back({"holders", groups_section(examined, &Examination::holders, names)});
    data.insert(data.end(), {{"names", names.names()}, {"platform", names.platform()}});
    if (to_json(data).size() <= options.most_bytes || !drop_every_other(examined, options.collections))
      return data;
  }
}

}  // namespace

Report make_report(Input& input, const ReportOptions& options) {
  const Recording& recording = input.recording();
  if (recording.collections().empty()) {
    throw InputError(
        fmt::format("{} has no collection, so there is no heap to report on", recording.path().string()));
  }
  const Catalog& catalog = input.catalog();
  const auto structures = input.structures(options.descriptions);
  const std::vector<SpaceBytes> spaces = bytes_by_space(recording);
  const std::vector<std::uint64_t> used = used_bytes(spaces);
  ExaminationPlan plan(recording.collections(), used, options.collections, most_examined,
                       options.objects_to_examine);
  Examiner examiner(recording, *structures, plan);
  StackObserver allocated(catalog);
  const bool is_huge = most_left(used) > options.largest_heap_for_one_replay;
  const Survey found = survey(
      input,
      {options.descriptions, !options.quick && !recording.run().light, {&allocated, &examiner}, is_huge});

  const auto last = input.load({}, Identity::needed);
  std::vector<Examination> examined = examiner.finish_with(*last);
  const Stacks live = live_stacks(
      last->snapshot(), [&reach = last->reach()](ObjectIndex object) { return is_strong(reach[object]); });
  std::vector<GcIndex> chosen(examined.size());
  std::ranges::transform(examined, chosen.begin(), &Examination::collection);

  const Answer collections = ask(input, CollectionsQuery{});
  Caveats caveats = collections.caveats;
  if (recording.run().light)
    caveats.push_back(
        {CaveatKind::left_out,
         "the audit, the survival curves and the allocated stacks need a recording without --light"});
  if (plan.has_skipped()) caveats.push_back(left_out_caveat(examined, recording, last->snapshot().size()));
  NameTable names(catalog, *structures);
  Record common = naming_section(recording, caveats);
  common.insert(
      common.end(),
      {{"info", info_section(ask(input, InfoQuery{}))},
       {"leaks", leaks_section(found.leaks, recording)},
       {"audit", found.audit ? Value(audit_section(ask(input, AuditQuery{}))) : Value()},
       {"survival", found.survival ? Value(survival_section(*found.survival)) : Value()},
       {"collections",
        collections_section(collections, choose_to_list(recording.collections(), chosen, most_listed),
                            recording, found, spaces)},
       {"allocated_stacks", stacks_section(allocated.stacks.result(), catalog, names)},
       {"live_stacks", stacks_section(live, catalog, names)}});
  return {with_examined(common, names, std::move(examined), recording, options), caveats};
}

}  // namespace heapreel
