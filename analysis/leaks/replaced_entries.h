// Tells a holder that only seems to grow, because the entries that it let go of died elsewhere.
//
// A server's set of open connections is charged for each live connection. But a closed one is held last by
// something else, such as a selector, and counts for that. So the set seems to gain a connection's bytes
// whenever one takes another's place.
#pragma once

#include "analysis/leaks/accounts.h"

namespace heapreel {

/// True if far fewer bytes left the account than came with the entries that replaced others, and such
/// replacements explain most of `gained_bytes`. May cost a pass over the heap.
bool grows_by_replacement(const Accounts& accounts, AccountId account, double gained_bytes);

}  // namespace heapreel
