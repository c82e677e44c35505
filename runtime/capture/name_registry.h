// The names that a recording can still use. Those of an unloaded class are forgotten, with its methods and
// the sites in them; their ids are never given out again. Thread-safe; no method calls into the runtime.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "tracing/format/name_list.h"

namespace heapreel {

class NameRegistry {
 public:
  /// With this many in use, a new thread is `none` and a new site has no frames, which bounds the agent's
  /// memory.
  static constexpr std::size_t max_threads = 1U << 16;
  static constexpr std::size_t max_sites = 1U << 16;

  LoaderId add(LoaderInfo loader);
  /// Fields that are declared by `none` become the new class's own.
  ClassId add(ClassInfo type);
  /// The same names and `signature` give the same id.
  MethodId method(MethodInfo info, const std::string& signature);
  /// The same frames give the same id.
  SiteId site(std::vector<Frame> frames);
  /// The same `runtime_id` gives the same id.
  ThreadId thread(std::uint64_t runtime_id, const std::string& name);
  std::optional<ThreadId> known_thread(std::uint64_t runtime_id) const;

  // The next `take_names` still includes these, since the pause that unloaded them may have used them.
  void forget(ClassId type);
  void forget(LoaderId loader);
  /// Grows whenever classes have been forgotten.
  std::uint64_t unloadings() const { return unloadings_; }

  /// The names that no earlier call returned, or all that are left. Call it in a pause, once every loaded
  /// class has been added.
  Chunk take_names(bool all);

 private:
  template <typename Id, typename Entry>
  struct Table {
    std::map<Id, Entry> entries;
    std::uint32_t next_id = 0;
    std::uint32_t first_unwritten = 0;

    Id add(Entry entry);
    EntriesById<Entry> take(bool all);
  };
  /// Methods are known by their class's name, which several loaded classes can share.
  struct ClassName {
    std::uint32_t classes = 0;
    std::map<std::string, MethodId> methods;
  };

  void drop_forgotten();

  mutable std::mutex mutex_;
  Table<ClassId, ClassInfo> classes_;
  Table<LoaderId, LoaderInfo> loaders_;
  Table<MethodId, MethodInfo> methods_;
  Table<SiteId, SiteInfo> sites_;
  Table<ThreadId, ThreadInfo> threads_;
  std::unordered_map<std::string, ClassName> class_names_;
  std::map<std::vector<Frame>, SiteId> site_ids_;
  std::unordered_map<std::uint64_t, ThreadId> thread_ids_;
  std::set<ThreadId> renamed_;
  std::vector<ClassId> forgotten_classes_;
  std::vector<LoaderId> forgotten_loaders_;
  std::atomic<std::uint64_t> unloadings_ = 0;
};

}  // namespace heapreel
