// The objects of one run, as replay holds them: 14 bytes an object, 4 a slot, and 8 more once it has moved.
// Slots hold positions, as in the trace, so a collection costs only the runs that it drops and adds.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "rebuild/heap/column.h"
#include "rebuild/heap/state.h"
#include "rebuild/replay/class_table.h"
#include "rebuild/replay/position_column.h"
#include "tracing/format/bits.h"
#include "tracing/format/messages.h"
#include "tracing/format/slot_codec.h"

namespace heapreel {

/// An object or a stretch of dead space, by its place in its block.
using Entry = std::uint32_t;
inline constexpr Entry no_entry = std::numeric_limits<Entry>::max();

class Block {
 public:
  Block(const RunHeader& run, State described_at, Position first_position, SpaceKind space_kind)
      : header(run), origin(described_at), first(first_position), space(space_kind), objects_(run.objects) {}

  RunHeader header;
  State origin;  ///< The checkpoint that described it.
  Position first;
  SpaceKind space;
  std::uint64_t first_number = 0;  ///< How many entries lie before it in its BlockList.
  bool patched = false;            ///< Its slots have changed since a reader last cleared this.

  /// An object's id is `first_id` plus its offset in words, unless `ids` has one for each entry.
  ObjectId first_id{};
  Column<ObjectId> ids;
  PositionColumn slots;
  /// Only right after the collection that made this block: where each entry was before, or null.
  PositionColumn sources;

  Position end() const { return first + header.range.bytes() / word_bytes; }
  const Amount& objects() const { return objects_; }

  // These throw FormatError. The rest of the class needs `decode_shapes` first.
  /// Returns how many slots the run leaves to completions.
  std::uint64_t decode_shapes(const Chunk& chunk, const ClassTable& classes);
  /// With no chunk, every slot is null.
  void decode_slots(const Chunk* chunk, const PositionScale& scale);
  bool is_decoded() const { return !cells_.empty(); }
  /// Keeps only what `find_object` and `rank` need.
  void release();
  /// Back to how the checkpoint described it.
  void undecode();

  Entry size() const { return header.entries; }
  bool is_object(Entry entry) const { return rows_[entry].shape != dead; }
  ClassId type(Entry entry) const { return ClassId{rows_[entry].shape & ClassTable::max_classes}; }
  Position position(Entry entry) const { return first + rows_[entry].offset; }
  std::uint64_t bytes(Entry entry) const {
    return (rows_[entry + 1].offset - rows_[entry].offset) * word_bytes;
  }
  std::uint32_t length(Entry entry, const ClassTable& classes) const {
    const ClassFacts& facts = classes[type(entry)];
    if (facts.shape == Shape::instance) return 0;
    return ((bytes(entry) - facts.base_bytes) >> facts.element_shift) - (rows_[entry].shape >> 24);
  }
  ObjectId id(Entry entry) const {
    return ids.empty() ? ObjectId{raw(first_id) + rows_[entry].offset} : ids[entry];
  }
  /// `entry` may be `size()`.
  std::uint32_t first_slot(Entry entry) const { return rows_[entry].first_slot; }
  std::uint32_t slot_count(Entry entry) const { return first_slot(entry + 1) - first_slot(entry); }
  /// The same class and length.
  bool has_shape_of(Entry entry, const Block& other, Entry its_entry) const {
    return rows_[entry].shape == other.rows_[its_entry].shape && bytes(entry) == other.bytes(its_entry);
  }

  // These take any position, and return `no_entry` unless something starts there.
  bool has_object_at(Position position) const { return starts_at(position, &Cell::objects); }
  Entry find_entry(Position position) const { return find(position, &Cell::entries); }
  Entry find_object(Position position) const { return find(position, &Cell::objects); }
  /// `has_object_at` as 1 or 0, without a branch.
  std::size_t object_bit(Position position) const {
    const std::uint64_t offset = position - first;
    const std::size_t inside = offset / cell_words < cells_.size() ? 1 : 0;
    return (cells_[offset / cell_words & (0 - inside)].objects >> offset % cell_words) & inside;
  }
  /// How many of the block's objects lie before the one at `position`.
  std::uint32_t rank(Position position) const {
    const Cell& cell = cells_[(position - first) / cell_words];
    return cell.objects_before + count_bits(cell.objects & low_bits((position - first) % cell_words));
  }

  /// These ask the processor for what the lookups of a position, and the questions about an entry, will read.
  /// Unless such a function is inlined early, GCC takes it for one without effect and drops the call.
  [[gnu::always_inline]] void prefetch_cell(Position position) const {
    if (const std::uint64_t cell = (position - first) / cell_words; cell < cells_.size())
      __builtin_prefetch(&cells_[cell]);
  }
  [[gnu::always_inline]] void prefetch_row(Entry entry) const {
    __builtin_prefetch(&rows_[entry]);
    __builtin_prefetch(&rows_[entry + 1]);
  }

  /// Turns an object into dead space, which keeps its slots. `rank` is wrong until `recount`.
  void kill(Entry entry);
  void recount();
  /// Calls `visit(first, last)` for stretches of `slots` that together are those of the objects.
  template <typename Visit>
  void for_object_slots(const Visit& visit) const {
    if (!has_dead_slots_) return visit(std::size_t{0}, slots.size());
    for (Entry entry = 0; entry < size(); ++entry) {
      if (is_object(entry)) visit(first_slot(entry), first_slot(entry + 1));
    }
  }

 private:
  static constexpr std::uint32_t dead = ClassTable::max_classes;
  static constexpr std::uint32_t cell_words = 32;

  struct Row {
    std::uint32_t offset;  ///< In words.
    std::uint32_t first_slot;
    /// The class in the low 24 bits, and above them how many more elements would fit in the object's padding.
    std::uint32_t shape;
  };
  /// One bit for each word of a stretch.
  struct Cell {
    std::uint32_t entries = 0;
    std::uint32_t objects = 0;
    std::uint32_t entries_before = 0;
    std::uint32_t objects_before = 0;
  };
  /// An object whose slots after the first few come as completions.
  struct Incomplete {
    Entry entry;
    std::uint32_t inline_slots;
  };

  bool starts_at(Position position, std::uint32_t Cell::*bits) const {
    const std::uint64_t offset = position - first;
    return offset / cell_words < cells_.size() &&
           ((cells_[offset / cell_words].*bits >> offset % cell_words) & 1) != 0;
  }
  Entry find(Position position, std::uint32_t Cell::*bits) const {
    if (!starts_at(position, bits)) return no_entry;
    const Cell& cell = cells_[(position - first) / cell_words];
    return cell.entries_before + count_bits(cell.entries & low_bits((position - first) % cell_words));
  }
  void decode_stretch(SlotDecoder& decoder, Entry begin, Entry end, std::uint32_t end_slot);
  void index_rows(const std::vector<Entry>& dead_entries);

  Column<Row> rows_;  ///< With one more at the end.
  std::vector<Cell> cells_;
  std::vector<Incomplete> incomplete_;
  Amount objects_;
  bool has_dead_slots_ = false;
};

}  // namespace heapreel
