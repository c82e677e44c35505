// The lines that made a leak's objects, and the line that put them into their container.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "analysis/leaks/accounts.h"
#include "analysis/leaks/leaks.h"

namespace heapreel {

/// The bytes allocated at each site, for the program's own classes.
using SitesByClass = std::map<std::string, std::map<SiteId, double>>;

/// Fills in the leak's sites from the samples among the objects that `is_leaked` accepts. Those of its class
/// come first. Without any, it takes the sites of all objects of that class.
void find_sites(Leak& leak, const Accounts& accounts, const std::function<bool(ObjectIndex)>& is_leaked,
                const SitesByClass& sites_by_class);

/// See Leak::inserted_at.
std::vector<std::string> insertion_stack(const Accounts& accounts, AccountId account);

}  // namespace heapreel
