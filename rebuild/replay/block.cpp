#include "rebuild/replay/block.h"

#include <array>

#include "tracing/format/shape_codec.h"
#include "tracing/format/slot_codec.h"

namespace heapreel {

namespace {

/// What one code of a run stands for.
struct CodeFacts {
  std::uint32_t type = ClassTable::max_classes;
  std::uint32_t base_bytes = 0;
  std::uint32_t fields = 0;
  std::uint8_t element_shift = 0;
  std::uint8_t slots_per_element = 0;
  bool has_length = false;
  bool is_plain = false;  ///< An instance or an array.
};

std::array<CodeFacts, 256> facts_by_code(const ShapeColumns& shapes, const ClassTable& classes) {
  std::array<CodeFacts, 256> table;
  for (std::size_t code = 1; code <= shapes.classes.size(); ++code) {
    const ClassId id = shapes.classes[code - 1];
    require_format(raw(id) < classes.size(), "an object has an unknown class");
    const ClassFacts& facts = classes[id];
    table.at(code) = {raw(id),
                      facts.base_bytes,
                      facts.fields,
                      facts.element_shift,
                      facts.slots_per_element,
                      facts.shape != Shape::instance,
                      !has_tail(facts.shape)};
  }
  return table;
}

}  // namespace

std::uint64_t Block::decode_shapes(const Chunk& chunk, const ClassTable& classes) {
  const ShapeColumns shapes(chunk);
  const Entry count = size();
  require_format(shapes.codes.size() == count && count <= max_run_start_bytes / word_bytes,
                 "a run has another number of entries than it says");
  const std::array<CodeFacts, 256> table = facts_by_code(shapes, classes);
  // Read ahead, so that an entry can take a length, or not, without a branch.
  std::vector<std::uint32_t> lengths;
  lengths.reserve(shapes.lengths.size() + 1);
  for (VarintReader column(shapes.lengths); !column.done();) lengths.push_back(column.get32());
  const std::size_t length_count = lengths.size();
  lengths.push_back(0);

  rows_.resize(count + 1);
  Row* const rows = rows_.data();
  const std::uint64_t alignment = classes.alignment();
  std::vector<Entry> dead_entries;
  std::size_t next_length = 0;
  std::uint64_t offset = 0;
  std::uint64_t slot = 0;
  std::uint64_t dead_words = 0;
  std::uint64_t left_out = 0;
  for (Entry entry = 0; entry < count; ++entry) {
    require_format(offset < max_run_start_bytes / word_bytes && next_length <= length_count,
                   "a run is longer than the limit of 16 MiB, or lacks lengths");
    const CodeFacts& facts = table[shapes.codes[entry]];
    const std::uint64_t length = lengths[next_length] & (0 - std::uint32_t{facts.has_length});
    next_length += std::size_t{facts.has_length};
    const std::uint64_t exact = facts.base_bytes + (length << facts.element_shift);
    const std::uint64_t bytes = align_up(exact, alignment);
    const std::uint64_t elements = length * facts.slots_per_element;
    const std::uint32_t spare = ((bytes - exact) >> facts.element_shift) & 0xff;
    rows[entry] = {static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(slot),
                   facts.type | spare << 24};
    offset += bytes / word_bytes;
    slot += facts.fields + elements;
    if (facts.is_plain && elements <= max_inline_elements) [[likely]]
      continue;
    if (facts.type == dead) {
      const std::uint32_t words = lengths[next_length++];
      require_format(shapes.codes[entry] == shape_code::dead_space && words > 0,
                     "an entry has no class or no size");
      dead_entries.push_back(Entry{entry});
      dead_words += words;
      offset += words;
    } else {
      left_out += elements;
      incomplete_.push_back({entry, facts.fields});
    }
  }
  require_format(offset == end() - first && (offset | slot) >> 32 == 0 && next_length == length_count,
                 "a run's objects do not fill its range");
  require_format(header.objects == Amount{count - dead_entries.size(), (offset - dead_words) * word_bytes},
                 "a run's totals differ from its objects");
  rows[count] = {static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(slot), dead};
  index_rows(dead_entries);
  return left_out;
}

void Block::index_rows(const std::vector<Entry>& dead_entries) {
  cells_.resize(rows_[size() - 1].offset / cell_words + 1);
  // Whether a row starts a new cell is unpredictable, so a mask clears the bits instead of a branch.
  std::uint32_t bits = 0;
  std::uint32_t last_cell = 0;
  for (const Row& row : std::span(rows_.data(), size())) {
    const std::uint32_t cell = row.offset / cell_words;
    bits = (bits & (0 - static_cast<std::uint32_t>(cell == last_cell))) | 1U << row.offset % cell_words;
    cells_[cell].entries = cells_[cell].objects = bits;
    last_cell = cell;
  }
  for (const Entry entry : dead_entries) {
    cells_[rows_[entry].offset / cell_words].objects &= ~(1U << rows_[entry].offset % cell_words);
  }
  recount();
}

void Block::decode_slots(const Chunk* chunk, const PositionScale& scale) {
  slots = PositionColumn(first_slot(size()), scale.last());
  const std::vector<Incomplete> incomplete = std::move(incomplete_);
  if (chunk == nullptr) return slots.set_null(0, slots.size());

  const std::vector<ByteSpan> columns = unpack_columns(*chunk, 2);
  SlotDecoder decoder(columns[0], columns[1], scale.last());
  std::size_t expected = slots.size();
  for (const Incomplete& object : incomplete) expected -= slot_count(object.entry) - object.inline_slots;
  require_format(decoder.remaining() == expected, "a run has another number of slots than its objects");

  Entry begin = 0;
  for (const Incomplete& object : incomplete) {
    const std::uint32_t inline_end = first_slot(object.entry) + object.inline_slots;
    decode_stretch(decoder, begin, object.entry + 1, inline_end);
    slots.set_null(inline_end, first_slot(object.entry + 1));
    begin = object.entry + 1;
  }
  decode_stretch(decoder, begin, size(), slots.size());
}

// One loop over all the slots, since a loop for each object would end unpredictably.
void Block::decode_stretch(SlotDecoder& decoder, Entry begin, Entry end, std::uint32_t end_slot) {
  const std::uint32_t begin_slot = first_slot(begin);
  // By slot: the object's offset at its first slot, and 0 at the others.
  thread_local std::vector<std::uint32_t> scratch;
  scratch.assign(end_slot - begin_slot + 1, 0);
  std::uint32_t* const holders = scratch.data();
  for (const Row& row : std::span(&rows_[begin], end - begin))
    holders[row.first_slot - begin_slot] = row.offset;
  SlotDecoder local = decoder;  // Which can live in registers.
  const Position base = first;
  std::uint32_t holder = 0;
  for (std::uint32_t slot = begin_slot; slot < end_slot; ++slot) {
    holder = std::max(holder, holders[slot - begin_slot]);
    slots.set(slot, local.get(base + holder));
  }
  decoder = local;
}

void Block::release() {
  rows_ = Column<Row>();
  ids = Column<ObjectId>();
  slots = {};
  sources = {};
}

void Block::undecode() {
  release();
  cells_ = std::vector<Cell>();
  incomplete_.clear();
  objects_ = header.objects;
  has_dead_slots_ = false;
}

void Block::kill(Entry entry) {
  if (!is_object(entry)) return;
  objects_ -= {1, bytes(entry)};
  has_dead_slots_ |= slot_count(entry) > 0;
  rows_[entry].shape = dead;
  cells_[rows_[entry].offset / cell_words].objects &= ~(1U << rows_[entry].offset % cell_words);
}

void Block::recount() {
  std::uint32_t entries = 0;
  std::uint32_t objects = 0;
  for (Cell& cell : cells_) {
    cell.entries_before = entries;
    cell.objects_before = objects;
    entries += count_bits(cell.entries);
    objects += count_bits(cell.objects);
  }
}

}  // namespace heapreel
