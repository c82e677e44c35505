#include "rebuild/replay/recorded_values.h"

#include <algorithm>
#include <bit>
#include <boost/endian/conversion.hpp>

#include "rebuild/heap/text.h"
#include "tracing/format/value_codec.h"
#include "tracing/read/trace_reader.h"

namespace heapreel {
namespace {

bool is_keyframe(const TraceReader& reader, State state) {
  const CollectionHeader& header = reader.collections()[raw(state.collection)].header;
  return state.side == Side::before ? header.keyframe_before : header.keyframe_after;
}

class SnapshotValues final : public ValueSource {
 public:
  SnapshotValues(const Recording& recording, std::shared_ptr<const Snapshot> heap)
      : heap_(std::move(heap)), values_(recording, heap_->data().state.value()) {}

  std::optional<Text> text(ObjectIndex object, std::size_t most) const override {
    return may_have_value(object) ? values_.text_at(heap_->address(object), most) : std::nullopt;
  }
  std::optional<Scalar> boxed(ObjectIndex object) const override {
    return may_have_value(object) ? values_.boxed_at(heap_->address(object)) : std::nullopt;
  }
  std::optional<std::span<const std::uint8_t>> raw_contents(ObjectIndex object) const override {
    return may_have_value(object) ? values_.whole_text_at(heap_->address(object)) : std::nullopt;
  }

 private:
  bool may_have_value(ObjectIndex object) const {
    return heap_->class_of(object).name.starts_with("java.lang.");
  }

  std::shared_ptr<const Snapshot> heap_;
  RecordedValues values_;
};

}  // namespace

struct RecordedValues::RunValues {
  explicit RunValues(Chunk stored) : chunk(std::move(stored)), values(read_values(chunk)) {}

  Chunk chunk;
  std::vector<ValueEvent> values;
};

RecordedValues::RecordedValues(Recording recording, State state) : recording_(std::move(recording)) {
  const TraceReader& reader = recording_.reader();
  if (reader.run().value_length == 0) return;
  std::size_t ordinal = state.ordinal();
  while (ordinal > 0 && !is_keyframe(reader, State::at_ordinal(ordinal))) --ordinal;
  for (; ordinal <= state.ordinal(); ++ordinal) {
    const auto [collection, side] = State::at_ordinal(ordinal);
    const StoredCollection& stored = reader.collections()[raw(collection)];
    if (side == Side::before && stored.header.info.lacks_before) continue;
    const Checkpoint checkpoint = reader.read(stored, {ChunkKind::checkpoint, side}, [&](const Chunk& chunk) {
      return read_checkpoint(chunk, reader.run());
    });
    for (const RunHeader& run : checkpoint.runs) {
      runs_.erase(runs_.lower_bound(run.range.begin), runs_.lower_bound(run.range.end));
      runs_[run.range.begin] = stored.find({ChunkKind::values, side, run.part});
    }
  }
}

const ValueEvent* RecordedValues::find(Address object) const {
  const auto next = runs_.upper_bound(object);
  const ChunkPlace* place = next == runs_.begin() ? nullptr : std::prev(next)->second;
  if (place == nullptr) return nullptr;
  std::unique_lock lock(mutex_);
  std::shared_ptr<const RunValues>& run = loaded_[place];
  if (!run) {
    run = recording_.reader().read(
        *place, [](Chunk chunk) { return std::make_shared<const RunValues>(std::move(chunk)); });
  }
  const std::vector<ValueEvent>& values = run->values;
  lock.unlock();
  const Position position = PositionScale(recording_.run().reserved).position(object);
  const auto value = std::ranges::lower_bound(values, position, {}, &ValueEvent::object);
  return value != values.end() && value->object == position ? &*value : nullptr;
}

std::optional<std::span<const std::uint8_t>> RecordedValues::whole_text_at(Address string) const {
  const ValueEvent* value = find(string);
  if (value == nullptr || !is_text(value->kind)) return std::nullopt;
  const bool is_whole = value->text.size() / (value->kind == ValueKind::utf16 ? 2 : 1) == value->number;
  return is_whole ? std::optional(value->text) : std::nullopt;
}

std::optional<Text> RecordedValues::text_at(Address string, std::size_t most) const {
  const ValueEvent* value = find(string);
  if (value == nullptr || !is_text(value->kind)) return std::nullopt;
  const bool is_wide = value->kind == ValueKind::utf16;
  std::u16string units(std::min(most, value->text.size() / (is_wide ? 2 : 1)), u'\0');
  for (std::size_t index = 0; index < units.size(); ++index)
    units[index] = is_wide ? boost::endian::load_little_u16(&value->text[2 * index]) : value->text[index];
  return text_from(std::move(units), value->number);
}

std::optional<Scalar> RecordedValues::boxed_at(Address box) const {
  const ValueEvent* value = find(box);
  if (value == nullptr) return std::nullopt;
  switch (value->kind) {
    case ValueKind::boolean: return value->number != 0;
    case ValueKind::character: return static_cast<char16_t>(value->number);
    case ValueKind::integer: return static_cast<std::int64_t>(value->number);
    case ValueKind::float32: return std::bit_cast<float>(static_cast<std::uint32_t>(value->number));
    case ValueKind::float64: return std::bit_cast<double>(value->number);
    default: return std::nullopt;
  }
}

std::shared_ptr<const ValueSource> recorded_values_of(const Recording& recording,
                                                      std::shared_ptr<const Snapshot> heap) {
  return std::make_shared<const SnapshotValues>(recording, std::move(heap));
}

}  // namespace heapreel
