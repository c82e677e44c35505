#include "analysis/leaks/new_classes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "analysis/leaks/leaked_class.h"
#include "analysis/leaks/parameters.h"

namespace heapreel {

using namespace leak_parameters;

NewClasses::NewClasses(const OwnerTree& tree, const RunClock& clock) : clock_(clock) {
  const Snapshot& snapshot = tree.snapshot();
  std::set<std::string> stems;
  for (std::uint32_t type = 0; type < snapshot.catalog().classes.size(); ++type) {
    is_namesake_.push_back(!stems.insert(stem_of(tree.structures()[ClassId{type}].name)).second);
    const ObjectIndex object = snapshot.data().class_objects[type];
    const PointIndex birth =
        object == no_object || is_namesake_.back() ? 0 : clock.birth_of(snapshot.id(object));
    if (birth > 0 && birth <= clock.last()) births_.push_back(birth);
  }
  std::ranges::sort(births_);
}

PointIndex NewClasses::end_of_start_up() const {
  // A program loads more as it ends.
  const double late = std::lerp(clock_[clock_.last()].seconds, clock_[0].seconds, 2 * tear_down_share);
  const auto end =
      std::ranges::upper_bound(births_, late, {}, [&](PointIndex birth) { return clock_[birth].seconds; });
  const auto count = static_cast<std::size_t>(end - births_.begin());
  if (count <= classes_after_start_up) return 0;
  // The last classes may be stragglers, or the end of the same burst. A launcher loads the program's own
  // last.
  const std::span<const PointIndex> last(births_.data() + count - classes_after_start_up,
                                         classes_after_start_up);
  const double begin = clock_[last.front()].seconds;
  const double seconds_per_class = (late - begin) / classes_after_start_up / start_up_loading_factor;
  PointIndex end_of_burst = last.front();
  double most_ahead = 0;
  for (std::size_t loaded = 1; loaded < last.size(); ++loaded) {
    const double ahead =
        static_cast<double>(loaded) * seconds_per_class - (clock_[last[loaded]].seconds - begin);
    if (ahead > most_ahead) end_of_burst = last[loaded];
    most_ahead = std::max(most_ahead, ahead);
  }
  return clock_.state_after(end_of_burst - 1);
}

double NewClasses::loaded_throughout(const Window& window) const {
  const double begin = clock_[window.start].seconds;
  const double length = clock_[clock_.last()].seconds - begin;
  std::array<double, periods> loaded{};
  for (const PointIndex birth : births_) {
    if (birth <= window.start || length <= 0) continue;
    ++loaded.at(
        std::min(periods - 1, static_cast<std::size_t>((clock_[birth].seconds - begin) / length * periods)));
  }
  std::ranges::sort(loaded);
  return loaded.at((periods - 1) / 2) * periods;
}

}  // namespace heapreel
