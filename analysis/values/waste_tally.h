// Adds up wasted bytes by kind, holder and class, for the searches behind `find_waste`.
#pragma once

#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "analysis/values/waste.h"

namespace heapreel {

class WasteTally {
 public:
  struct Item {
    ObjectIndex object = no_object;
    std::uint64_t bytes = 0;
    ObjectIndex held_as = object;  ///< The object whose holder is to blame.
  };

  /// The holders must outlive it.
  explicit WasteTally(const Holders& holders);

  /// The items are alike, such as the surplus copies of one string, so they compete as one to be an example.
  void add(WasteKind kind, std::span<const Item> items);
  void add(WasteKind kind, const Item& item) { add(kind, {&item, 1}); }

  /// Most bytes first.
  std::vector<Waste> rows() const;

 private:
  struct Sum {
    Waste waste;
    std::uint64_t last_call = 0;  ///< The last call of `add` that added to it.
    Amount of_last_call;
  };

  /// The nearest holder that is the program's own, or `none`.
  HolderId program_holder(ObjectIndex object);

  const Holders& holders_;
  Column<HolderId> program_holders_;  ///< By object: what `program_holder` has found so far.
  std::map<std::tuple<WasteKind, HolderId, HolderId, ClassId>, Sum> sums_;
  std::uint64_t calls_ = 0;
};

}  // namespace heapreel
