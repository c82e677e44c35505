#include "rebuild/heap/id_index.h"

#include "rebuild/heap/parallel.h"

namespace heapreel {

ObjectIndex IdIndex::find(std::span<const ObjectId> ids, ObjectId id) {
  constexpr std::uint64_t most_scans = 16;
  if (lookups_++ < most_scans) {
    const auto found = std::ranges::find(ids, id);
    return found == ids.end() ? no_object : static_cast<ObjectIndex>(found - ids.begin());
  }
  // Isolated, or this thread could take up a task that waits for the same flag.
  std::call_once(built_, [&] { tbb::this_task_arena::isolate([&] { build(ids); }); });
  std::size_t bucket = first_bucket(id);
  while (table_[bucket] != no_object && ids[table_[bucket]] != id) bucket = next_bucket(bucket);
  return table_[bucket];
}

std::size_t IdIndex::first_bucket(ObjectId id) const {
  return (raw(id) * 0x9e3779b97f4a7c15U >> 24) % table_.size();
}

void IdIndex::build(std::span<const ObjectId> ids) {
  table_ = filled_column(ids.size() + ids.size() / 2 + 1, no_object);
  const auto insert = [&](ObjectIndex object) {
    for (std::size_t bucket = first_bucket(ids[object]);; bucket = next_bucket(bucket)) {
      const std::atomic_ref entry(table_[bucket]);
      ObjectIndex seen = no_object;
      if (entry.compare_exchange_strong(seen, object)) return;
      if (ids[seen] != ids[object]) continue;
      while (object < seen && !entry.compare_exchange_weak(seen, object)) continue;
      return;
    }
  };
  for_ranges_in_parallel(ids.size(), [&](std::size_t first, std::size_t last) {
    constexpr std::size_t ahead = 16;
    for (std::size_t object = first; object < last; ++object) {
      if (object + ahead < last) __builtin_prefetch(&table_[first_bucket(ids[object + ahead])]);
      insert(object);
    }
  });
}

}  // namespace heapreel
