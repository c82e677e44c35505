#include "analysis/leaks/replaced_entries.h"

#include <algorithm>

namespace heapreel {
namespace {

/// For each new entry that is still there, the bytes that it came with. What it gained later is left out.
std::vector<double> arrival_sizes(const Accounts& accounts, AccountId account) {
  const OwnerTree& tree = accounts.tree();
  const Snapshot& snapshot = tree.snapshot();
  std::vector<double> sizes;
  std::vector<PointIndex> complete_at;
  tsl::robin_pg_map<ObjectIndex, std::size_t> entry_of;
  for (const ObjectIndex object : tree.order()) {
    if (accounts.of(object) != account || !tree.holds_strongly(object) || !accounts.is_new(object)) continue;
    const bool is_inside = accounts.is_in_structure(object);
    if (is_inside && snapshot.class_of(object).shape == Shape::reference_array) continue;
    const bool is_node = is_inside && tree.structures()[snapshot.class_id(object)].is_node;
    const auto above = is_node ? entry_of.end() : entry_of.find(tree.parent(object));
    const std::size_t entry = above == entry_of.end() ? sizes.size() : above->second;
    if (entry == sizes.size()) {
      sizes.push_back(0);
      complete_at.push_back(accounts.schedule().clock.state_after(accounts.birth(object)));
    }
    entry_of[object] = entry;
    if (accounts.birth(object) <= complete_at[entry])
      sizes[entry] += static_cast<double>(snapshot.bytes(object));
  }
  return sizes;
}

}  // namespace

bool grows_by_replacement(const Accounts& accounts, AccountId account, double gained_bytes) {
  const Weight& left = accounts[account].history.left;
  const std::int64_t gained =
      std::max<std::int64_t>(accounts[account].history.arrived.entries - left.entries, 0);
  const auto left_bytes = static_cast<double>(left.amount.bytes - left.array_bytes);
  if (left.entries == 0 || 2 * gained > accounts[account].new_entries || left_bytes > gained_bytes)
    return false;
  std::vector<double> sizes = arrival_sizes(accounts, account);
  if (sizes.empty()) return false;
  // The median leaves out a few large entries that stay among many small ones, which is a leak.
  const auto middle = sizes.begin() + std::ssize(sizes) / 2;
  std::ranges::nth_element(sizes, middle);
  const double replaced_bytes = static_cast<double>(std::ssize(sizes) - gained) * *middle;
  return left_bytes < replaced_bytes / 2 && replaced_bytes > gained_bytes / 2;
}

}  // namespace heapreel
