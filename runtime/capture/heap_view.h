// The seam between the recorder and a runtime. HotSpot stands behind it, and in tests a fake heap does.
// The recorder reads objects straight from memory, as Encoding says; the view answers everything else.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "runtime/capture/object_starts.h"
#include "tracing/format/event_columns.h"
#include "tracing/format/range_set.h"

namespace heapreel {

class ConcurrentView;

/// Reads the references of a collector that keeps bits of its own in them, and updates them lazily. For any
/// word at all, it gives the address that the object has now, or null. Only while the program is stopped.
class ReferenceDecoder {
 public:
  virtual ~ReferenceDecoder() = default;
  virtual Address decode(std::uint64_t reference) const = 0;
  /// In place.
  virtual void decode_all(std::span<std::uint64_t> references) const = 0;
  /// For an address that was current when references had these bits.
  virtual Address update(Address address, std::uint64_t bits) const = 0;
};

/// How objects look in memory. The runtime's side of the seam fills it in.
struct Encoding {
  Range reserved;
  std::uint32_t alignment = 8;
  std::uint32_t reference_bytes = 8;
  // A 4-byte reference is `reference_base + (value << reference_shift)`, or null if it is 0.
  std::uint64_t reference_base = 0;
  std::uint32_t reference_shift = 0;
  const ReferenceDecoder* decoder = nullptr;  ///< For 8-byte references that are no plain addresses.
  // An object's class key is `(the word at class_offset >> class_shift) & class_mask`.
  std::uint32_t class_offset = 0;
  std::uint32_t class_shift = 0;
  std::uint64_t class_mask = ~std::uint64_t{0};
  std::uint32_t class_spacing_shift = 0;  ///< The keys of two classes seldom differ only in so many low bits.
  std::uint32_t length_offset = 0;

  // The rest is about an object's first word.
  /// A copying collection overwrites the original's first word with the copy's address, and sets these bits.
  std::uint64_t forwarding_bits = 0;
  /// Those bits mean instead that an array is still being cleared, and does not count yet.
  bool marks_unfinished_arrays = false;
  /// For most objects, `word & usual_mask` is `usual_bits`. It only helps to guess where an object starts.
  std::uint64_t usual_mask = 0;
  std::uint64_t usual_bits = 0;
  /// The whole word, for a filler. An object can have it too.
  std::uint64_t filler_word = 0;
};

/// What it takes to step over an object and to find its references.
struct Layout {
  const std::uint32_t* offsets = nullptr;  ///< Of the reference fields, ascending.
  std::uint32_t offset_count = 0;
  ClassId id = ClassId::none;
  std::uint32_t base_bytes = 0;  ///< For an instance, its aligned size.
  Shape shape = Shape::instance;
  std::uint8_t element_shift = 0;
  bool filler = false;
  bool may_be_filler = false;
};

struct Region {
  Space space;
  /// Below this, what is not marked in HeapMap::marks is dead and must not be read.
  Address marked_below{};
};

struct HeapMap {
  std::vector<Region> regions;           ///< In ascending order of address.
  RangeSet unused;                       ///< Inside a region's used part, but holding no objects yet.
  const std::uint64_t* marks = nullptr;  ///< One bit for each `alignment` bytes of the reserved range.
};

/// What can be told about a pause before the collector has done anything.
enum class Outlook : std::uint8_t {
  unknown,        ///< It may compact the heap, or fail to copy some objects.
  marks,          ///< It moves nothing.
  likely_copies,  ///< It copies the young generation, unless far more survives than lately.
  copies,         ///< It copies the young generation whatever survives, and leaves the originals readable.
};

/// The heap as a pause begins.
struct Opening {
  HeapMap map;
  std::string gap;  ///< If objects may have moved since the last collection, why.
  Outlook outlook = Outlook::unknown;
};

/// What a collection did. Whatever is no longer used, and is in none of these sets, was freed.
struct Outcome {
  HeapMap map;
  CollectionInfo info;         ///< Without the times.
  bool compacted = false;      ///< Any object may have moved.
  RangeSet evacuated;          ///< Emptied, and still readable, with forwarding words.
  RangeSet unmoved;            ///< Not emptied: some objects left and the others stayed. Nothing moved in.
  bool moves_complete = true;  ///< Every object that moved was in `evacuated`.
  bool marked = false;         ///< The marks may show more objects as dead than they did.
  /// In the objects that stayed, it wrote only to slots that pointed into the young generation.
  bool only_young_slots_changed = false;
  bool frees_whole_regions = false;  ///< An evacuated region is free up to its end, and still mapped.
};

/// The parts of the regions of the wanted kinds that objects and fillers tile.
template <typename Wanted>
RangeSet filled(const HeapMap& map, const Wanted& wanted) {
  std::vector<Range> used;
  for (const Region& region : map.regions) {
    if (wanted(region.space.kind)) used.push_back(region.space.used());
  }
  return RangeSet(std::move(used)) - map.unused;
}

inline RangeSet filled(const HeapMap& map) {
  return filled(map, [](SpaceKind) { return true; });
}

constexpr bool is_eden(SpaceKind kind) { return kind == SpaceKind::eden; }

/// Every call is made while the program is stopped, except that `layout`, `tail_words` and `read_tail` are
/// also called for a copy of eden between two pauses. Any may throw, which ends the recording.
class HeapView {
 public:
  virtual ~HeapView() = default;

  virtual const Encoding& encoding() const = 0;
  /// Null unless the collector is concurrent. That view then takes the place of the next two calls.
  virtual ConcurrentView* concurrent() { return nullptr; }
  virtual Opening begin_collection() = 0;
  virtual Outcome end_collection() = 0;
  /// Takes the place of `end_collection` in a pause that did nothing to the heap. Without the times.
  virtual CollectionInfo end_observation() = 0;

  /// Completes a map of the concurrent view.
  virtual void add_unused(HeapMap& /*map*/) {}

  /// Takes in the classes that were loaded or unloaded. Call it in a pause before objects are described.
  virtual void list_classes() {}
  /// Changes whenever a class key may have changed its meaning.
  virtual std::uint64_t class_epoch() const = 0;

  // These three are called from several threads at once.
  /// Null if `key` is no class. Unless `from_object`, it may be any number, and must not be followed.
  virtual const Layout* layout(std::uint64_t key, bool from_object) = 0;
  virtual std::uint32_t tail_words(Address object, const Layout& layout) const = 0;
  /// Sets those of `slots` that hold a reference. They come in null.
  virtual void read_tail(Address object, const Layout& layout, const ObjectStarts& starts,
                         std::span<Address> slots) const = 0;

  /// Only roots whose target `starts` may contain.
  virtual RootSet roots(const ObjectStarts& starts) = 0;
};

}  // namespace heapreel
