// The JVM that the agent is in: its tables, its release, its collector, and how its objects are encoded.
#pragma once

#include <memory>

#include "runtime/capture/heap_view.h"
#include "runtime/hotspot/releases.h"
#include "runtime/hotspot/safe_reader.h"
#include "runtime/hotspot/vm_structs.h"

namespace heapreel::hotspot {

enum class CollectorName : std::uint8_t { serial, parallel, g1, z, shenandoah };

struct Jvm {
  /// `inside` is any address in the JVM's library, which has finished starting. Throws Unsupported.
  explicit Jvm(const void* inside);

  /// All that the JVM itself can say about the run.
  RunInfo describe() const;

  bool is_concurrent() const {
    return collector == CollectorName::z || collector == CollectorName::shenandoah;
  }
  /// Where the value of one of the counters that `jstat` reads is. Null without it, as with -XX:-UsePerfData.
  Address counter(std::string_view name) const;

  Address klass_of_key(std::uint64_t key) const { return Address{klass_base + (key << klass_shift)}; }
  Address klass_of(Address object) const;

  VmStructs vm;
  SafeReader safe;
  Release release;
  CollectorName collector;
  Address heap;                                     ///< The CollectedHeap.
  std::unique_ptr<const ReferenceDecoder> decoder;  ///< Under ZGC.
  Encoding encoding;
  std::uint64_t klass_base = 0;
  std::uint32_t klass_shift = 0;
};

}  // namespace heapreel::hotspot
