// Tells a holder that only seems to grow, because the objects that it let go of died elsewhere.
//
// A live object is charged to the holder on its best path, and a dead one to whatever held it last. Those can
// differ. A server's set of connections is charged for each open connection, but a closed one is held last by
// a selector, or by a stale word on a stack. So the set's history has the arrivals and lacks the deaths. The
// classes give that away: the others lost objects of the very classes that the set gained.
#pragma once

#include <map>
#include <vector>

#include "analysis/leaks/accounts.h"

namespace heapreel {

class DeathsElsewhere {
 public:
  /// `accounts` must outlive it. Costs a pass over the heap, and one over the dead.
  explicit DeathsElsewhere(const Accounts& accounts);

  /// True if others lost objects like the account's new ones, these make up for most of the objects that it
  /// gained, and its history with their deaths shows no steady growth. The account must have gained objects.
  bool explain_growth_of(AccountId account) const;

 private:
  /// The classes of objects that died together.
  using Classes = std::vector<ClassId>;

  /// The live objects of one class that were born in the window.
  struct NewObjects {
    double count = 0;
    std::map<AccountId, double> by_account;
  };

  struct Deaths {
    std::vector<const Departure*> departures;  ///< In the window.
    double lost_objects = 0;                   ///< Those that were there at its start.
  };

  void count_new_objects();
  void sort_deaths();
  bool are_alike(const Classes& classes, AccountId account) const;
  bool has_replaced(AccountId account, double lost_objects) const;

  const Accounts& accounts_;
  std::vector<NewObjects> new_objects_;  ///< By ClassId.
  std::map<AccountId, std::map<Classes, Deaths>> deaths_;
};

}  // namespace heapreel
