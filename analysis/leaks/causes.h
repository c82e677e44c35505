// Joins the accounts that grow for one reason, so that one cause makes one finding.
#pragma once

#include <span>
#include <vector>

#include "analysis/leaks/accounts.h"

namespace heapreel {

struct Cause {
  std::vector<AccountId> owners;    ///< They hold the same new objects, so each must let go.
  std::vector<AccountId> symptoms;  ///< They hang below the owners' entries, or only watch the new objects.
};

/// Two growing accounts have one cause if one refers to a good part of the other's new objects, or hangs
/// below the other's entries. An account whose growth is slowing can join a cause, but makes none. Costs a
/// pass over all references, on all threads.
std::vector<Cause> find_causes(const Accounts& accounts, std::span<const AccountId> growing,
                               std::span<const AccountId> slowing);

}  // namespace heapreel
