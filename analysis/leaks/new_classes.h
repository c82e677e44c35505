// When a program loaded its classes. That tells its start-up from its steady work.
#pragma once

#include <vector>

#include "analysis/graph/owner_tree.h"
#include "analysis/leaks/run_clock.h"

namespace heapreel {

/// Counts only classes with a name of their own, since the others may be the leak. The clock must outlive it.
class NewClasses {
 public:
  NewClasses(const OwnerTree& tree, const RunClock& clock);

  /// An earlier class has its name, but for numbers: it is generated, or was loaded again.
  bool is_namesake(ClassId type) const { return is_namesake_[raw(type)]; }
  /// The state by which nearly all of them were loaded; 0 if the program loaded few.
  PointIndex end_of_start_up() const;
  /// How many the window would have seen, had every period loaded as many as the median one. So a burst of
  /// loading does not count, since it cannot pass for steady growth.
  double loaded_throughout(const Window& window) const;

 private:
  const RunClock& clock_;
  std::vector<bool> is_namesake_;   ///< By ClassId.
  std::vector<PointIndex> births_;  ///< Ascending.
};

}  // namespace heapreel
