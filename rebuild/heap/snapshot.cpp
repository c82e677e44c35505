#include "rebuild/heap/snapshot.h"

#include <algorithm>
#include <iterator>

#include "rebuild/heap/id_index.h"

namespace heapreel {

Snapshot::Snapshot(SnapshotData data) : data_(std::move(data)), id_index_(std::make_shared<IdIndex>()) {
  data_.class_objects.resize(catalog().classes.size(), no_object);
  for (std::uint32_t type = 0; type < data_.class_objects.size(); ++type) {
    const ObjectIndex object = data_.class_objects[type];
    if (object != no_object) classes_by_object_.emplace_back(object, ClassId{type});
  }
  std::sort(classes_by_object_.begin(), classes_by_object_.end());
}

SpaceKind Snapshot::space(ObjectIndex object) const {
  const auto next = std::upper_bound(data_.spaces.begin(), data_.spaces.end(), address(object),
                                     [](Address value, const Space& space) { return value < space.bottom; });
  return next == data_.spaces.begin() ? SpaceKind::unknown : std::prev(next)->kind;
}

const Sample* Snapshot::sample(ObjectIndex object) const {
  const auto found = std::partition_point(data_.samples.begin(), data_.samples.end(),
                                          [&](const Sample& sample) { return sample.object < object; });
  return found != data_.samples.end() && found->object == object ? &*found : nullptr;
}

ClassId Snapshot::class_stood_for(ObjectIndex object) const {
  const auto found =
      std::lower_bound(classes_by_object_.begin(), classes_by_object_.end(), std::pair{object, ClassId{0}});
  return found != classes_by_object_.end() && found->first == object ? found->second : ClassId::none;
}

const FieldInfo* Snapshot::field(ObjectIndex object, std::uint32_t slot) const {
  const ClassInfo& type = class_of(object);
  if (slot < type.fields.size()) return &type.fields[slot];
  if (type.shape != Shape::class_object) return nullptr;
  const ClassId owner = class_stood_for(object);
  if (owner == ClassId::none) return nullptr;
  const std::vector<FieldInfo>& statics = catalog()[owner].static_fields;
  const std::size_t position = slot - type.fields.size();
  return position < statics.size() ? &statics[position] : nullptr;
}

std::string Snapshot::field_name(const FieldInfo& field) const {
  return catalog()[field.declared_by].name + "." + field.name;
}

ObjectIndex Snapshot::find(Address address) const {
  const auto found = std::lower_bound(data_.addresses.begin(), data_.addresses.end(), address);
  if (found == data_.addresses.end() || *found != address) return no_object;
  return static_cast<ObjectIndex>(found - data_.addresses.begin());
}

ObjectIndex Snapshot::find(ObjectId id) const { return id_index_->find(data_.ids, id); }

}  // namespace heapreel
