// The verdict on a recording: whether it leaks, who holds what leaks, and what was ruled out.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/graph/paths.h"
#include "analysis/leaks/keys.h"
#include "rebuild/heap/progress.h"

namespace heapreel {

class Replay;

enum class Verdict : std::uint8_t { clean, leak, inconclusive };

enum class LeakKind : std::uint8_t {
  never_released,  ///< Some or all of what arrives stays.
  backlog,         ///< Everything leaves in the end, but more arrives.
  growing_buffer,  ///< No more objects, but ever larger ones.
};

enum class NotALeak : std::uint8_t {
  plateau,
  turnover,  ///< A plateau whose objects are replaced.
  sawtooth,
  slowing,      ///< It grows ever more slowly, as a cache does while it fills.
  weak_cache,   ///< The collector can take what it holds.
  uncollected,  ///< Garbage, which has no holder.
  undecided,    ///< It grows, but has not been seen for long enough.
  bounded,      ///< It grows, but cannot pass a bound.
  rising_load,  ///< It holds more because more arrives. Its entries leave as soon as they did.
  ignored,      ///< An `ignore` line names it.
  minor,        ///< It grows steadily, but less than all that is watched.
};

/// What a holder kept alive after a collection.
struct GrowthPoint {
  GcIndex collection{};
  std::uint64_t time_ns = 0;
  Amount held;
};
using GrowthSeries = std::vector<GrowthPoint>;

/// One owner that must let go.
struct LeakHolder {
  std::string name;       ///< `declaring.Class.field`, or a root: see Holder.
  std::string label;      ///< With `static` where it is.
  std::string structure;  ///< `TreeMap of ArrayList`.
  Path path;              ///< To one of the leaked objects.
  Amount freed_alone;

  /// `freed` is what all the holders free together.
  bool frees_most_of(Amount freed) const { return 2 * freed_alone.bytes > freed.bytes; }
};

/// What runs out first if a leak goes on.
enum class Limit : std::uint8_t { heap, metaspace, threads, native };

/// The numbers behind a finding. All are of its window.
struct GrowthEvidence {
  double low_bytes_per_s = 0;  ///< The interval around `growth_bytes_per_s`.
  double high_bytes_per_s = 0;
  double seconds = 0;
  std::uint32_t states = 0;
  std::uint32_t periods = 0;         ///< That the estimate rests on.
  bool by_allocation_order = false;  ///< There were too few states, so the objects' ids served as the clock.
  Amount arrived;                    ///< Born in the window, and seen in a state.
  Amount left;                       ///< Died in the window, whenever they were born.
  std::int64_t threads_gained = 0;
  std::int64_t classes_gained = 0;
  std::int64_t native_objects_gained = 0;
};

struct Leak {
  LeakKind kind{};
  std::vector<LeakHolder> holders;  ///< The most useful first.
  std::string class_name;
  std::uint64_t objects = 0;  ///< Of that class, under the first holder.
  Amount freed;               ///< If all the holders let go.
  double growth_bytes_per_s = 0;
  GcIndex from{};  ///< The window in which it grew. The figures above are of the state after `to`.
  GcIndex to{};
  bool some_released = false;       ///< Other objects came and went in the same holder.
  bool release_known = true;        ///< False if the window has a gap.
  bool torn_down = false;           ///< It was let go as the program ended.
  bool only_possibly_held = false;  ///< It hangs on stack words, which may be stale.
  bool awaits_finalizer = false;
  bool in_virtual_threads = false;
  std::string outside_heap;         ///< What the objects stand for outside the heap, if anything.
  std::vector<std::string> sites;   ///< Of those that were sampled, the heaviest first.
  bool sites_are_of_class = false;  ///< None was sampled, so the sites are those of others of the class.
  GrowthSeries series;

  std::vector<std::string> site_classes;  ///< The class that each of `sites` made.
  /// Where the container's own nodes or arrays were allocated: the frames from there down to the program's
  /// code. Empty if none of them was sampled.
  std::vector<std::string> inserted_at;
  Amount grown;  ///< What the holders gained in the window. The rest of `freed` was there before.
  std::optional<double> seconds_to_full;  ///< Empty if the limits are unknown.
  Limit limit = Limit::heap;
  bool limit_is_assumed = false;  ///< The trace does not give that limit.
  bool is_too_small = false;      ///< In `watch`: too little has been gained so far to call it a leak.
  /// Holders that are not listed have them too. `freed` is then what the objects hold.
  bool has_other_holders = false;
  std::string pattern;  ///< What the names of the leaked threads or classes have in common.
  GrowthEvidence evidence;
  std::vector<KeySource> key_sources;  ///< Of the new entries, in the state after `to`.
  std::optional<Keys> keys;            ///< Only where a query has read them from a trace with values.
};

struct RuledOut {
  std::string holder;  ///< Empty for garbage.
  NotALeak reason{};
  std::uint64_t bytes = 0;  ///< At the most.
  GcIndex since{};          ///< For a plateau, turnover or undecided growth: when it began.
  GrowthSeries series;
  std::int64_t grown_bytes = 0;  ///< What it gained from `since` on.
  bool grew_steadily = false;
  std::string detail;  ///< For `bounded`, the bound.
};

struct LeakOptions {
  /// Growth that would take longer than this to reach a limit is watched, and is no leak.
  double horizon_seconds = 30 * 24 * 3600;
};

struct LeakReport {
  Verdict verdict = Verdict::inconclusive;
  std::vector<Leak> findings;       ///< Fastest growth first.
  std::vector<RuledOut> ruled_out;  ///< Undecided ones first, then the largest.
  std::string doubt;                ///< Why the verdict is inconclusive.
  std::string advice;               ///< What to record instead.
  GrowthSeries live;                ///< All that is strongly held, in each state that was examined.
  std::vector<Leak> watch;          ///< Steady growth that is too slow or too small to be called a leak.
  std::optional<OutOfMemory> out_of_memory;
  double horizon_seconds = 0;
  /// The recording is long enough, and the evidence clear enough, that more of it is unlikely to change the
  /// verdict.
  bool settled = false;
};

/// A state that the verdict examines.
struct Moment {
  GcIndex collection{};
  std::uint64_t time_ns = 0;
  std::uint64_t allocated_bytes = 0;  ///< Since recording began. This is the clock that growth is read by.
  bool follows_gap = false;           ///< Ids changed since the previous moment.
};

struct Timeline {
  std::vector<Moment> moments;
  bool ends_with_program = false;
  bool ends_short_of_memory = false;
  /// The bytes allocated at each site, for the program's own classes.
  std::map<std::string, std::map<SiteId, double>> sites_by_class;
  /// The heap after that collection, with identity. Asked for once each, in ascending order.
  std::function<Snapshot(GcIndex)> load;
  std::uint64_t max_heap_bytes = 0;  ///< 0 if unknown.
};

/// Replays the trace once, and searches one state whole; two if the program leaks and then exits.
/// docs/leaks.md explains the method.
LeakReport find_leaks(Replay& replay, const Descriptions& descriptions = built_in_descriptions(),
                      const Progress& progress = {}, const LeakOptions& options = {});
/// The same method on states from anywhere. It searches each of them whole.
LeakReport find_leaks(const Timeline& timeline, const Structures& structures, const Progress& progress = {},
                      const LeakOptions& options = {});

/// The words that outputs use, which are the enumerators' names.
std::string_view name_of(Verdict verdict);
std::string_view name_of(LeakKind kind);
std::string_view name_of(NotALeak reason);
std::string_view name_of(Limit limit);

}  // namespace heapreel
