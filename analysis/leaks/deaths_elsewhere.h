// Tells how much of a holder's growth is only another holder's loss.
//
// A live object is charged to the holder on its best path, and a dead one to whatever held it last. Those can
// differ. A server's set of connections is charged for each open connection, but a closed one is held last by
// a selector. So the set seems to grow, and the selector to shrink. Two things give that away: the selector
// loses objects of the classes that the set gains, and it does so at the same time.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "analysis/leaks/accounts.h"
#include "analysis/leaks/parameters.h"

namespace heapreel {

class DeathsElsewhere {
 public:
  /// `accounts` must outlive it. Costs a pass over the heap, and one over the dead.
  explicit DeathsElsewhere(const Accounts& accounts);

  /// The bytes of the account's gain in the window that other accounts lost, in objects like its new ones.
  double explained_bytes(AccountId account) const;

 private:
  /// Bytes, for each part of the window.
  using ByPart = std::array<double, leak_parameters::compared_parts>;
  /// The classes of objects that died together.
  using Classes = std::vector<ClassId>;

  /// The live objects of one class that were born in the window.
  struct NewObjects {
    double count = 0;
    std::map<AccountId, double> by_account;
  };

  struct Loser {
    ByPart gain{};                     ///< Of its whole history. A loss is negative.
    std::map<Classes, ByPart> losses;  ///< By how much its objects that have died since became fewer.
  };

  void count_new_objects();
  void sum_up_deaths();
  ByPart gain_of(AccountId account) const;
  bool are_alike(const Classes& classes, AccountId account) const;

  const Accounts& accounts_;
  std::array<PointIndex, leak_parameters::compared_parts + 1> bounds_{};  ///< Of the parts.
  std::vector<NewObjects> new_objects_;                                   ///< By ClassId.
  std::map<AccountId, Loser> losers_;
};

}  // namespace heapreel
