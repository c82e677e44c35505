// The whole heap at one moment: objects, references and roots. Replay and the dump reader make these, and
// every analysis reads them. A snapshot is immutable, so any number of threads may read it.
#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rebuild/heap/column.h"
#include "rebuild/heap/origins.h"
#include "rebuild/heap/state.h"
#include "tracing/format/catalog.h"
#include "tracing/format/description.h"

namespace heapreel {

/// An object's place in one snapshot, in address order. Unlike an ObjectId it differs from state to state.
using ObjectIndex = std::uint32_t;
inline constexpr ObjectIndex no_object = std::numeric_limits<ObjectIndex>::max();

struct Root {
  ObjectIndex object = no_object;
  RootKind kind = RootKind::vm_global;
  bool certain = true;  ///< False for a stack word, which may be stale.
  ThreadId thread = ThreadId::none;
  /// Where set, this is no root but a reference from `holder` that lies outside the heap: a class loader
  /// keeps its classes' data alive only as long as it lives itself.
  ObjectIndex holder = no_object;
  Address slot{};  ///< Where the runtime keeps the root; null in a dump.
};

/// An object whose allocation was sampled. It stands for `weight` objects like it.
struct Sample {
  ObjectIndex object = no_object;
  SiteId site{};
  ThreadId thread = ThreadId::none;
  double weight = 1;
};

/// What a snapshot is made of. The object columns have one entry an object, in ascending order of address.
struct SnapshotData {
  Column<Address> addresses;
  Column<ObjectId> ids;
  Column<ClassId> classes;
  Column<std::uint32_t> lengths;     ///< See Shape.
  Column<std::uint32_t> first_slot;  ///< Into `slots`, with one more entry at the end.
  Column<ObjectIndex> slots;         ///< `no_object` where null or dangling.

  std::vector<Root> roots;
  std::vector<ObjectIndex> class_objects;  ///< By ClassId; `no_object` for a class that is not loaded.
  std::vector<Sample> samples;             ///< In ascending order of object.
  std::vector<Space> spaces;               ///< In ascending order of address.
  std::vector<Range> fillers;  ///< Ascending: padding, dead space and the unused ends of allocation buffers.
  Origins origins;
  std::shared_ptr<const Catalog> catalog;
  std::uint32_t alignment = 8;
  std::optional<State> state;  ///< Empty for a heap dump.
  /// False if the ids are good for this snapshot alone (a dump, or a replay without identity). Origins and
  /// samples are then unknown too.
  bool has_identity = false;
  /// False if the slots of objects that died in their first collection were not recorded, and read as null.
  bool has_garbage_pointers = true;
};

class IdIndex;

class Snapshot {
 public:
  explicit Snapshot(SnapshotData data);

  ObjectIndex size() const { return static_cast<ObjectIndex>(data_.addresses.size()); }
  const SnapshotData& data() const { return data_; }
  const Catalog& catalog() const { return *data_.catalog; }
  std::span<const Root> roots() const { return data_.roots; }
  /// Before any graph is built on the snapshot.
  void drop_roots(const std::predicate<Root> auto& is_dropped) { std::erase_if(data_.roots, is_dropped); }

  Address address(ObjectIndex object) const { return data_.addresses[object]; }
  ObjectId id(ObjectIndex object) const { return data_.ids[object]; }
  ClassId class_id(ObjectIndex object) const { return data_.classes[object]; }
  const ClassInfo& class_of(ObjectIndex object) const { return catalog()[class_id(object)]; }
  std::uint32_t length(ObjectIndex object) const { return data_.lengths[object]; }
  std::uint64_t bytes(ObjectIndex object) const {
    return class_of(object).object_bytes(length(object), data_.alignment);
  }
  /// The targets of all the object's reference slots, in the order that Shape gives.
  std::span<const ObjectIndex> slots(ObjectIndex object) const {
    return {data_.slots.data() + data_.first_slot[object], data_.slots.data() + data_.first_slot[object + 1]};
  }

  // The rest take logarithmic time, unless they say otherwise.
  SpaceKind space(ObjectIndex object) const;
  Origin origin(ObjectIndex object) const { return data_.origins.of(id(object)); }
  const Sample* sample(ObjectIndex object) const;

  /// The class that a `java.lang.Class` object stands for; `none` for other objects and for primitive types.
  ClassId class_stood_for(ObjectIndex object) const;
  /// The field behind a slot; null for an array element or a position in a stack chunk.
  const FieldInfo* field(ObjectIndex object, std::uint32_t slot) const;
  /// `declaring.Class.field`.
  std::string field_name(const FieldInfo& field) const;

  /// The object that starts at `address`, or `no_object`.
  ObjectIndex find(Address address) const;
  /// The object with this id, or `no_object`. The first few calls scan the ids. Then an index of 6 bytes an
  /// object is made, and calls take constant time.
  ObjectIndex find(ObjectId id) const;

 private:
  SnapshotData data_;
  std::vector<std::pair<ObjectIndex, ClassId>> classes_by_object_;
  std::shared_ptr<IdIndex> id_index_;
};

}  // namespace heapreel
