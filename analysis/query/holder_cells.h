// The holders of a finding or of a suspect, as JSON has them: lists with one entry for each holder.
#pragma once

#include <vector>

#include "analysis/leaks/leaks.h"
#include "analysis/output/value.h"

namespace heapreel {

struct HolderCells {
  explicit HolderCells(const std::vector<LeakHolder>& holders) {
    for (const LeakHolder& holder : holders) {
      names.emplace_back(holder.name);
      paths.emplace_back(to_string(holder.path));
      freed_alone.emplace_back(holder.freed_alone);
    }
  }

  List names;
  List paths;
  List freed_alone;
};

}  // namespace heapreel
