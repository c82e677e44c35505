// Collects the roots that hit an object.
#pragma once

#include <vector>

#include "runtime/capture/object_reader.h"

namespace heapreel::hotspot {

struct RootSink {
  const ObjectStarts& starts;
  std::vector<RootEvent>& roots;

  /// A root like `kind`, at `slot`.
  bool add(const RootEvent& kind, Address slot, Address target) const {
    if (!starts.may_contain(target)) return false;
    roots.push_back({slot, target, kind.holder, kind.thread, kind.kind, kind.certain});
    return true;
  }
  bool add(const RootEvent& kind, Address slot) const { return add(kind, slot, load(slot)); }
  void add_all(const RootEvent& kind, Range slots) const {
    for (Address slot = slots.begin; slot < slots.end; slot += word_bytes) add(kind, slot);
  }
};

}  // namespace heapreel::hotspot
