#include "rebuild/lifetime/shape_counts.h"

#include <array>

#include "tracing/format/shape_codec.h"

namespace heapreel {
namespace {

std::vector<ShapeCount> count_columns(const ShapeColumns& shapes, const ClassTable& classes) {
  std::array<std::uint8_t, 256> has_length{1};  // Dead space has one.
  for (std::size_t code = 1; code <= shapes.classes.size(); ++code) {
    require_format(raw(shapes.classes[code - 1]) < classes.size(), "an object has an unknown class");
    has_length.at(code) = classes[shapes.classes[code - 1]].shape == Shape::instance ? 0 : 1;
  }
  // Setting the codes with a length aside spares a branch that could not be predicted.
  std::array<std::uint32_t, 256> entries{};
  Column<std::uint8_t> with_length(shapes.codes.size() + 1);
  std::uint8_t* next = with_length.data();
  for (const std::uint8_t code : shapes.codes) {
    ++entries[code];
    *next = code;
    next += has_length[code];
  }

  std::vector<ShapeCount> counts;
  counts.reserve(next - with_length.data() + shapes.classes.size());
  const auto add = [&](std::uint8_t code, std::uint32_t objects, std::uint64_t length) {
    require_format(code <= shapes.classes.size(), "an entry has no class or no size");
    const ClassId type = shapes.classes[code - 1];
    const ClassFacts& facts = classes[type];
    counts.push_back(
        {type, objects, align_up(facts.base_bytes + (length << facts.element_shift), classes.alignment())});
  };
  VarintReader lengths(shapes.lengths);
  for (const std::uint8_t code : std::span(with_length.data(), next)) {
    const std::uint32_t length = lengths.get32();
    if (code != shape_code::dead_space) add(code, 1, length);
  }
  for (std::size_t code = 1; code < entries.size(); ++code) {
    if (has_length[code] == 0 && entries[code] > 0) add(code, entries[code], 0);
  }
  return counts;
}

}  // namespace

std::vector<ShapeCount> count_shapes(const EventSource& source, const Block& block) {
  const auto count = [&](const Chunk& chunk) {
    std::vector<ShapeCount> counts = count_columns(ShapeColumns(chunk), source.classes());
    Amount total;
    for (const ShapeCount& some : counts) total += {some.objects, some.objects * some.bytes_each};
    require_format(total == block.header.objects, "a run's totals differ from its objects");
    return counts;
  };
  return source.recording().reader().read(source.stored(block.origin.collection),
                                          {ChunkKind::shapes, block.origin.side, block.header.part}, count);
}

}  // namespace heapreel
