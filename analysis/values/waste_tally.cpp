#include "analysis/values/waste_tally.h"

#include <algorithm>

#include "rebuild/heap/parallel.h"

namespace heapreel {

namespace {

constexpr HolderId not_yet_known{raw(HolderId::none) - 1};

}  // namespace

WasteTally::WasteTally(const Holders& holders)
    : holders_(holders), program_holders_(filled_column(holders.tree().graph().size(), not_yet_known)) {}

HolderId WasteTally::program_holder(ObjectIndex object) {
  const OwnerTree& tree = holders_.tree();
  ObjectIndex top = object;
  for (; program_holders_[top] == not_yet_known; top = tree.parent(top)) {
    const bool is_programs = holders_.is_programs(holders_.of(top));
    // What lies behind an object's class is not the doing of whoever holds the object.
    if (is_programs || tree.parent(top) == no_object || tree.edge_to(top).slot >= vm_slot) {
      program_holders_[top] = is_programs ? holders_.of(top) : HolderId::none;
      break;
    }
  }
  for (; object != top; object = tree.parent(object)) program_holders_[object] = program_holders_[top];
  return program_holders_[top];
}

void WasteTally::add(WasteKind kind, std::span<const Item> items) {
  ++calls_;
  for (const Item& item : items) {
    if (item.bytes == 0) continue;
    const HolderId nearest = holders_.of(item.held_as);
    const HolderId own = program_holder(item.held_as);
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
