// Reads generational ZGC's own structures: its two generations, its pages and their forwarding tables.
//
// HotSpot exports too little of them, so the generations are found by what they point to, and checked against
// the heap's count of collections. An *offset* is an address less the heap's base.
#pragma once

#include <array>
#include <vector>

#include "runtime/hotspot/vm_structs.h"

namespace heapreel::hotspot {

enum class ZGeneration : std::uint8_t { young, old };
enum class ZPhase : std::uint32_t { marking, marked, relocating };

/// A generation rests in `relocating` between two cycles.
struct ZProgress {
  ZPhase phase{};
  std::uint32_t sequence = 0;  ///< One more than the cycles that have begun.

  friend bool operator==(const ZProgress&, const ZProgress&) = default;
};

/// A page's marks: two bits for each unit, in 64 segments, of which only the live ones mean anything.
struct ZLiveMap {
  std::uint32_t sequence = 0;  ///< Of the cycle that marked something in it.
  std::uint64_t live_segments = 0;
  Address bits{};
  std::uint64_t bit_count = 0;
};

struct ZPage {
  enum class Size : std::uint8_t { small, medium, large };

  Range range;
  Address top{};
  Size size{};
  ZGeneration generation{};
  bool is_eden = false;
  /// Objects went into it since its generation's last marking began, so it was not marked.
  bool is_allocating = false;
  std::uint32_t unit_bytes = 0;  ///< Objects begin at multiples of this.
  ZLiveMap live_map;
};

/// Where the objects of one relocated page went. It lasts until just after its generation's next Mark End.
struct ZForwarding {
  Range page;
  std::uint64_t unit_shift = 0;
  Address users{};  ///< A count of 32 bits, which is 0 once every object has moved.
  Address entries{};
  std::uint64_t entry_count = 0;  ///< A power of two.

  // An entry is a word. It is 0 if it is unused.
  static std::uint64_t from_unit(std::uint64_t entry) { return entry >> 46; }
  static std::uint64_t to_offset(std::uint64_t entry) { return entry << 18 >> 19; }
};

/// Unless it says otherwise, call it while the program is stopped.
class ZHeap {
 public:
  static constexpr unsigned granule_shift = 21;

  /// Call while the program runs. Throws Unsupported.
  ZHeap(const VmStructs& vm, Address collected_heap);

  /// Its start is the heap's base.
  Range reserved() const { return reserved_; }
  /// The bits of a reference that is up to date.
  std::uint64_t good_bits() const { return load<std::uint64_t>(good_bits_); }

  // These three may be called while the program runs.
  ZProgress progress(ZGeneration generation) const { return load<ZProgress>(progress_.at(raw(generation))); }
  std::uint64_t used_bytes() const { return sum(used_); }
  std::uint64_t committed_bytes() const { return sum(capacity_); }

  // These two are in ascending order of address.
  std::vector<ZPage> pages() const;
  std::vector<ZForwarding> forwardings(ZGeneration generation) const;

  /// Null if the generation's last relocation left that page alone.
  Address forwarding_at(ZGeneration generation, Address address) const {
    return load(forwarding_tables_[raw(generation)] +
                ((address - reserved_.begin) >> granule_shift) * word_bytes);
  }
  ZForwarding read_forwarding(Address forwarding) const {
    return {read_range(forwarding + forwarding_page_), load<std::uint64_t>(forwarding + forwarding_shift_),
            forwarding + forwarding_users_, forwarding + forwarding_bytes_,
            load<std::uint64_t>(forwarding + forwarding_count_)};
  }

 private:
  void find_generations(const VmStructs& vm, Address collected_heap, Address z_heap);
  void find_sizes(const VmStructs& vm, Address allocator);
  Range read_range(Address place) const {
    const auto [offset, second] = load<std::array<std::uint64_t, 2>>(place);
    return {reserved_.begin + offset, reserved_.begin + (ranges_have_sizes_ ? offset + second : second)};
  }
  ZPage read_page(Address page) const;
  static std::uint64_t sum(const std::vector<Address>& counters);

  Range reserved_;
  Address good_bits_{};
  Address page_table_{};
  std::array<Address, 2> progress_{};
  std::array<Address, 2> forwarding_tables_{};
  std::vector<Address> used_;
  std::vector<Address> capacity_;
  std::uint32_t small_unit_bytes_;
  std::uint32_t medium_unit_bytes_;
  bool ranges_have_sizes_;
  std::uint64_t page_type_, page_sequence_, page_range_, page_top_, page_live_map_;
  std::uint64_t forwarding_page_, forwarding_shift_, forwarding_users_, forwarding_count_, forwarding_bytes_;
};

}  // namespace heapreel::hotspot
