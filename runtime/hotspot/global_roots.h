// The roots that belong to no thread: the VM's storages of handles, and each class loader's.
#pragma once

#include <span>

#include "runtime/hotspot/jvm.h"
#include "runtime/hotspot/root_sink.h"

namespace heapreel::hotspot {

class GlobalRoots {
 public:
  explicit GlobalRoots(const Jvm& jvm);

  /// `reported` is the slots, in ascending order, that were already added under another kind.
  void add_storages(const RootSink& sink, std::span<const Address> reported) const;
  void add_class_data(const RootSink& sink) const;

 private:
  struct Storage {
    Address place;
    RootKind kind;
  };

  bool find_storages(Range data);
  std::optional<Storage> storage_at(Address slot) const;

  const Jvm& jvm_;
  std::vector<Storage> storages_;
};

}  // namespace heapreel::hotspot
