#include "analysis/python/native/run_tables.h"

#include <algorithm>
#include <deque>

#include "analysis/classify/classifier.h"
#include "analysis/stats/life_tracker.h"
#include "analysis/stats/succession.h"

namespace heapreel::python {
namespace {

using enum ArrowType;

/// LifeTracker reports the objects that outlast a collection. The others are found here: they are those that
/// are new before a collection, and missing after it.
class ObjectRows final : public Observer {
 public:
  ObjectRows(const Recording& recording, LifeTracker& lives, const BatchSink& sink)
      : recording_(recording),
        catalog_(*recording.catalog()),
        lives_(lives),
        out_(sink, {{"id", int64},
                    {"class", name},
                    {"bytes", int64},
                    {"length", int64},
                    {"born", int64},
                    {"promoted", int64},
                    {"died", int64},
                    {"reclaimed", int64},
                    {"identified", boolean}}) {
    lives.on_end([this](const Life& life) { write(life); });
  }

  void observe(Replay& replay) override {
    replay.state().side == Side::before ? note_new(replay) : write_short_lived(replay);
  }
  void finish() override { out_.flush(); }

  Amount unidentified() const { return unidentified_; }

 private:
  struct NewObject {
    ObjectId id;
    ClassId type;
    std::uint32_t length;
  };

  void note_new(Replay& replay) {
    if (!continues_earlier(recording_, replay.state().collection)) {
      const Snapshot heap = replay.snapshot();
      for (ObjectIndex object = 0; object < heap.size(); ++object) {
        if (heap.origin(object).arrival != Arrival::allocated)
          new_.push_back({heap.id(object), heap.class_id(object), heap.length(object)});
      }
    }
    const auto note = [this](std::span<const ObjectRecord> objects) {
      for (const ObjectRecord& object : objects) new_.push_back({object.id, object.type, object.length});
    };
    replay.visit_allocations(note, true);
    if (!std::ranges::is_sorted(new_, {}, &NewObject::id)) std::ranges::sort(new_, {}, &NewObject::id);
  }

  /// One entry for each of `new_`.
  std::vector<bool> find_survivors() const {
    std::vector<bool> survived(new_.size());
    const CollectionView& view = lives_.reach().view();
    for (const auto& block : view.heap()) {
      if (new_.empty() || !view.is_new(*block)) continue;
      for (Entry entry = 0; entry < block->size(); ++entry) {
        if (!block->is_object(entry) || block->id(entry) < new_.front().id) continue;
        const auto found = std::ranges::lower_bound(new_, block->id(entry), {}, &NewObject::id);
        if (found != new_.end() && found->id == block->id(entry)) survived[found - new_.begin()] = true;
      }
    }
    return survived;
  }

  void write_short_lived(const Replay& replay) {
    for (const bool has_survived : find_survivors()) {
      const auto [id, type, length] = new_.front();
      new_.pop_front();
      if (has_survived) continue;
      const std::uint64_t bytes = catalog_[type].object_bytes(length, recording_.run().alignment);
      write({.object = {id, {}, type, length, bytes},
             .origin = replay.origins().of(id),
             .reclaimed = replay.state().collection});
    }
  }

  std::optional<std::uint64_t> number_of(GcIndex collection) const {
    return collection == never ? std::nullopt : std::optional(recording_.number_of(collection));
  }

  void write(const Life& life) {
    const ObjectRecord& object = life.object;
    const Arrival arrival = life.origin.arrival;
    if (arrival == Arrival::unidentified) unidentified_ += {1, object.bytes};
    out_.add_row(raw(object.id), std::string_view(catalog_[object.type].name), object.bytes, object.length,
                 number_of(arrival == Arrival::allocated ? life.origin.collection : never),
                 number_of(life.promoted), number_of(life.death()), number_of(life.reclaimed),
                 arrival != Arrival::unidentified);
  }

  const Recording& recording_;
  const Catalog& catalog_;
  const LifeTracker& lives_;
  BatchWriter out_;
  std::deque<NewObject> new_;  ///< In ascending order of id.
  Amount unidentified_;
};

}  // namespace

Amount write_objects(Input& input, const BatchSink& sink) {
  LifeTracker lives;
  ObjectRows rows(input.recording(), lives, sink);
  observe_trace(input.replay(), std::array<Observer*, 2>{&lives, &rows}, input.progress("exporting"));
  return rows.unidentified();
}

void write_samples(Input& input, const BatchSink& sink) {
  const Recording& recording = input.recording();
  const Catalog& catalog = input.catalog();
  const Progress progress = input.progress("exporting");
  std::vector<std::string> site_names;
  for (std::uint32_t site = 0; site < catalog.sites.size(); ++site)
    site_names.push_back(site_name(catalog, SiteId{site}));
  BatchWriter out(sink, {{"id", int64},
                         {"class", name},
                         {"bytes", int64},
                         {"site", name},
                         {"site_id", int64},
                         {"thread", name},
                         {"weight", real}});
  const std::size_t collections = recording.collections().size();
  for (std::uint32_t collection = 0; collection < collections; ++collection) {
    input.replay().seek(before(GcIndex{collection}));
    for (const SampleRecord& sample : input.replay().samples()) {
      std::optional<std::string_view> thread;
      if (sample.thread != ThreadId::none) thread = catalog[sample.thread].name;
      out.add_row(raw(sample.id), std::string_view(catalog[sample.type].name), sample.bytes,
                  std::string_view(site_names[raw(sample.site)]), raw(sample.site), thread, sample.weight);
    }
    if (progress) progress(collection + 1, collections);
  }
  out.flush();
}

}  // namespace heapreel::python
