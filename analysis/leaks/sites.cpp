#include "analysis/leaks/sites.h"

#include <algorithm>

#include "analysis/classify/classifier.h"

namespace heapreel {
namespace {

constexpr std::size_t most_sites = 3;

/// The innermost frame of the program, leaving out the constructors that it ran.
std::vector<Frame>::const_iterator programs_frame(const Catalog& catalog, const Structures& structures,
                                                  SiteId site) {
  const std::vector<Frame>& frames = catalog[site].frames;
  const auto is_programs = [&](const Frame& frame) {
    return !structures.is_platform(catalog[frame.method].class_name);
  };
  const auto frame = std::ranges::find_if(
      frames, [&](const Frame& each) { return is_programs(each) && catalog[each.method].name != "<init>"; });
  return frame != frames.end() ? frame : std::ranges::find_if(frames, is_programs);
}

std::string site_label(const Catalog& catalog, const Structures& structures, SiteId site) {
  const auto frame = programs_frame(catalog, structures, site);
  return frame == catalog[site].frames.end() ? site_name(catalog, site) : frame_name(catalog, *frame);
}

}  // namespace

void find_sites(Leak& leak, const Accounts& accounts, const std::function<bool(ObjectIndex)>& is_leaked,
                const SitesByClass& sites_by_class) {
  const Snapshot& snapshot = accounts.tree().snapshot();
  const Structures& structures = accounts.tree().structures();
  std::map<std::pair<SiteId, std::string>, double> by_site;
  for (const Sample& sample : snapshot.data().samples) {
    if (!is_leaked(sample.object)) continue;
    by_site[{sample.site, structures.of(snapshot, sample.object).name}] +=
        sample.weight * static_cast<double>(snapshot.bytes(sample.object));
  }
  if (const auto others = sites_by_class.find(leak.class_name);
      by_site.empty() && others != sites_by_class.end()) {
    for (const auto& [site, bytes] : others->second) by_site[{site, leak.class_name}] = bytes;
    leak.sites_are_of_class = true;
  }
  std::map<std::pair<std::string, std::string>, double> by_label;
  for (const auto& [site, bytes] : by_site)
    by_label[{site_label(snapshot.catalog(), structures, site.first), site.second}] += bytes;
  std::vector<std::pair<std::pair<std::string, std::string>, double>> ranked(by_label.begin(),
                                                                             by_label.end());
  std::ranges::stable_sort(ranked, std::greater(), [&](const auto& entry) {
    return std::pair(entry.first.second == leak.class_name, entry.second);
  });
  for (const auto& [site, bytes] : ranked) {
    if (leak.sites.size() == most_sites || std::ranges::count(leak.sites, site.first) > 0) continue;
    leak.sites.push_back(site.first);
    leak.site_classes.push_back(site.second);
  }
}

std::vector<std::string> insertion_stack(const Accounts& accounts, AccountId account) {
  const Snapshot& snapshot = accounts.tree().snapshot();
  const Catalog& catalog = snapshot.catalog();
  const Structures& structures = accounts.tree().structures();
  // A new node was made by an insertion that leaks. An old one, or an array, by one that probably does.
  std::map<SiteId, std::pair<double, double>> votes;
  for (const Sample& sample : snapshot.data().samples) {
    const ObjectIndex object = sample.object;
    if (accounts.of(object) != account || !accounts.is_in_structure(object)) continue;
    const bool is_node = structures.of(snapshot, object).is_node;
    const bool is_array = snapshot.class_of(object).shape == Shape::reference_array &&
                          !accounts.is_head(object) &&
                          structures.is_container(snapshot, accounts.tree().parent(object));
    if (!is_node && !is_array) continue;
    const std::vector<Frame>& frames = catalog[sample.site].frames;
    const auto constructs = [&](const Frame& frame) { return catalog[frame.method].name == "<init>"; };
    if (is_array && std::any_of(frames.begin(), programs_frame(catalog, structures, sample.site), constructs))
      continue;
    auto& [sure, likely] = votes[sample.site];
    (is_node && accounts.is_new(object) ? sure : likely) += sample.weight;
  }
  if (votes.empty()) return {};
  const SiteId site =
      std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
  const std::vector<Frame>& frames = catalog[site].frames;
  const auto last = programs_frame(catalog, structures, site);
  std::vector<std::string> stack;
  for (auto frame = frames.begin(); frame != frames.end() && frame <= last; ++frame)
    stack.push_back(frame_name(catalog, *frame));
  return stack;
}

}  // namespace heapreel
