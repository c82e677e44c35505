// Reads Shenandoah's own structures: its regions, its marks, and the byte that says what it is doing.
//
// HotSpot exports only the regions. The marks are found by what they point to, and the byte by how it
// changes.
#pragma once

#include <atomic>
#include <vector>

#include "runtime/hotspot/jvm.h"

namespace heapreel::hotspot {

/// Bits of the collector's state, which is 0 between two cycles.
namespace shenandoah_state {
inline constexpr std::uint8_t forwarded = 1;
inline constexpr std::uint8_t marking = 2;
inline constexpr std::uint8_t evacuating = 4;
inline constexpr std::uint8_t updating = 8;
inline constexpr std::uint8_t weak_roots = 16;
inline constexpr std::uint8_t all = 31;
}  // namespace shenandoah_state

struct ShenandoahRegion {
  enum class Use : std::uint8_t {
    empty,
    regular,
    pinned,
    humongous_start,
    humongous_rest,
    collection_set,
    trash
  };

  Use use{};
  Range range;
  Address top{};
  /// The top at the start of marking (TAMS). What lies above it is not marked, and counts as live.
  Address marked_below{};

  bool has_objects() const { return use != Use::empty && use != Use::trash; }
  bool is_humongous() const { return use == Use::humongous_start || use == Use::humongous_rest; }
};

class ShenandoahHeap {
 public:
  /// Throws Unsupported.
  explicit ShenandoahHeap(const Jvm& jvm);

  /// In ascending order of address. While the program runs, it is only a hint.
  std::vector<ShenandoahRegion> regions() const;
  /// Where the marks of the region that begins at `bottom` lie: two bits for each unit of alignment.
  Address marks_of(Address bottom) const {
    return bitmap_ + (bottom - jvm_.encoding.reserved.begin) / jvm_.encoding.alignment / 4;
  }
  std::uint64_t committed_bytes() const {
    return load<std::uint64_t>(jvm_.heap + jvm_.vm["ShenandoahHeap::_committed"]);
  }

  /// From any thread. 0 until `has_found_state`.
  std::uint8_t state() const;
  bool has_found_state() const { return state_ != Address::null; }
  /// Call these around each pause. The first Init Mark gives the byte away.
  void begin_search();
  void end_search();

 private:
  const Jvm& jvm_;
  std::vector<ShenandoahRegion::Use> uses_;  ///< By the JVM's number for a region's state.
  Address bitmap_{};
  Address marked_tops_{};
  std::vector<std::uint8_t> bytes_before_;
  std::atomic<Address> state_{};
};

}  // namespace heapreel::hotspot
