#include "runtime/capture/describe.h"

#include <algorithm>
#include <mutex>

#include "runtime/capture/patch_writer.h"
#include "runtime/capture/run_walker.h"

namespace heapreel {
namespace {

/// Bounds the encoded runs that wait in memory for their guess to be confirmed.
constexpr std::size_t pieces_per_batch = 64;
constexpr std::uint64_t guess_bytes = 16 << 10;

void add_pieces(std::vector<Piece>& pieces, Range range, const Region& region, bool restated,
                std::uint64_t bytes) {
  Piece piece{range, range.end, region.marked_below, false, restated, is_young(region.space.kind)};
  pieces.push_back(piece);
  if (region.space.kind == SpaceKind::humongous) return;
  piece.guessed = true;
  for (Address at = std::max(range.begin, region.marked_below) + bytes; at + bytes / 2 < range.end;
       at += bytes) {
    piece.starts = {at, std::min(range.end, at + std::min(bytes, guess_bytes))};
    pieces.push_back(piece);
  }
}

std::vector<Piece> plan_pieces(const DescribeRequest& request, const HeapMap& map, CaptureWorkers& workers) {
  const RangeSet restated = request.ranges & request.restated;
  const RangeSet fresh = request.ranges - restated;
  std::vector<Piece> pieces;
  for (const Region& region : map.regions) {
    for (const Range range : restated.within(region.space.used()))
      add_pieces(pieces, range, region, true, workers.task_bytes());
    for (const Range range : fresh.within(region.space.used()))
      add_pieces(pieces, range, region, false, workers.task_bytes());
  }
  workers.run(pieces.size(), [&](std::size_t index, Worker& worker) {
    Piece& piece = pieces[index];
    if (piece.guessed) piece.starts.begin = guess_start(piece.starts, piece.limit, worker.reader);
  });
  std::erase_if(pieces, [](const Piece& piece) { return piece.starts.begin == Address::null; });
  std::ranges::sort(pieces, {}, [](const Piece& piece) { return piece.starts.begin; });
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    const bool continued = index + 1 < pieces.size() && pieces[index + 1].guessed;
    pieces[index].has_slots = request.has_slots;
    pieces[index].starts.end = continued ? pieces[index + 1].starts.begin : pieces[index].limit;
  }
  return pieces;
}

class Describer {
 public:
  Describer(const DescribeRequest& request, const HeapMap& map, CaptureWorkers& workers)
      : request_(request), map_(map), workers_(workers) {}

  Described describe() {
    const std::vector<Piece> pieces = plan_pieces(request_, map_, workers_);
    for (std::size_t first = 0; first < pieces.size(); first += pieces_per_batch) {
      walk_batch(std::span(pieces).subspan(first, std::min(pieces_per_batch, pieces.size() - first)));
    }
    // A tail may hold words that count as references only if they hit an object, so all starts must be known.
    write_whole_objects(incomplete_, ChunkKind::completions, workers_);
    description_.slotless = RangeSet(std::move(slotless_));
    return std::move(description_);
  }

 private:
  using Runs = std::optional<std::vector<WalkedRun>>;
  struct Ready {
    Chunk chunk;
    bool withheld = false;
  };

  /// Each piece is written as soon as the walks before it confirm it, while it is still in the cache. After a
  /// wrong guess the rest wait for the end of the batch.
  void walk_batch(std::span<const Piece> pieces) {
    std::vector<Runs> walked(pieces.size());
    std::size_t next = 0;
    std::mutex mutex;
    const auto is_confirmed = [&] {
      return walked[next] && (!pieces[next].guessed || pieces[next].starts.begin == walked_to_);
    };
    workers_.run(pieces.size(), [&](std::size_t index, Worker& worker) {
      Runs runs = walk(pieces[index], map_, workers_, worker);
      std::vector<Ready> chunks;
      {
        const std::lock_guard lock(mutex);
        walked[index] = std::move(runs);
        for (; next < pieces.size() && is_confirmed(); ++next) accept(walked[next], pieces[next], chunks);
      }
      for (Ready& chunk : chunks) hand_over(std::move(chunk));
    });
    std::vector<Ready> chunks;
    for (; next < pieces.size(); ++next) {
      if (!is_confirmed()) walked[next] = walk_again(pieces[next]);
      accept(walked[next], pieces[next], chunks);
    }
    workers_.run(chunks.size(), [&](std::size_t index, Worker&) { hand_over(std::move(chunks[index])); });
  }

  void hand_over(Ready ready) {
    if (ready.withheld) return request_.young_slots->keep(ready.chunk);
    workers_.output.add(std::move(ready.chunk));
  }

  Runs walk_again(Piece piece) {
    workers_.starts.clear(piece.starts);
    piece.starts.begin = walked_to_;
    piece.guessed = false;
    return walk(piece, map_, workers_, workers_.calling_worker());
  }

  void accept(Runs& runs, const Piece& piece, std::vector<Ready>& chunks) {
    for (WalkedRun& run : runs.value()) {
      walked_to_ = run.header.range.end;
      run.header.part = run.shapes.label.part = run.slots.label.part = workers_.new_part();
      description_.runs.push_back(run.header);
      incomplete_.insert(incomplete_.end(), run.incomplete.begin(), run.incomplete.end());
      slotless_.insert(slotless_.end(), run.slotless.begin(), run.slotless.end());
      description_.moved.insert(description_.moved.end(), run.moved.begin(), run.moved.end());
      chunks.push_back({std::move(run.shapes)});
      if (!piece.has_slots) continue;
      chunks.push_back(
          {std::move(run.slots), request_.young_slots != nullptr && piece.young && !piece.restated});
    }
  }

  const DescribeRequest& request_;
  const HeapMap& map_;
  CaptureWorkers& workers_;
  Described description_;
  Address walked_to_{};
  std::vector<Address> incomplete_;
  std::vector<Range> slotless_;
};

}  // namespace

Described describe(const DescribeRequest& request, const HeapMap& map, CaptureWorkers& workers) {
  return Describer(request, map, workers).describe();
}

}  // namespace heapreel
