// From JDK 22 on, G1 collects while native code holds an array, and pins that array's region. Each region
// counts its pins, and each thread holds back its changes to one region's count until a collection has begun.
#pragma once

#include <vector>

#include "runtime/hotspot/java_threads.h"

namespace heapreel::hotspot {

class G1Pins {
 public:
  explicit G1Pins(const Jvm& jvm);

  /// The indices of the pinned regions, as a pause begins. `table` is G1's array of pointers to its regions.
  std::vector<std::size_t> pinned(Address table, std::size_t regions) const;

 private:
  JavaThreads threads_;
  std::uint64_t region_count_ = 0;  ///< 0 where G1 pins nothing.
  std::uint64_t thread_cache_ = 0;
};

}  // namespace heapreel::hotspot
