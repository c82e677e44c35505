#include "rebuild/replay/verify.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "rebuild/heap/shared_bits.h"
#include "rebuild/replay/moves.h"
#include "rebuild/replay/reference_check.h"
#include "tracing/format/value_codec.h"

namespace heapreel {
namespace {

constexpr std::size_t max_problems = 20;

class Verifier {
 public:
  Verifier(const Recording& recording, Verification& result)
      : source_(recording), rebuilder_(source_, true), references_(source_.scale()), result_(result) {}

  void step() {
    rebuilder_.step();
    rebuilder_.decode_all();
    state_ = rebuilder_.state().value();
    ++result_.states;
    result_.objects += rebuilder_.heap().objects().objects;
    check_tiling();
    const RootSet roots = source_.roots(state_);
    check_roots(roots);
    check_references(roots);
    const bool lacks_before = source_.stored(state_.collection).header.info.lacks_before;
    check_values();
    if (state_.side == (lacks_before ? Side::after : Side::before)) check_samples();
    if (state_.side == Side::before) {
      check_allocations();
      check_other_chunks();
    } else {
      check_moves();
    }
  }

 private:
  void report(const std::string& problem) {
    const State numbered{static_cast<GcIndex>(source_.recording().number_of(state_.collection)), state_.side};
    if (result_.problems.size() < max_problems)
      result_.problems.push_back(to_string(numbered) + ": " + problem);
  }

  // Decoding has checked that each run's entries fill it.
  void check_tiling() {
    const Checkpoint& checkpoint = rebuilder_.checkpoint();
    std::vector<Range> used;
    for (const Space& space : checkpoint.spaces) used.push_back(space.used());
    std::vector<Range> runs;
    for (const auto& block : rebuilder_.heap()) runs.push_back(block->header.range);
    const RangeSet expected = RangeSet(std::move(used)) - RangeSet(checkpoint.unused);
    const RangeSet described(std::move(runs));
    for (const Range range : expected - described) {
      report(fmt::format("nothing fills {:#x} to {:#x}", raw(range.begin), raw(range.end)));
    }
    for (const Range range : described - expected) {
      report(
          fmt::format("the objects from {:#x} to {:#x} lie in no space", raw(range.begin), raw(range.end)));
    }
  }

  Place object_at(Address address) const {
    return rebuilder_.heap().object_at(source_.scale().position(address));
  }

  void check_roots(const RootSet& roots) {
    result_.roots += roots.roots.size();
    for (const RootEvent& root : roots.roots) {
      if (object_at(root.target)) continue;
      ++result_.dangling;
      if (root.certain && !is_weak(root.kind)) {
        report(fmt::format("a {} root points to {:#x}, where no object starts", name_of(root.kind),
                           raw(root.target)));
      }
    }
  }

  void check_references(const RootSet& roots) {
    const ReferenceCount count = references_.count(rebuilder_);
    result_.references += count.references;
    result_.dangling += count.dangling;
    if (count.dangling == 0) return;
    if (const Place holder = ReferenceCheck::reachable_dangler(rebuilder_, roots)) {
      report(fmt::format("the reachable {} at {:#x} points to where no object starts",
                         (*source_.recording().catalog())[holder.type()].name,
                         raw(source_.scale().address(holder.position()))));
    }
  }

  void check_allocations() {
    const CollectionTotals& totals = rebuilder_.totals();
    if (last_after_ && source_.stored(state_.collection).header.gap.empty() &&
        *last_after_ + totals.allocated != totals.before) {
      report("the last state and the allocations since do not add up to this one");
    }
  }

  void check_samples() {
    for (const SampleEvent& sample : source_.samples(state_.collection)) {
      const Block* block = rebuilder_.heap().block_at(source_.scale().position(sample.object));
      const Place object = object_at(sample.object);
      if (block == nullptr || (object && object.type() != sample.type)) {
        report(fmt::format("the sample at {:#x} labels no such object", raw(sample.object)));
      }
    }
  }

  void check_values() {
    for (const ChunkPlace& place : source_.stored(state_.collection).all(ChunkKind::values, state_.side)) {
      const bool has_stray = source_.recording().reader().read(place, [&](const Chunk& chunk) {
        return std::ranges::any_of(read_values(chunk), [&](const ValueEvent& value) {
          return rebuilder_.heap().block_at(value.object) == nullptr;
        });
      });
      if (has_stray) report("a value lies outside the heap's objects");
    }
  }

  /// Replay reads every kind that it knows.
  void check_other_chunks() {
    for (const ChunkPlace& place : source_.stored(state_.collection).chunks) {
      if (place.header.kind > ChunkKind::deaths && place.header.kind != ChunkKind::values)
        source_.recording().reader().read(place, [](const Chunk&) {});
    }
  }

  void check_moves() {
    const BlockList& dropped = rebuilder_.dropped();
    const std::span<Block* const> added = rebuilder_.added();
    SharedBits taken(dropped.entries());
    std::atomic<std::uint64_t> changed = 0;
    std::atomic<std::uint64_t> doubled = 0;
    for_each_in_parallel(added.size(), [&](std::size_t index) {
      for_each_move(*added[index], dropped, [&](Position, Place earlier, Place later) {
        if (!earlier.has_shape_of(later)) ++changed;
        if (!taken.insert(earlier.number())) ++doubled;
      });
    });
    if (changed > 0) report(fmt::format("{} moves change an object's class or size", changed.load()));
    if (doubled > 0) report(fmt::format("{} objects moved to more than one place", doubled.load()));
    const CollectionTotals& totals = rebuilder_.totals();
    if (totals.died.objects > totals.before.objects || totals.died.bytes > totals.before.bytes) {
      report("more survived than there was");
    }
    result_.moves += totals.moved.objects;
    result_.unidentified += totals.unidentified;
    last_after_ = totals.after;
  }

  EventSource source_;
  Rebuilder rebuilder_;
  ReferenceCheck references_;
  Verification& result_;
  State state_;
  std::optional<Amount> last_after_;
};

}  // namespace

Verification verify(const Recording& recording,
                    const std::function<void(std::size_t, std::size_t)>& progress) {
  Verification result;
  try {
    Verifier verifier(recording, result);
    const std::size_t states = 2 * recording.collections().size();
    for (std::size_t done = 1; done <= states; ++done) {
      verifier.step();
      if (progress) progress(done, states);
    }
  } catch (const InputError& error) {
    result.problems.emplace_back(error.what());
  }
  if (!recording.reader().damage().empty()) result.problems.push_back(recording.reader().damage());
  return result;
}

}  // namespace heapreel
