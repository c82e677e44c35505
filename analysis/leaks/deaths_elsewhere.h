// Finds the dead objects that are missing from a holder's history.
//
// A live object is charged to the holder on its best path, and a dead one to whatever held it last. Those can
// differ. A server's set of connections is charged for each open connection, but a closed one is held last by
// a selector. So the set's history has the arrivals and lacks the deaths, and looks like growth. The classes
// give it away: the selector lost objects of the very classes that the set has.
#pragma once

#include <vector>

#include "analysis/leaks/accounts.h"

namespace heapreel {

/// The history of the dead objects that were charged to others, but are like the account's new objects.
/// Objects that died together are like them if the account has most of the new objects of their classes, on
/// average. Costs a pass over the heap, and one over the dead.
SizeHistory deaths_elsewhere(const Accounts& accounts, AccountId account);

}  // namespace heapreel
