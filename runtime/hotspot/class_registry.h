// Keeps a copy of each class's layout, so that no object's class is followed after it was unloaded.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "runtime/capture/name_registry.h"
#include "runtime/hotspot/klass_reader.h"

namespace heapreel::hotspot {

/// Each ClassLoaderData that is alive.
std::vector<Address> loader_data_list(const Jvm& jvm);

class ClassRegistry {
 public:
  ClassRegistry(const Jvm& jvm, const KlassReader& reader, NameRegistry& names);

  /// Adds the classes that were loaded and forgets those that are gone. Call it at a safepoint.
  void refresh();
  std::uint64_t epoch() const { return epoch_; }

  /// As HeapView::layout. Thread-safe.
  const Layout* layout(Address klass, bool from_object);
  void add_class_objects(RootSet& set) const;
  /// The class `java.nio.Bits`; null until it is loaded.
  Address nio_bits() const { return nio_bits_; }
  void count_classes(CollectionInfo& info) const;

 private:
  struct Field {
    FieldInfo info;
    std::uint32_t offset;
  };
  struct Known {
    // The JVM reuses an unloaded class's address. These three tell whether it is still the same class.
    Address name{};
    Address loader_data{};
    std::int32_t layout_helper = 0;

    Layout layout;
    std::vector<Field> fields;
    std::vector<std::uint32_t> offsets;
    Strength strength = Strength::strong;
    Address mirror_handle{};  ///< Null for an archived class that is not loaded yet.
    std::uint64_t last_seen = 0;
    bool initialized = false;
  };

  bool still_is(Address klass, const Known& known) const;
  void note_listed(Address klass);
  void forget(const Known& known);
  Known& add(Address klass);
  void describe_instance(Address klass, Known& known, ClassInfo& info);
  void describe_array(Known& known, ClassInfo& info);
  LoaderId loader_of(Address loader_data);

  const Jvm& jvm_;
  const KlassReader& reader_;
  NameRegistry& names_;
  const std::uint64_t first_klass_ = jvm_.vm["ClassLoaderData::_klasses"];
  const std::uint64_t loader_handle_ = jvm_.vm["ClassLoaderData::_class_loader"];
  const std::uint32_t data_in_loader_ = reader_.offset_of(reader_.well_known("ClassLoader"), "loader_data");

  std::mutex mutex_;
  std::unordered_map<Address, Known> known_;
  /// By the loader's own data; null for the bootstrap loader.
  std::unordered_map<Address, LoaderId> loaders_;
  std::map<ClassId, Address> mirror_handles_;  ///< Of the loaded classes.
  Address nio_bits_{};
  std::uint64_t refreshes_ = 0;
  std::uint64_t epoch_ = 0;
  std::uint32_t loaded_ = 0;
  std::uint32_t initialized_ = 0;
  std::uint32_t unloaded_ = 0;
};

}  // namespace heapreel::hotspot
