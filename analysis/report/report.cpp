#include "analysis/report/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <numeric>

#include "analysis/audit/pause_share.h"
#include "analysis/classify/by_owner.h"
#include "analysis/output/formats.h"
#include "analysis/output/readable.h"
#include "analysis/query/audit_query.h"
#include "analysis/query/light_trace.h"
#include "analysis/query/naming.h"
#include "analysis/query/suspects_query.h"
#include "analysis/query/trace_query.h"
#include "analysis/report/sections.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

constexpr std::size_t most_listed = 4000;
constexpr std::size_t most_examined = 24;
constexpr std::size_t most_links = 15'000;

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

/// What the data of a trace and that of a dump both begin with.
Record input_section(const Input& input, Caveats caveats, const ReportOptions& options) {
  const std::string name = name_without_folder(input.path());
  for (Caveat& caveat : caveats) boost::replace_all(caveat.text, input.path().string(), name);
  const char* values = !has_program_data(input) ? "none" : options.values ? "held" : "left_out";
  return {{"name", name}, {"caveats", records_of(caveats)}, {"values", std::string(values)}};
}

struct Links {
  Value state;
  std::vector<LinkTable> tables;
};

Links links_in(Input& input, LoadedState& state, const std::shared_ptr<const Structures>& structures) {
  return {state_value(input, state.snapshot()), link_tables(state, holder_groups(state.holders(structures)))};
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

/// Adds the links and the names. Makes all of it again with less, until it fits: first as `leave_out` can,
/// and then with fewer links. `rest` gives the part that `leave_out` makes smaller.
Record fitted(const Record& common, const NameTable& common_names, const Links& links,
              const ReportOptions& options, const std::function<Record(NameTable&)>& rest,
              const std::function<bool()>& leave_out) {
  for (std::size_t link_count = most_links;;) {
    NameTable names = common_names;
    Record data = common;
    std::ranges::move(rest(names), std::back_inserter(data));
    data.push_back({"links", links_section(links.state, links.tables, link_count, names)});
    data.insert(data.end(), {{"names", names.names()}, {"platform", names.platform()}});
    if (options.is_served || link_count == 0 || to_json(data).size() <= options.most_bytes) return data;
    if (!leave_out()) link_count /= 2;
  }
}

Report report_on_dump(Input& dump, const ReportOptions& options) {
  const Record suspects = suspects_section(dump, {options.descriptions, options.values});
  const auto state = dump.load({}, Identity::unused);
  const auto structures = dump.structures(options.descriptions);
  const Links links = options.is_served ? Links() : links_in(dump, *state, structures);
  Record common = input_section(dump, dump.caveats(), options);
  common.insert(common.end(), {{"dump", info_section(ask(dump, InfoQuery{}))}, {"suspects", suspects}});
  NameTable names(dump.catalog(), *structures);
  if (!options.is_served) {
    const HolderNames holders(state->holders(structures));
    state->drop_results();  // The best paths and the dominators each take much memory.
    common.push_back({"picture", picture_section(examine_state(*state, holders, 0), dump.catalog(), names)});
  }
  return {fitted(
              common, names, links, options, [](NameTable&) { return Record(); }, [] { return false; }),
          dump.caveats()};
}

Report report_on_trace(Input& input, const ReportOptions& options) {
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
  Links links{state_value(input, last->snapshot())};
  std::vector<Examination> examined =
      examiner.finish_with(*last, options.is_served ? nullptr : &links.tables);
  const Stacks live = live_stacks(
      last->snapshot(), [&reach = last->reach()](ObjectIndex object) { return is_strong(reach[object]); });
  std::vector<GcIndex> chosen(examined.size());
  std::ranges::transform(examined, chosen.begin(), &Examination::collection);

  const Answer collections = ask(input, CollectionsQuery{});
  Caveats caveats = collections.caveats;
  if (options.is_live && recording.stop_reason().empty() && !recording.complete())
    std::erase_if(caveats, [](const Caveat& each) { return each.kind == CaveatKind::incomplete; });
  // One sentence about a light trace is enough.
  if (const auto light = light_caveat(recording, "there is no audit, and only survivors count as allocated"))
    *std::ranges::find(caveats, light->kind, &Caveat::kind) = *light;
  // A server has every state, and the page says how many of them growth is drawn from.
  if (plan.has_skipped() && !options.is_served)
    caveats.push_back(left_out_caveat(examined, recording, last->snapshot().size()));
  NameTable names(catalog, *structures);
  Record common = input_section(input, caveats, options);
  common.insert(
      common.end(),
      {{"info", info_section(ask(input, InfoQuery{}))},
       {"leaks", leaks_section(found.leaks, recording, options.values)},
       {"pause_share", pause_share(recording)},
       {"audit", found.audit ? Value(audit_section(ask(input, AuditQuery{}))) : Value()},
       {"survival", found.survival ? Value(survival_section(*found.survival)) : Value()},
       {"collections",
        collections_section(collections, choose_to_list(recording.collections(), chosen, most_listed),
                            recording, found, spaces)},
       {"allocated_stacks", stacks_section(allocated.stacks.result(), catalog, names)},
       {"live_stacks", stacks_section(live, catalog, names)}});
  // The last state no longer has what the program let go as it ended.
  if (const auto& leaks = found.leaks->findings; !options.is_served && !leaks.empty() && leaks[0].torn_down) {
    last->drop_results();
    links = links_in(input, *input.load(after(leaks[0].to), Identity::needed), structures);
  }
  const auto states = [&](NameTable& table) -> Record {
    return {{"examined", examined_section(examined, recording, table)},
            {"classes", groups_section(examined, &Examination::classes, options.is_served, table)},
            {"holders", groups_section(examined, &Examination::holders, options.is_served, table)}};
  };
  const auto leave_out = [&] { return drop_every_other(examined, options.collections); };
  return {fitted(common, names, links, options, states, leave_out), caveats};
}

}  // namespace

std::string name_without_folder(const std::filesystem::path& input) {
  return (input.has_filename() ? input : input.parent_path()).filename().string();
}

bool has_program_data(const Input& input) {
  return input.is_dump() || input.recording().run().value_length > 0;
}

Report make_report(Input& input, const ReportOptions& options) {
  return input.is_dump() ? report_on_dump(input, options) : report_on_trace(input, options);
}

}  // namespace heapreel
