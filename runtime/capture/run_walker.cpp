#include "runtime/capture/run_walker.h"

#include <algorithm>
#include <array>

#include "runtime/capture/processor.h"

namespace heapreel {
namespace {

/// The walk takes this much of the heap at a time. It copies the window's references aside, and then encodes
/// them together.
constexpr std::uint64_t window_bytes = 16 << 10;
constexpr std::uint64_t slotless_bytes = 64 << 10;
constexpr std::uint64_t walk_prefetch_bytes = 4096;
constexpr std::uint32_t short_length = 0x80;

/// The size of the object at `at`, or 0 if that is not a known class's object that ends by `limit`.
std::uint64_t plausible_bytes(Address at, Address limit, ObjectReader& reader) {
  if (limit - at < reader.encoding().class_offset + word_bytes) return 0;
  const Layout* layout = reader.layout(class_key(reader.encoding(), reader.memory(at)), false);
  if (layout == nullptr || layout->base_bytes > limit - at) return 0;
  const std::uint64_t bytes = reader.bytes(*layout, reader.length(at, *layout));
  return bytes <= limit - at ? bytes : 0;
}

/// `Header` is a HeaderOffsets. Knowing it at compile time leaves the inner loop enough registers.
template <typename Reference, typename Header>
class Walker {
 public:
  Walker(const Piece& piece, const HeapMap& map, CaptureWorkers& workers, Worker& worker)
      : piece_(piece), map_(map), workers_(workers), worker_(worker), encoding_(worker.reader.encoding()) {
    const std::size_t most_slots =
        window_bytes / sizeof(Reference) + max_inline_elements + 2 * Stride::stretch;
    worker.references.resize(most_slots);
    worker.holders.resize(most_slots);
  }

  std::optional<std::vector<WalkedRun>> walk() {
    std::vector<WalkedRun> runs;
    for (at_ = piece_.starts.begin; at_ < piece_.starts.end;) {
      if (!walk_run()) return std::nullopt;
      runs.push_back(std::move(run_));
    }
    return runs;
  }

 private:
  bool walk_run() {
    run_ = {};
    dead_ = {};
    worker_.shapes.reset();
    worker_.slots.reset();
    worker_.strides.clear();
    const Address begin = at_;
    const Address end =
        std::min(piece_.starts.end, begin + std::min(max_run_start_bytes, 4 * workers_.task_bytes()));
    while (at_ < end && !worker_.shapes.is_full()) {
      if (!walk_window(end)) return false;
    }
    RunHeader& header = run_.header;
    header.range = {begin, at_};
    header.entries = worker_.shapes.size();
    header.objects = {header.entries - dead_.objects, header.range.bytes() - dead_.bytes};
    header.restated = piece_.restated;
    run_.shapes = worker_.shapes.chunk(workers_.side(), 0);
    if (piece_.has_slots) {
      run_.slots =
          pack_columns({ChunkKind::slots, workers_.side()}, {worker_.slots.codes(), worker_.slots.details()});
    }
    return true;
  }

  bool walk_window(Address end) {
    const std::uint64_t first_cell = workers_.starts.cell_of(at_);
    window_ = encoding_.reserved.begin + first_cell * ObjectStarts::cell_bytes;
    end = std::min(end, window_ + window_bytes);
    const std::size_t cells = align_up(end - window_, ObjectStarts::cell_bytes) / ObjectStarts::cell_bytes;
    std::fill_n(is_start_.begin(), cells * 64, 0);
    shapes_ = worker_.shapes.open(window_bytes / word_bytes + 1);
    slot_count_ = 0;
    const Address plain_end = std::min(end, Address{raw(piece_.limit) - Stride::reach});
    while (at_ < end && !worker_.shapes.is_full()) {
      if (at_ >= piece_.marked_below) {
        walk_plain<false>(memory(plain_end));
      } else {
        walk_plain<true>(memory(std::min(plain_end, piece_.marked_below)));
      }
      if (at_ > piece_.limit || (at_ < end && !walk_one())) return give_up();
    }
    worker_.shapes.close(shapes_);
    if (piece_.has_slots) encode_slots();
    add_starts(first_cell, cells);
    return true;
  }

  Address memory(Address address) const { return worker_.reader.memory(address); }
  Reference* references() const { return reinterpret_cast<Reference*>(worker_.references.data()); }

  /// The fast path. It stops at the first object that is forwarded, very large, or of a class that the stride
  /// table lacks; with `OnlyMarked`, also at one that is not marked. It works on local copies of the members,
  /// since a byte store could alias them and force reloads. Its addresses, `end` included, are those of the
  /// memory that it reads.
  ///
  /// Each header gives the place of the next, so this waits on a chain of loads. Walking several stretches
  /// in turn, vector code, guessing object starts and prefetching further ahead are all no faster.
  template <bool OnlyMarked>
  void walk_plain(const Address end) {
    const StrideTable::Lookup strides = worker_.strides.lookup();
    const std::uint64_t size_mask = ~std::uint64_t{encoding_.alignment - 1};
    const std::uint64_t tag_mask = Header::tag_mask != 0 ? Header::tag_mask : strides.tag_mask;
    const std::uint64_t forwarding_bits = encoding_.forwarding_bits;
    const Address window = memory(window_);
    const Address limit = memory(piece_.limit);
    Reference* const references = this->references();
    std::uint16_t* const holders = worker_.holders.data();
    ShapeEncoder::Cursor shapes = shapes_;
    std::size_t slot = slot_count_;
    const Address begin = memory(at_);
    Address at = begin;
    while (at < end) {
      if (OnlyMarked && !is_marked(map_, encoding_, at_ + (at - begin))) break;
      __builtin_prefetch(pointer_to(at + walk_prefetch_bytes));
      __builtin_prefetch(pointer_to(at + walk_prefetch_bytes + 64));
      const auto class_word = load<std::uint64_t>(at + Header::class_offset);
      const Stride* stride = &strides.at(class_word);
      if (stride->tag != (class_word & tag_mask)) [[unlikely]] {
        stride = &strides.second(*stride);
        if (stride->tag != (class_word & tag_mask)) break;
      }
      if ((~load<std::uint64_t>(at) & forwarding_bits) == 0) [[unlikely]]
        break;
      const std::uint64_t any_length = load<std::uint32_t>(at + Header::length_offset);
      const Address next{(raw(at) + stride->rounded_base + (any_length << 31 >> stride->length_shift)) &
                         size_mask};
      const std::uint32_t length = any_length & stride->length_mask;
      const std::uint32_t count = stride->first_count + (any_length & stride->element_mask);
      const auto holder = static_cast<std::uint16_t>((at - window) / word_bytes);

      if (count > Stride::stretch || length >= short_length) [[unlikely]] {
        if (stride->length_mask == 0 || next - at >= slotless_bytes || next > limit) break;
        shapes.put_length(length);
        std::memcpy(references + slot, pointer_to(at + stride->first_offset), count * sizeof(Reference));
        fill_holders(holders + slot, holder, count);
        slot += count;
        for (std::uint64_t line = 0; line < walk_prefetch_bytes && next + line > at + walk_prefetch_bytes;
             line += 64) {
          __builtin_prefetch(pointer_to(next + line));
        }
      } else {
        *shapes.number = static_cast<std::uint8_t>(length);
        shapes.number += stride->length_mask & 1;
        std::memcpy(references + slot, pointer_to(at + stride->first_offset),
                    Stride::stretch * sizeof(Reference));
        fill_holders(holders + slot, holder, 2 * Stride::stretch);
        slot += count;
        std::memcpy(references + slot, pointer_to(at + stride->second_offset),
                    Stride::stretch * sizeof(Reference));
        slot += stride->second_count;
      }
      shapes.put_code(stride->code);
      is_start_[holder] = 0x80;
      at = next;
    }
    at_ += at - begin;
    shapes_ = shapes;
    slot_count_ = slot;
  }

  /// Writes eight at a time, so up to seven more than `count`.
  static void fill_holders(std::uint16_t* holders, std::uint16_t holder, std::size_t count) {
    using Eight [[gnu::vector_size(16)]] = std::uint16_t;
    const Eight eight = Eight{} + holder;
    for (std::size_t index = 0; index < count; index += 8)
      std::memcpy(holders + index, &eight, sizeof(eight));
  }

  /// The slow path, for one object or one stretch of dead space. False if the bytes are neither.
  bool walk_one() {
    if (at_ < piece_.marked_below && !is_marked(map_, encoding_, at_))
      return put_dead_space(next_marked() - at_);
    const Address bytes_at = memory(at_);
    if (encoding_.marks_unfinished_arrays && is_forwarded(encoding_, bytes_at))
      return !piece_.guessed && put_dead_space(worker_.reader.shape(at_).bytes);
    const Address copy = forwardee(encoding_, bytes_at);
    if (copy != Address::null && worker_.reader.reads_image()) {
      // After a wrong guess, this word can be anything. A real copy is an object of the second checkpoint.
      if (piece_.guessed && Header::class_offset == 0 && !workers_.starts.is_hidden(copy)) return false;
      run_.moved.push_back(at_);
    } else if (copy != Address::null) {
      // A failed collection can leave the originals of copied objects in place.
      return !piece_.guessed && encoding_.reserved.contains(copy) &&
             put_dead_space(worker_.reader.shape(copy).bytes);
    }
    const std::uint64_t room = piece_.limit - at_;
    if (room < Header::class_offset + word_bytes) return false;
    const Layout* layout =
        worker_.reader.layout(class_key(encoding_, worker_.reader.class_holder(at_)), !piece_.guessed);
    if (layout == nullptr || layout->base_bytes > room) return false;
    const std::uint32_t length = worker_.reader.length(at_, *layout);
    const std::uint64_t bytes = worker_.reader.bytes(*layout, length);
    if (layout->filler || bytes > room) return put_dead_space(bytes);

    const std::uint8_t code = worker_.shapes.code_of(layout->id);
    if (!has_tail(layout->shape) && copy == Address::null)
      worker_.strides.add(load<std::uint64_t>(bytes_at + Header::class_offset), *layout, code);
    shapes_.put_code(code);
    if (layout->shape != Shape::instance) shapes_.put_length(length);
    const std::size_t first = slot_count_;
    for (const std::uint32_t offset : std::span(layout->offsets, layout->offset_count)) {
      references()[slot_count_++] = load<Reference>(bytes_at + offset);
    }
    if (layout->shape == Shape::reference_array && length <= max_inline_elements) {
      std::memcpy(references() + slot_count_, pointer_to(bytes_at + layout->base_bytes),
                  length * sizeof(Reference));
      slot_count_ += length;
    } else if (layout->shape == Shape::reference_array || has_tail(layout->shape)) {
      run_.incomplete.push_back(at_);
    } else if (layout->shape == Shape::primitive_array && bytes >= slotless_bytes) {
      run_.slotless.push_back({at_, at_ + bytes});
    }
    const auto holder = static_cast<std::uint16_t>((at_ - window_) / word_bytes);
    fill_holders(&worker_.holders[first], holder, slot_count_ - first);
    is_start_[holder] = 0x80;
    at_ += bytes;
    return true;
  }

  bool put_dead_space(std::uint64_t bytes) {
    if (bytes > piece_.limit - at_) return false;
    shapes_.put_dead_space(bytes);
    dead_ += {1, bytes};
    at_ += bytes;
    return true;
  }

  Address next_marked() const {
    const Address end = std::min(piece_.marked_below, piece_.limit);
    Address at = at_;
    while (at < end) {
      const std::uint64_t bit = (at - encoding_.reserved.begin) >> std::countr_zero(encoding_.alignment);
      const std::uint64_t marks = map_.marks[bit / 64] >> bit % 64;
      at += (marks == 0 ? 64 - bit % 64 : std::countr_zero(marks)) * encoding_.alignment;
      if (marks != 0) break;
    }
    return std::min(at, end);
  }

  void encode_slots() {
    const Position base = workers_.scale.position(window_);
    const std::span<Reference> slots(references(), slot_count_);
    if (sizeof(Reference) == word_bytes || slot_code::far_bytes(workers_.scale.last()) == sizeof(Reference)) {
      to_positions(encoding_, slots);
      return worker_.slots.put(slots, worker_.holders.data(), base);
    }
    worker_.targets.clear();
    for (const Reference slot : slots)
      worker_.targets.push_back(workers_.scale.position(widen(encoding_, slot)));
    worker_.slots.put(worker_.targets, worker_.holders.data(), base);
  }

  void add_starts(std::uint64_t first_cell, std::size_t cells) {
    std::array<std::uint64_t, window_bytes / ObjectStarts::cell_bytes> bits{};
    for (std::size_t cell = 0; cell < cells; ++cell) bits[cell] = top_bits(&is_start_[cell * 64]);
    workers_.starts.merge(first_cell, bits.data(), cells);
  }

  bool give_up() const {
    if (!piece_.guessed) ObjectReader::throw_unparsable(at_);
    return false;
  }

  const Piece piece_;
  const HeapMap& map_;
  CaptureWorkers& workers_;
  Worker& worker_;
  const Encoding encoding_;
  WalkedRun run_;
  Amount dead_;
  Address at_{};
  Address window_{};
  ShapeEncoder::Cursor shapes_{};
  std::size_t slot_count_ = 0;
  alignas(16) std::array<std::uint8_t, window_bytes / word_bytes> is_start_{};  ///< In each byte's top bit.
};

template <std::uint32_t ClassOffset, std::uint32_t LengthOffset>
struct HeaderOffsets {
  static constexpr std::uint32_t class_offset = ClassOffset;
  static constexpr std::uint32_t length_offset = LengthOffset;
  /// The class fills the bytes between the two offsets. 0 where it shares the first word with other bits.
  static constexpr std::uint64_t tag_mask = ClassOffset == 0 ? 0
                                                             : ~std::uint64_t{0} >>
                                                                   (64 - 8 * (LengthOffset - ClassOffset));

  static bool fits(const Encoding& encoding) {
    return encoding.class_offset == class_offset && encoding.length_offset == length_offset &&
           (tag_mask == 0 || encoding.class_mask << encoding.class_shift == tag_mask);
  }
};

template <typename Header, typename... Others>
std::optional<std::vector<WalkedRun>> walk_as(const Piece& piece, const HeapMap& map, CaptureWorkers& workers,
                                              Worker& worker) {
  const Encoding& encoding = worker.reader.encoding();
  if (Header::fits(encoding)) {
    return encoding.reference_bytes == 4 ? Walker<std::uint32_t, Header>(piece, map, workers, worker).walk()
                                         : Walker<std::uint64_t, Header>(piece, map, workers, worker).walk();
  }
  if constexpr (sizeof...(Others) > 0) return walk_as<Others...>(piece, map, workers, worker);
  throw std::runtime_error("the objects' headers have an unknown form");
}

}  // namespace

std::optional<std::vector<WalkedRun>> walk(const Piece& piece, const HeapMap& map, CaptureWorkers& workers,
                                           Worker& worker) {
  // Headers of 8, 12 and 16 bytes, with the class in their last word and an array's length after them.
  return walk_as<HeaderOffsets<0, 8>, HeaderOffsets<8, 12>, HeaderOffsets<8, 16>>(piece, map, workers,
                                                                                  worker);
}

Address guess_start(Range range, Address limit, ObjectReader& reader) {
  constexpr int objects_in_a_row = 4;
  const Encoding& encoding = reader.encoding();
  for (Address candidate = range.begin; candidate < range.end; candidate += encoding.alignment) {
    Address at = candidate;
    int found = 0;
    while (found < objects_in_a_row && at < limit &&
           (load<std::uint64_t>(reader.memory(at)) & encoding.usual_mask) == encoding.usual_bits) {
      const std::uint64_t bytes = plausible_bytes(at, limit, reader);
      if (bytes == 0) break;
      at += bytes;
      ++found;
    }
    if (found == objects_in_a_row) return candidate;
  }
  return Address::null;
}

}  // namespace heapreel
