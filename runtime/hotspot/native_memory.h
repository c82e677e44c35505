// How much memory outside the heap is in use: Metaspace, and direct buffers. Read at a safepoint.
#pragma once

#include "runtime/hotspot/klass_reader.h"

namespace heapreel::hotspot {

class NativeMemory {
 public:
  NativeMemory(const Jvm& jvm, const KlassReader& reader) : jvm_(jvm), reader_(reader) {}

  /// As the `Metaspace` memory pool reports it, class space included. 0 if the counters were not found.
  std::uint64_t metaspace_bytes();
  /// What counts against MaxDirectMemorySize. `bits` is the class `java.nio.Bits`, or null if it is not
  /// loaded.
  std::uint64_t direct_bytes(Address bits) const;

 private:
  void find_counters(Address loader_data);
  Address counter_of(Address arena, std::string_view name_prefix) const;
  Address field_of(Address klass, std::string_view name, Address object) const;

  const Jvm& jvm_;
  const KlassReader& reader_;
  // Each holds a number of words.
  Address non_class_counter_{};
  Address class_counter_{};  ///< Null without compressed class pointers.
  int searches_left_ = 8;
};

}  // namespace heapreel::hotspot
