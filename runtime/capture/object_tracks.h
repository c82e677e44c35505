// Where objects lie under a concurrent collector, and which of them the last state had.
//
// Two bitmaps cover the heap. One has the objects that the collector marked or copied, since the dead ones
// between them cannot be read. The other has the last state's objects that have not moved. An object that has
// moved gets a tag, with its address in that state, and so does a sampled one.
//
// Deaths need no work: a dead object's address is not used again until its whole zone is freed.
// One thread at a time.
#pragma once

#include <map>
#include <span>

#include "runtime/capture/allocation.h"
#include "runtime/capture/concurrent_view.h"
#include "runtime/capture/source_table.h"

namespace heapreel {

class ObjectTracks {
 public:
  struct Tag {
    Address object;
    std::uint64_t label;
  };
  /// The tags of a zone whose objects are on their way.
  struct InTransit {
    std::vector<Tag> sources;
    std::vector<Tag> samples;
  };

  explicit ObjectTracks(const Encoding& encoding);

  /// As in HeapMap.
  const std::uint64_t* marks() const { return marks_.data(); }
  void set_marks(Range zone, const ZoneReport& report);
  void free(Range zone);
  /// Frees the zone too, since the collector may reuse it before its moves have been read.
  InTransit take_out(Range zone);
  void put_back(InTransit tags, ZoneReport report);
  /// For a collection that moved objects and did not say where.
  void forget_identities();

  void add_samples(std::span<const Allocation> sampled);
  /// At their addresses now. Some may be dead.
  std::vector<Allocation> take_samples();

  /// For a state that `workers.starts` holds, with `sources` open.
  void set_sources(SourceTable& sources, CaptureWorkers& workers) const;
  /// Makes that state the last one.
  void restart(const ObjectStarts& starts, const RangeSet& objects);

 private:
  /// Tags by the granule that their objects lie in.
  class TagTable {
   public:
    explicit TagTable(Address heap) : heap_(heap) {}
    void add(Tag tag) { granules_[granule_of(tag.object)].push_back(tag); }
    /// Adds those of `tags` that `moves` names, at their new addresses. Both ascend.
    void add_moved(std::span<const Tag> tags, std::span<const ObjectMove> moves);
    std::vector<Tag> take(Range zone);
    void clear() { granules_.clear(); }
    const std::map<std::uint64_t, std::vector<Tag>>& granules() const { return granules_; }

   private:
    std::uint64_t granule_of(Address address) const { return (address - heap_) / zone_granule_bytes; }

    Address heap_;
    std::map<std::uint64_t, std::vector<Tag>> granules_;
  };

  std::uint64_t unit_of(Address address) const { return (address - heap_.begin) >> unit_shift_; }
  void mark(Address object) { marks_[unit_of(object) / 64] |= std::uint64_t{1} << unit_of(object) % 64; }
  void clear_marks(Range zone);

  const Range heap_;
  const unsigned unit_shift_;
  SparseTable<std::uint64_t> marks_;
  ObjectStarts unmoved_;
  RangeSet last_state_;  ///< Includes all of `unmoved_`.
  TagTable moved_{heap_.begin};
  TagTable samples_{heap_.begin};
};

}  // namespace heapreel
