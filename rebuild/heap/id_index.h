// Finds a snapshot's objects by id. Thread-safe.
#pragma once

#include <atomic>
#include <mutex>
#include <span>

#include "rebuild/heap/snapshot.h"

namespace heapreel {

/// Most commands look up one id, for which a scan is many times quicker than making an index. So the hash
/// table is only made once the scans have cost about as much as it does.
class IdIndex {
 public:
  /// `ids` is the same in every call. Returns the first object with the id, or `no_object`.
  ObjectIndex find(std::span<const ObjectId> ids, ObjectId id);

 private:
  void build(std::span<const ObjectId> ids);
  std::size_t first_bucket(ObjectId id) const;
  std::size_t next_bucket(std::size_t bucket) const { return bucket + 1 == table_.size() ? 0 : bucket + 1; }

  std::atomic<std::uint64_t> lookups_ = 0;
  std::once_flag built_;
  Column<ObjectIndex> table_;  ///< Open addressing, with linear probing.
};

}  // namespace heapreel
