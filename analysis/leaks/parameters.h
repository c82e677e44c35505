// The parameters of the verdict's model. docs/leaks.md explains the method.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace heapreel::leak_parameters {

// The window.
/// The first part of a run is its warm-up, and the rest is the window in which growth is measured.
inline constexpr double warm_up_share = 1.0 / 3;
/// If less of the run's allocation falls in the window, the program was idle, and only allocation sets its
/// start.
inline constexpr double idle_share = 0.01;
/// The warm-up lasts longer if the program is still loading its classes, but leaves this much of the run.
inline constexpr double shortest_window_share = 0.25;
/// Start-up is over when only this many classes remain to be loaded.
inline constexpr std::size_t classes_after_start_up = 100;
/// It goes on while those come this many times as fast as they would if spread over the rest of the run.
inline constexpr double start_up_loading_factor = 2;
/// The last part of a program's life may be its tear-down.
inline constexpr double tear_down_share = 0.08;
/// A clean verdict from before the tear-down stands alone if it leaves at most this share of the run
/// unjudged.
inline constexpr double unjudged_share = 1.75 * tear_down_share;
/// A program has survived an OutOfMemoryError if it runs on for this long, and for as long as it ran before.
inline constexpr std::uint64_t dying_ns = 10'000'000'000;
/// About this many states are read, spread over the collections, and as many again over the time.
inline constexpr std::size_t most_states = 64;
/// The window is cut into this many periods, each of which gives one reading of the growth.
inline constexpr std::size_t periods = 6;
/// With fewer readings than this from states, allocation order serves as the clock between the states.
inline constexpr std::size_t fewest_periods = 4;
/// Fewer periods than this give no interval at all. Each jump of a level that rises in jumps is one period.
inline constexpr std::size_t fewest_steps = 3;
/// An entry is long-lived once it is as old as this part of the window.
inline constexpr double long_lived_share = 1.0 / 3;

// The shape of growth.
/// Student's t for a two-sided 99% interval, by the number of periods.
inline constexpr std::array<double, 8> interval_factor{0, 0, 63.7, 9.92, 5.84, 4.60, 4.03, 3.71};
/// Growth is slowing if its rate falls by this share over the window.
inline constexpr double slowing_share = 0.2;
/// The fall must also be this many times its standard error.
inline constexpr double slowing_errors = 2.5;
/// Where the two clocks disagree, a fall is taken to be within this many standard errors of its reading.
inline constexpr double likely_errors = 2;
/// The share for a buffer, whose own copies speed up the clock, and for the count of long-lived entries.
inline constexpr double rough_slowing_share = 0.7;
/// Growth has stopped after this many times its longest earlier break. A doubling array needs over 2.
inline constexpr double overdue_factor = 2.5;
/// In a backlog, under this share of a period's gain is left of the first period's arrivals.
inline constexpr double backlog_share = 0.1;

// Whose growth it is.
/// Dead objects are like a holder's own if it has, on average, over this share of their classes' new objects.
inline constexpr double alike_share = 0.25;
/// Such deaths can explain a holder's growth only if they make up for over this share of its gain in objects.
inline constexpr double explained_share = 0.5;
/// Two holders have one cause if one refers to this share of the other's new entries. A cache of the latest
/// few does not.
inline constexpr double shared_share = 1.0 / 3;
/// A path of more references than this runs along a chain. No balanced tree is that deep.
inline constexpr std::uint32_t deepest_tree = 64;
/// Where entries cannot be counted, this many objects are taken for one.
inline constexpr double objects_in_an_entry = 10;

// How much it matters.
/// Less growth than this in the window proves nothing, however steady it is.
inline constexpr double least_bytes = 8 << 10;
/// The same for threads and for objects that own native memory.
inline constexpr double least_native_objects = 8;
/// What a program may allocate for good because it has loaded one more class, as it does while it starts.
inline constexpr double bytes_per_new_class = 16 << 10;
/// A fixed number of slots can be a bound only if this many were filled in the window.
inline constexpr double fewest_slots = 4;
/// For each of those, at most this many objects may have been added below slots that were full already.
inline constexpr double refilled_share = 0.25;
/// A fixed number of slots is a bound if filling them all would take at most this share of the free heap.
inline constexpr double bounded_heap_share = 0.5;
/// A weak cache removes its cleared entries. It keeps fewer of them than this share of those still to be
/// cleared.
inline constexpr double stale_share = 0.25;
/// A holder is mentioned if it has grown steadily by this much, or else if it is this large.
inline constexpr double mentioned_growth_bytes = 1 << 10;
inline constexpr double mentioned_bytes = 256 << 10;
/// A heap that is this full of live objects has as good as run out.
inline constexpr double full_heap_share = 0.9;
/// If the heap ran out, a holder that gained this share of it is a finding, however suddenly it grew.
inline constexpr double culprit_share = 0.25;

// What makes a verdict inconclusive.
/// A holder's growth of this much that is neither proven nor ruled out.
inline constexpr double doubted_bytes = 64 << 10;
/// Steady growth of the whole heap that no holder explains, if it is this much and this share of the heap.
inline constexpr double unexplained_bytes = 1 << 20;
inline constexpr double unexplained_share = 0.1;

// Limits that are assumed where the trace has none.
/// The kernel's default limit on process ids. Its limit on mappings, and common limits on open files, are
/// of that order too.
inline constexpr double assumed_threads = 32768;
inline constexpr double assumed_native_objects = 32768;
/// HotSpot's default CompressedClassSpaceSize, and the least that a class takes of it.
inline constexpr double assumed_metaspace_bytes = 1 << 30;
inline constexpr double assumed_bytes_per_class = 1 << 10;

/// Following a live JVM may stop once a leak has been clear for this long, or nothing for twice as long.
inline constexpr double settling_seconds = 20;

}  // namespace heapreel::leak_parameters
