// The part of Recorder that reads eden after the pause.
//
// A copying collection leaves eden as it found it, apart from the forwarding words. So the pause describes
// only what is outside eden, and ends by taking eden's pages. A thread then walks them, which gives the new
// objects, their slots as they were before the collection, and the moves. The next pause waits for that, and
// helps.
#include <algorithm>

#include "runtime/capture/recorder.h"

namespace heapreel {
namespace {

/// A smaller eden is walked in about the time that it takes to move its pages.
constexpr std::uint64_t smallest_eden_bytes = 2 << 20;
/// The program catches up after a pause, and needs most of the processors for that.
constexpr unsigned threads_per_reader = 4;

}  // namespace

bool Recorder::can_leave_eden(const Opening& opening) {
  if (!reader_) return false;
  const RangeSet whole = filled(opening.map, is_eden);
  const std::uint64_t bytes = (whole - described_).bytes();
  const bool is_large = bytes >= (options_.shortcuts == Shortcuts::always ? 1 : smallest_eden_bytes);
  // A stack chunk that an observation found in eden is patched in the pause, and which of its words are
  // references depends on where the newer objects begin.
  const bool needs_starts = workers_.has_seen_stack_chunk && bytes != whole.bytes();
  const bool is_wanted = opening.outlook == Outlook::copies && is_large && !needs_starts;
  if (!is_wanted && !image_) return false;
  const std::uint64_t held = image_ ? image_->spare_bytes() : 0;
  if (!options_.has_room_for_eden(is_wanted ? bytes : held, held)) {
    image_.reset();
    return false;
  }
  if (!image_) image_.emplace(workers_.heap.encoding().reserved);
  return is_wanted && image_->works();
}

Described Recorder::describe_unread(std::uint64_t distance, bool has_slots) {
  workers_.resume_first_checkpoint(distance);
  Described description = describe({.ranges = open_.unread, .has_slots = has_slots}, open_.map, workers_);
  std::vector<RunHeader>& runs = open_.first.runs;
  runs.insert(runs.end(), description.runs.begin(), description.runs.end());
  std::ranges::sort(runs, {}, [](const RunHeader& run) { return run.range.begin; });
  std::erase_if(open_.sampled,
                [&](const Allocation& sample) { return !open_.unread.contains(sample.object); });
  write_samples(open_.sampled);
  return description;
}

// The runtime called the collection off, as for a thread in a critical section.
void Recorder::read_eden_in_place() {
  open_.slotless = open_.slotless | describe_unread(0, true).slotless;
  open_.new_young = open_.new_young | open_.unread;
  described_ = described_ | std::exchange(open_.unread, {});
}

void Recorder::read_eden_later(const Outcome& outcome, RootSet roots) {
  // G1 frees whole regions. A contiguous eden may have shrunk, and only what was in use is sure to be free.
  std::vector<Range> regions;
  for (const Region& region : open_.map.regions) {
    const Space& space = region.space;
    if (is_eden(space.kind))
      regions.push_back({space.bottom, outcome.frees_whole_regions ? space.end : space.top});
  }
  image_->take(open_.unread, RangeSet(std::move(regions)));
  CollectionInfo info = outcome.info;
  info.read_after_pause = true;
  end_record(std::move(info));

  workers_.limit_threads(std::max(1U, options_.threads / threads_per_reader));
  reader_->start([this, roots = std::move(roots)]() mutable {
    const RangeSet eden = open_.unread;
    const bool has_slots = open_.header.garbage_pointers;
    workers_.starts.set_hidden(open_.copies);
    moves_.add(describe_unread(image_->distance(), has_slots).moved, has_slots ? RangeSet() : eden);
    workers_.starts.set_hidden({});
    sources_.write();
    std::erase_if(roots.roots, [&](const RootEvent& root) {
      return eden.contains(root.target) && !workers_.starts.contains(root.target);
    });
    workers_.output.add(to_chunk(roots, Side::before, workers_.scale));
    write_checkpoint(open_.first, Side::before);
    drop(open_.vacated | eden);
    commit();
    image_->recycle();
  });
}

}  // namespace heapreel
