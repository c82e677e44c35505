// Turns causes into findings: the holders with their paths, the class, the sizes and the sites.
#pragma once

#include <span>
#include <vector>

#include "analysis/leaks/causes.h"
#include "analysis/leaks/sites.h"

namespace heapreel {

/// `leaks` has one entry for each cause, with its rate and its evidence filled in. This adds the rest. Costs
/// a few passes over the heap, however many causes there are.
void explain(const Accounts& accounts, std::span<const Cause> causes, const SitesByClass& sites_by_class,
             std::span<Leak> leaks);

}  // namespace heapreel
