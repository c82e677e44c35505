// Serial and Parallel on JDK 17 and 21 satisfy the allocation that failed before they report the collection's
// end. That block still holds old bytes, which look like objects. Its place is in the VM operation that asked
// for it, which lies on the waiting thread's stack and to which the VM thread's own stack points. In
// every release, the size of the request also tells whether a young collection will be tried.
#pragma once

#include <optional>
#include <vector>

#include "runtime/hotspot/java_threads.h"

namespace heapreel::hotspot {

class PendingRequest {
 public:
  explicit PendingRequest(const Jvm& jvm) : jvm_(jvm), threads_(jvm) {}

  /// Call on the VM thread, as a collection begins.
  void find();
  /// The bytes that were asked for, if the pause is for an allocation that failed after so many collections.
  std::optional<std::uint64_t> young_request(std::uint32_t collections) const;
  /// The block that was handed out, which ends at the top of one of `regions`; empty if there is none.
  Range granted(const std::vector<Region>& regions) const;

 private:
  const Jvm& jvm_;
  JavaThreads threads_;
  std::vector<Address> operations_;
};

}  // namespace heapreel::hotspot
