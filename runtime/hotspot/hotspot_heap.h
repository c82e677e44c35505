// HotSpot behind the recorder's seam. It only ever reads the JVM's memory.
#pragma once

#include <functional>
#include <memory>

#include "runtime/hotspot/class_registry.h"
#include "runtime/hotspot/concurrent_collector.h"
#include "runtime/hotspot/gc_counters.h"
#include "runtime/hotspot/global_roots.h"
#include "runtime/hotspot/native_memory.h"
#include "runtime/hotspot/tails.h"
#include "runtime/hotspot/thread_roots.h"
#include "runtime/hotspot/value_classes.h"

namespace heapreel::hotspot {

class HotSpotHeap final : public HeapView {
 public:
  /// Call while the program runs. `inside` is any address in the JVM's library, and `pass_safepoint` returns
  /// once no safepoint is under way. Throws Unsupported.
  HotSpotHeap(const void* inside, NameRegistry& names, const std::function<void()>& pass_safepoint);

  RunInfo describe() const { return jvm_.describe(); }
  /// What the JVM made before it ran the program: all, if it has already collected.
  RangeSet made_at_start() const;
  /// Between `begin_collection` and `end_collection`.
  bool has_collected() const { return counters_ && counters_->read().collections != counted_.collections; }
  std::uint64_t used_bytes() const {
    return concurrent_ ? concurrent_->used_bytes() : collector_->used_bytes();
  }
  std::uint64_t committed_bytes() const {
    return concurrent_ ? concurrent_->committed_bytes() : collector_->committed_bytes();
  }
  /// Whether stacks may hold old addresses until the JVM has walked them.
  bool updates_stacks_lazily() const { return jvm_.collector == CollectorName::z; }
  /// Whether the heap is plain memory, whose pages may be exchanged for others.
  bool has_movable_pages() const;
  ValueLayout value_layout() const { return find_value_layout(jvm_, reader_); }

  const Encoding& encoding() const override { return jvm_.encoding; }
  ConcurrentView* concurrent() override { return concurrent_.get(); }
  Opening begin_collection() override;
  Outcome end_collection() override;
  CollectionInfo end_observation() override;
  void add_unused(HeapMap& map) override;
  void list_classes() override { classes_.refresh(); }
  std::uint64_t class_epoch() const override { return classes_.epoch(); }
  const Layout* layout(std::uint64_t key, bool from_object) override {
    return classes_.layout(jvm_.klass_of_key(key), from_object);
  }
  std::uint32_t tail_words(Address object, const Layout& layout) const override {
    return tails_.words(object, layout);
  }
  void read_tail(Address object, const Layout& layout, const ObjectStarts& starts,
                 std::span<Address> slots) const override {
    tails_.read(object, layout, starts, slots);
  }
  RootSet roots(const ObjectStarts& starts) override;

 private:
  void add_sizes(CollectionInfo& info);

  const Jvm jvm_;
  const KlassReader reader_;
  const JavaThreads threads_;
  // Either the first, or the other two.
  const std::unique_ptr<ConcurrentCollector> concurrent_;
  const std::unique_ptr<const GcCounters> counters_;
  const std::unique_ptr<Collector> collector_;
  ClassRegistry classes_;
  NativeMemory native_memory_{jvm_, reader_};
  const Tails tails_;
  const GlobalRoots global_roots_;
  const ThreadRoots thread_roots_;
  GcCounters::Reading counted_;  ///< At the last checkpoint.
  std::size_t root_count_ = 0;
  RangeSet filled_;                             ///< As the pause began.
  std::optional<std::uint64_t> lately_copied_;  ///< The most bytes of a recent young collection.
};

}  // namespace heapreel::hotspot
