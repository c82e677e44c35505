#include "runtime/capture/object_tracks.h"

#include <algorithm>

namespace heapreel {
namespace {

/// One bit for each of the word's 32 pairs of bits, set if either of the pair is.
std::uint64_t one_bit_per_pair(std::uint64_t pairs) {
  std::uint64_t bits = (pairs | pairs >> 1) & 0x5555555555555555;
  bits = (bits | bits >> 1) & 0x3333333333333333;
  bits = (bits | bits >> 2) & 0x0f0f0f0f0f0f0f0f;
  bits = (bits | bits >> 4) & 0x00ff00ff00ff00ff;
  bits = (bits | bits >> 8) & 0x0000ffff0000ffff;
  return (bits | bits >> 16) & 0xffffffff;
}

}  // namespace

void ObjectTracks::TagTable::add_moved(std::span<const Tag> tags, std::span<const ObjectMove> moves) {
  auto move = moves.begin();
  std::vector<Tag>* target = nullptr;
  std::uint64_t target_granule = 0;
  for (const Tag& tag : tags) {
    while (move != moves.end() && move->from < tag.object) ++move;
    if (move == moves.end()) return;
    if (move->from != tag.object) continue;
    if (target == nullptr || target_granule != granule_of(move->to)) {
      target_granule = granule_of(move->to);
      target = &granules_[target_granule];
    }
    target->push_back({move->to, tag.label});
  }
}

std::vector<ObjectTracks::Tag> ObjectTracks::TagTable::take(Range zone) {
  const auto first = granules_.lower_bound(granule_of(zone.begin));
  const auto last = granules_.lower_bound(granule_of(zone.end));
  std::vector<Tag> tags;
  for (auto granule = first; granule != last; ++granule)
    tags.insert(tags.end(), granule->second.begin(), granule->second.end());
  granules_.erase(first, last);
  return tags;
}

ObjectTracks::ObjectTracks(const Encoding& encoding)
    : heap_(encoding.reserved),
      unit_shift_(std::countr_zero(encoding.alignment)),
      marks_(unit_of(heap_.end) / 64 + 1),
      unmoved_(heap_) {}

void ObjectTracks::clear_marks(Range zone) {
  std::fill(&marks_[unit_of(zone.begin) / 64], &marks_[unit_of(zone.end) / 64], 0);
}

void ObjectTracks::set_marks(Range zone, const ZoneReport& report) {
  clear_marks(zone);
  std::uint64_t* const words = &marks_[unit_of(zone.begin) / 64];
  for (std::size_t index = 0; index < report.marks.size(); ++index) {
    std::uint64_t bits = one_bit_per_pair(report.marks[index]);
    if (report.unit_bytes == 1U << unit_shift_) {
      words[index / 2] |= bits << index % 2 * 32;
      continue;
    }
    for (; bits != 0; bits &= bits - 1)
      mark(zone.begin + (index * 32 + std::countr_zero(bits)) * report.unit_bytes);
  }
}

void ObjectTracks::free(Range zone) {
  clear_marks(zone);
  for (const Range range : last_state_.within(zone)) unmoved_.clear(range);
  moved_.take(zone);
  samples_.take(zone);
}

ObjectTracks::InTransit ObjectTracks::take_out(Range zone) {
  InTransit tags{moved_.take(zone), samples_.take(zone)};
  for (const Range range : last_state_.within(zone))
    unmoved_.for_each(range, [&](Address object) { tags.sources.push_back({object, raw(object)}); });
  free(zone);
  return tags;
}

void ObjectTracks::put_back(InTransit tags, ZoneReport report) {
  if (report.lists_all_copies) {
    for (const ObjectMove& move : report.moves) mark(move.to);
  }
  if (tags.sources.empty() && tags.samples.empty()) return;
  const auto sort = [](auto& list, auto key) {
    if (!std::ranges::is_sorted(list, {}, key)) std::ranges::sort(list, {}, key);
  };
  sort(report.moves, &ObjectMove::from);
  sort(tags.sources, &Tag::object);
  sort(tags.samples, &Tag::object);
  moved_.add_moved(tags.sources, report.moves);
  samples_.add_moved(tags.samples, report.moves);
}

void ObjectTracks::forget_identities() {
  restart(unmoved_, {});
  samples_.clear();
}

void ObjectTracks::add_samples(std::span<const Allocation> sampled) {
  for (const Allocation& sample : sampled)
    samples_.add({sample.object, std::uint64_t{raw(sample.site)} << 32 | raw(sample.thread)});
}

std::vector<Allocation> ObjectTracks::take_samples() {
  std::vector<Allocation> sampled;
  for (const auto& [granule, tags] : samples_.granules()) {
    for (const Tag& tag : tags) {
      sampled.push_back({tag.object, SiteId{static_cast<std::uint32_t>(tag.label >> 32)},
                         ThreadId{static_cast<std::uint32_t>(tag.label)}});
    }
  }
  samples_.clear();
  return sampled;
}

// `set` passes over the objects that have died.
void ObjectTracks::set_sources(SourceTable& sources, CaptureWorkers& workers) const {
  workers.run(last_state_, [&](Range part, Worker&) {
    unmoved_.for_each(part, [&](Address object) { sources.set(object, object); });
  });
  for (const auto& [granule, tags] : moved_.granules()) {
    for (const Tag& tag : tags) sources.set(tag.object, Address{tag.label});
  }
}

void ObjectTracks::restart(const ObjectStarts& starts, const RangeSet& objects) {
  for (const Range range : last_state_) unmoved_.clear(range);
  moved_.clear();
  last_state_ = objects;
  for (const Range range : objects) {
    for (std::uint64_t index = starts.cell_of(range.begin); index <= starts.cell_of(range.end); ++index) {
      const std::uint64_t bits = starts.cell(index);
      if (bits != 0) unmoved_.merge(index, &bits, 1);
    }
  }
}

}  // namespace heapreel
