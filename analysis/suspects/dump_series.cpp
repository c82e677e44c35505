// A field that gains heads is in ever more objects, so its growth is charged to the holder above it that has
// those objects. A field whose heads stay as many answers for its own growth.
#include "analysis/suspects/dump_series.h"

#include <algorithm>

#include "analysis/leaks/leaked_class.h"
#include "analysis/leaks/parameters.h"
#include "analysis/leaks/verdict.h"
#include "analysis/suspects/piles.h"

namespace heapreel {
namespace {

/// Sizes alone are weaker evidence than a trace, so growth must be larger to count.
constexpr double least_bytes = 64 << 10;
/// Growth is slowing if the last step gains less than this share of the first, in bytes and in bytes a
/// second.
constexpr double slowing_share = 0.5;
/// Heads multiply if there are this many times as many in the end.
constexpr double multiplying_factor = 1.02;

using Name = std::pair<std::string, std::string>;

/// Without the counter or the hash in the name of a generated class, such as `$Proxy12.h`.
std::string holder_stem(const std::string& holder) {
  const bool is_generated =
      std::ranges::any_of(std::array{"$$", "$Proxy", "Generated"},
                          [&](const char* mark) { return holder.find(mark) != std::string::npos; });
  if (!is_generated) return holder;
  const std::size_t field = holder.starts_with("local ") ? holder.size() : holder.rfind('.');
  return stem_of(holder.substr(0, field)) + holder.substr(std::min(field, holder.size()));
}

Name name_of(const HolderTree& tree, const HolderUse& use) {
  return {holder_stem(tree.holders()[use.holder].name), holder_stem(use.context)};
}

HolderSizes sizes_in(const HolderTree& tree, double seconds) {
  HolderSizes sizes{seconds, tree.total()};
  for (const HolderUse& use : tree.uses()) sizes.by_name[name_of(tree, use)] += use.size;
  return sizes;
}

double gain(Amount from, Amount to) {
  return static_cast<double>(to.bytes) - static_cast<double>(from.bytes);
}
double gain(const std::vector<Amount>& series) { return gain(series.front(), series.back()); }

class SeriesJudge {
 public:
  SeriesJudge(const HolderTree& tree, std::vector<HolderSizes> dumps)
      : tree_(tree), dumps_(std::move(dumps)) {
    for (const HolderUse& use : tree.uses()) {
      std::vector<HolderSize>& sizes = sizes_.emplace_back();
      const Name name = name_of(tree, use);
      for (const HolderSizes& dump : dumps_) {
        const auto found = dump.by_name.find(name);
        sizes.push_back(found == dump.by_name.end() ? HolderSize{} : found->second);
      }
    }
    charge_nodes();
    sum_series();
  }

  Charges charges;
  std::vector<std::vector<Amount>> series;  ///< By UseId. Empty if nothing is charged to it.

  /// Empty for growth that is a leak.
  std::optional<OtherGrowth> excuse_for(UseId id) const {
    const HolderUse& use = tree_.uses()[id];
    const std::vector<Amount>& sizes = series[id];
    OtherGrowth other{tree_.holders()[use.holder].name, NotALeak::minor, sizes};
    const Structures& structures = tree_.tree().structures();
    const Description* exemption = structures.exemption(other.holder);
    if (!use.context.empty() && !tree_.is_threads(use.holder)) {
      other.holder = use.context;
      if (exemption == nullptr) exemption = structures.exemption(use.context);
    }
    const bool gains_threads =
        tree_.is_threads(use.holder) &&
        static_cast<double>(sizes_[id].back().heads) >=
            static_cast<double>(sizes_[id].front().heads) + leak_parameters::least_native_objects;
    const auto flat =
        std::ranges::adjacent_find(sizes, [](Amount from, Amount to) { return gain(from, to) <= 0; });
    if (exemption != nullptr) {
      other.reason = exemption->kind == Description::Kind::ignore ? NotALeak::ignored : NotALeak::bounded;
      other.detail = exemption->reason;
    } else if (flat != sizes.end()) {
      const double last_gain = gain(*(sizes.end() - 2), sizes.back());
      other.reason = last_gain >= least_bytes ? NotALeak::undecided
                     : last_gain < 0          ? NotALeak::sawtooth
                                              : NotALeak::plateau;
    } else if (is_slowing(sizes)) {
      other.reason = NotALeak::slowing;
    } else if (gain(sizes) >= least_bytes || gains_threads) {
      return std::nullopt;
    }
    return other;
  }

  double seconds() const { return dumps_.back().seconds - dumps_.front().seconds; }

 private:
  bool multiplies(UseId use) const {
    const auto first = static_cast<double>(sizes_[use].front().heads);
    const auto last = static_cast<double>(sizes_[use].back().heads);
    return last >= several && last > multiplying_factor * first;
  }

  bool gains_entries(UseId use) const {
    return multiplies(use) || sizes_[use].back().elements > sizes_[use].front().elements;
  }

  void charge_nodes() {
    for (const HolderNode& node : tree_.nodes()) {
      const UseId above = node.parent == no_node ? no_use : charges[node.parent];
      // The same field may also be in one object that hangs here by chance.
      const bool is_many = static_cast<double>(node.size.heads) >= several;
      charges.push_back(
          above != no_use && is_many && multiplies(node.use) && gains_entries(above) ? above : node.use);
    }
  }

  /// Earlier dumps are known by name alone, so each name's sizes go where most of its bytes are charged.
  void sum_series() {
    std::map<Name, NodeId> largest;
    for (NodeId id = 0; id < charges.size(); ++id) {
      const HolderNode& node = tree_.nodes()[id];
      NodeId& best = largest.try_emplace(name_of(tree_, tree_.uses()[node.use]), id).first->second;
      if (node.size.own.bytes > tree_.nodes()[best].size.own.bytes) best = id;
    }
    series.resize(sizes_.size());
    for (const auto& [name, node] : largest) {
      std::vector<Amount>& sum = series[charges[node]];
      sum.resize(dumps_.size());
      for (std::size_t dump = 0; dump < sum.size(); ++dump)
        sum[dump] += sizes_[tree_.nodes()[node].use][dump].own;
    }
  }

  bool is_slowing(const std::vector<Amount>& sizes) const {
    const std::size_t last = sizes.size() - 1;
    const double first_gain = gain(sizes[0], sizes[1]);
    const double last_gain = gain(sizes[last - 1], sizes[last]);
    return last_gain < slowing_share * first_gain &&
           last_gain * (dumps_[1].seconds - dumps_[0].seconds) <=
               slowing_share * first_gain * (dumps_[last].seconds - dumps_[last - 1].seconds);
  }

  const HolderTree& tree_;
  std::vector<HolderSizes> dumps_;
  std::vector<std::vector<HolderSize>> sizes_;  ///< By UseId, and then by dump.
};

void give_verdict(SeriesReport& report) {
  const bool has_undecided =
      std::ranges::count(report.ruled_out, NotALeak::undecided, &OtherGrowth::reason) != 0;
  if (report.live.size() == 2) {
    report.doubt = "two dumps show a difference, and not whether it goes on";
  } else if (!report.growing.empty()) {
    report.verdict = Verdict::leak;
  } else if (has_undecided) {
    report.doubt = "a holder grew in the last step, but not in every one";
  } else {
    report.verdict = Verdict::clean;
  }
}

}  // namespace

HolderSizes measure_holders(const Snapshot& heap, const Structures& structures, double seconds) {
  const HeapGraph graph(heap);
  const OwnerTree owners(graph, structures, leak_tree_options());
  Holders holders(owners);
  return sizes_in(HolderTree(holders), seconds);
}

SeriesReport judge_series(std::vector<HolderSizes> earlier, double seconds, const Structures& structures,
                          const Values& values, const ValueSource& stacks) {
  const HeapGraph graph(values.heap());
  const OwnerTree owners(graph, structures, leak_tree_options());
  Holders holders(owners);
  HolderTree tree(holders);
  earlier.push_back(sizes_in(tree, seconds));
  SeriesReport report;
  for (const HolderSizes& dump : earlier) report.live.push_back(dump.live);
  const SeriesJudge judge(tree, std::move(earlier));

  std::vector<UseId> grown;
  for (UseId use = 0; use < judge.series.size(); ++use) {
    if (!judge.series[use].empty() && gain(judge.series[use]) > 0) grown.push_back(use);
  }
  std::ranges::stable_sort(grown, std::greater(), [&](UseId use) { return gain(judge.series[use]); });
  std::vector<UseId> leaking = grown;
  std::erase_if(leaking, [&](UseId use) { return judge.excuse_for(use).has_value(); });

  const std::vector<Pile> piles = join_owners(tree, judge.charges, leaking);
  std::vector<Suspect> suspects = describe_piles(tree, judge.charges, piles, values, stacks);
  for (std::size_t index = 0; index < piles.size(); ++index) {
    GrowingHolder growing{std::move(suspects[index]), std::vector<Amount>(report.live.size())};
    for (const PileOwner& owner : piles[index].owners) {
      std::erase(grown, owner.use);
      for (std::size_t dump = 0; dump < judge.series[owner.use].size(); ++dump)
        growing.series[dump] += judge.series[owner.use][dump];
    }
    growing.growth_bytes_per_s = judge.seconds() > 0 ? gain(growing.series) / judge.seconds() : 0;
    report.growing.push_back(std::move(growing));
  }
  std::ranges::stable_sort(report.growing, std::greater(),
                           [](const GrowingHolder& each) { return gain(each.series); });
  for (const UseId use : grown) {
    std::optional<OtherGrowth> other = judge.excuse_for(use);
    if (other && gain(other->series) >= leak_parameters::least_bytes)
      report.ruled_out.push_back(std::move(*other));
  }
  give_verdict(report);
  return report;
}

}  // namespace heapreel
