// What the agent needs from ZGC and Shenandoah.
#pragma once

#include <cstring>
#include <memory>

#include "runtime/capture/concurrent_view.h"
#include "runtime/hotspot/jvm.h"

namespace heapreel::hotspot {

class ConcurrentCollector : public ConcurrentView {
 public:
  // These may be called while the program runs.
  virtual std::uint64_t used_bytes() const = 0;
  virtual std::uint64_t committed_bytes() const = 0;

 protected:
  /// For a ZoneSource. False if the collector has unmapped the memory, which it does only while the program
  /// runs.
  bool copy(ReadTime time, Address address, void* target, std::size_t bytes) const {
    if (time == ReadTime::running) return while_running_.copy(address, target, bytes);
    if (bytes != 0) std::memcpy(target, pointer_to(address), bytes);
    return true;
  }

  const SafeReader while_running_;
};

std::unique_ptr<ConcurrentCollector> make_zgc(const Jvm& jvm);
std::unique_ptr<ConcurrentCollector> make_shenandoah(const Jvm& jvm);

/// Null for any other collector.
inline std::unique_ptr<ConcurrentCollector> make_concurrent(const Jvm& jvm) {
  if (!jvm.is_concurrent()) return nullptr;
  return jvm.collector == CollectorName::z ? make_zgc(jvm) : make_shenandoah(jvm);
}

}  // namespace heapreel::hotspot
