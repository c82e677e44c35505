#include "analysis/values/waste_tally.h"

#include <algorithm>

#include "rebuild/heap/parallel.h"

namespace heapreel {

WasteTally::WasteTally(const Holders& holders)
    : holders_(holders), program_holders_(filled_column(holders.tree().graph().size(), HolderId::none)) {
  const OwnerTree& tree = holders.tree();
  std::vector<bool> is_programs(holders.size());
  for (std::uint32_t id = 0; id < holders.size(); ++id) is_programs[id] = holders.is_programs(HolderId{id});
  for (const ObjectIndex object : tree.order()) {
    const HolderId holder = holders.of(object);
    if (holder != HolderId::none && is_programs[raw(holder)]) {
      program_holders_[object] = holder;
    } else if (tree.parent(object) != no_object && tree.edge_to(object).slot < vm_slot) {
      // What lies behind an object's class is not the doing of whoever holds the object.
      program_holders_[object] = program_holders_[tree.parent(object)];
    }
  }
}

void WasteTally::add(WasteKind kind, std::span<const Item> items) {
  ++calls_;
  for (const Item& item : items) {
    if (item.bytes == 0) continue;
    const HolderId nearest = holders_.of(item.held_as);
    const HolderId own = program_holders_[item.held_as];
    const HolderId holder = own == HolderId::none ? nearest : own;
    const HolderId inside = holder == nearest ? HolderId::none : nearest;
    const ClassId type = holders_.tree().snapshot().class_id(item.object);
    Sum& sum =
        sums_.try_emplace({kind, holder, inside, type}, Sum{{kind, holder, inside, type}}).first->second;
    if (sum.last_call != calls_) sum.of_last_call = {};
    sum.last_call = calls_;
    sum.of_last_call += {1, item.bytes};
    sum.waste.wasted += {1, item.bytes};
    if (sum.of_last_call.bytes > sum.waste.wasted_by_example.bytes) {
      sum.waste.example = item.object;
      sum.waste.wasted_by_example = sum.of_last_call;
    }
  }
}

std::vector<Waste> WasteTally::rows() const {
  std::vector<Waste> all;
  all.reserve(sums_.size());
  for (const auto& [key, sum] : sums_) all.push_back(sum.waste);
  std::ranges::sort(all, [](const Waste& left, const Waste& right) {
    return std::tie(right.wasted.bytes, left.example) < std::tie(left.wasted.bytes, right.example);
  });
  return all;
}

}  // namespace heapreel
