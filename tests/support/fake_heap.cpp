#include "tests/support/fake_heap.h"

#include <algorithm>

#include "runtime/capture/object_reader.h"

namespace heapreel::test {
namespace {

constexpr std::uint64_t region_bytes = 8 << 10;
constexpr std::size_t region_count = 96;
constexpr std::uint32_t header_bytes = 16;
constexpr std::size_t root_count = 24;
// The classes that have a role.
constexpr std::size_t soft_class = 1;
constexpr std::size_t node_class = 3;
constexpr std::size_t bytes_class = 8;
constexpr std::size_t weak_class = 4;
constexpr std::size_t super_class = 5;  ///< Of the next one. Both have a class object.

template <typename T>
void store(Address address, T value) {
  std::memcpy(const_cast<void*>(pointer_to(address)), &value, sizeof(value));
}

}  // namespace

FakeHeap::FakeHeap(NameRegistry& names, std::uint32_t seed, FakeStyle style)
    : random_(seed),
      style_(style),
      memory_((region_count + 1) * region_bytes / word_bytes),
      marks_(memory_.size() / 64) {
  const Address begin{align_up(raw(address_of(memory_.data())), 4096)};
  encoding_ = {.reserved = {begin, begin + region_count * region_bytes},
               .alignment = seed % 3 == 0 ? 16U : 8U,
               .reference_bytes = seed % 2 == 0 ? 4U : 8U,
               .reference_base = raw(begin) - 4096,
               .reference_shift = 3,
               .class_offset = 8,
               .class_mask = 0xffffffff,
               .length_offset = 12,
               .forwarding_bits = 3,
               .usual_mask = 7,
               .usual_bits = 1,
               .filler_word = 1};
  for (std::uint32_t field = 0; field < 40; ++field)
    field_offsets_.push_back(header_bytes + field * encoding_.reference_bytes);
  for (const std::uint32_t fields : {0, 1, 1, 2, 3, 5, 9, 37}) add_class(names, Shape::instance, fields, 0);
  add_class(names, Shape::primitive_array, 0, 0);
  add_class(names, Shape::primitive_array, 0, 3);
  add_class(names, Shape::reference_array, 0, encoding_.reference_bytes == 4 ? 2 : 3);
  add_class(names, Shape::stack_chunk, 2, 3);
  add_class(names, Shape::primitive_array, 0, 0, true);
  add_class(names, Shape::instance, 0, 0, true);
  for (Address at = begin; at < encoding_.reserved.end; at += region_bytes) {
    regions_.push_back({{SpaceKind::unknown, at, at, at + region_bytes}});
  }
  model_.roots.resize(root_count);
}

void FakeHeap::add_class(NameRegistry& names, Shape shape, std::uint32_t fields, std::uint8_t element_shift,
                         bool filler) {
  const auto base_bytes =
      static_cast<std::uint32_t>(align_up(header_bytes + fields * encoding_.reference_bytes,
                                          shape == Shape::instance ? encoding_.alignment : word_bytes));
  const std::size_t index = layouts_.size();
  ClassInfo type{.name = "Class" + std::to_string(index),
                 .shape = shape,
                 .base_bytes = base_bytes,
                 .element_bytes = shape == Shape::instance ? 0 : 1U << element_shift,
                 .fields = std::vector<FieldInfo>(fields, {"field", static_cast<ClassId>(index)}),
                 .filler = filler ? Filler::always : Filler::never};
  if (style_ != FakeStyle::plain) {
    if (index == super_class + 1) type.super = ClassId{super_class};
    if (index == soft_class || index == weak_class) {
      type.referent_strength = index == soft_class ? Strength::soft : Strength::weak;
      type.fields[0].role = FieldRole::referent;
    }
    if (index == weak_class) type.fields[2].role = FieldRole::discovered;
  }
  const ClassId id = names.add(std::move(type));
  layouts_.push_back({field_offsets_.data(), fields, id, base_bytes, shape, element_shift, filler});
}

const Layout* FakeHeap::layout(std::uint64_t key, bool /*from_object*/) {
  return key - first_class_key < layouts_.size() ? &layouts_[key - first_class_key] : nullptr;
}

std::uint32_t FakeHeap::tail_words(Address object, const Layout& /*layout*/) const {
  return load<std::uint32_t>(object + encoding_.length_offset);
}

void FakeHeap::read_tail(Address object, const Layout& layout, const ObjectStarts& /*starts*/,
                         std::span<Address> slots) const {
  for (std::size_t slot = 0; slot < slots.size(); ++slot) {
    slots[slot] = load_reference(encoding_, object + layout.base_bytes + slot * encoding_.reference_bytes);
  }
}

std::uint64_t FakeHeap::bytes_of(const ModelObject& object) const {
  return size_of(encoding_, layouts_[raw(object.type)], object.length);
}

Region& FakeHeap::region_of(Address address) {
  return regions_[(address - encoding_.reserved.begin) / region_bytes];
}

bool FakeHeap::is_nearly_full() const {
  return std::ranges::count_if(regions_, [](const Region& region) {
           return region.space.kind != SpaceKind::unknown;
         }) > static_cast<std::ptrdiff_t>(region_count / 3);
}

Address FakeHeap::place(SpaceKind kind, std::uint64_t bytes) {
  Region*& region = filling_[kind];
  while (region == nullptr || region->space.top + bytes > region->space.end) {
    Region& any = regions_[below(region_count)];
    if (any.space.kind != SpaceKind::unknown) continue;
    region = &any;
    any.space.kind = kind;
  }
  return std::exchange(region->space.top, region->space.top + bytes);
}

void FakeHeap::write(const ModelObject& object) {
  // Program data that looks like objects, to mislead the walk's guesses.
  for (std::uint64_t offset = 0; offset < bytes_of(object); offset += word_bytes) {
    store<std::uint64_t>(object.address + offset, offset % 16 == 0 ? 1 : first_class_key);
  }
  store<std::uint32_t>(object.address + encoding_.class_offset, first_class_key + raw(object.type));
  store(object.address + encoding_.length_offset, object.length);
  // A dangling slot keeps what is in the memory.
  write_slots({object.address, object.type, object.length, std::vector<Serial>(object.slots.size())});
  write_slots(object);
}

void FakeHeap::write_slots(const ModelObject& object) {
  const Layout& layout = layouts_[raw(object.type)];
  for (std::size_t slot = 0; slot < object.slots.size(); ++slot) {
    const Address place =
        object.address + (slot < layout.offset_count
                              ? layout.offsets[slot]
                              : layout.base_bytes + (slot - layout.offset_count) * encoding_.reference_bytes);
    const auto target = model_.objects.find(object.slots[slot]);
    if (target == model_.objects.end() && object.slots[slot] != 0) continue;
    const std::uint64_t wide = object.slots[slot] == 0 ? 0 : raw(target->second.address);
    if (encoding_.reference_bytes == 8) {
      store(place, wide);
    } else {
      store<std::uint32_t>(place,
                           wide == 0 ? 0 : (wide - encoding_.reference_base) >> encoding_.reference_shift);
    }
  }
}

void FakeHeap::write_filler(Range range) {
  if (range.empty()) return;
  write({range.begin, layouts_[layouts_.size() - (range.bytes() == header_bytes ? 1 : 2)].id,
         static_cast<std::uint32_t>(range.bytes() - header_bytes)});
}

Serial FakeHeap::allocate() {
  const Layout& layout = layouts_[below(layouts_.size() - filler_classes)];
  const std::uint32_t length = layout.shape == Shape::instance ? 0 : below(below(30) == 0 ? 400 : 12);
  return allocate(layout, length, below(50) == 0 ? SpaceKind::old : SpaceKind::eden);
}

Serial FakeHeap::allocate(const Layout& layout, std::uint32_t length, SpaceKind space) {
  ModelObject object{.type = layout.id, .length = length};
  const std::uint32_t per_element = layout.shape == Shape::reference_array ? 1
                                    : has_tail(layout.shape) ? word_bytes / encoding_.reference_bytes
                                                             : 0;
  object.slots.resize(layout.offset_count + object.length * per_element);
  object.address = place(space, bytes_of(object));
  write(object);
  model_.objects[next_serial_] = object;
  return next_serial_++;
}

Serial FakeHeap::add_node(Serial first, Serial second) {
  const Serial node = allocate(layouts_[node_class], 0, SpaceKind::eden);
  set_slot(node, 0, first);
  set_slot(node, 1, second);
  return node;
}

Serial FakeHeap::add_bytes(std::uint32_t length) {
  return allocate(layouts_[bytes_class], length, SpaceKind::eden);
}

void FakeHeap::set_slot(Serial holder, std::size_t slot, Serial target) {
  model_.objects.at(holder).slots.at(slot) = target;
  write_slots(model_.objects.at(holder));
}

void FakeHeap::mutate(int steps) {
  // The two class objects follow the other roots.
  while (style_ != FakeStyle::plain && model_.roots.size() < root_count + 2)
    model_.roots.push_back(allocate(layouts_[super_class], 0, SpaceKind::eden));
  const std::set<Serial> reachable = model_.reach(model_.roots);
  std::vector<Serial> known(reachable.begin(), reachable.end());
  for (int step = 0; step < steps; ++step) {
    if (known.empty() || below(2) == 0) known.push_back(allocate());
    const auto any = [&] {
      return known[below(2) == 0 ? below(known.size())
                                 : known.size() - 1 - below(std::min<std::size_t>(known.size(), 5))];
    };
    const Serial value = below(6) == 0 ? 0 : any();
    ModelObject& holder = model_.objects.at(any());
    if (below(40) == 0) {
      model_.roots[below(root_count)] = value;
    } else if (!holder.slots.empty()) {
      holder.slots[below(holder.slots.size())] = value;
      write_slots(holder);
    }
  }
  stale_words_ = {model_.objects.at(known[below(known.size())]).address};
}

void FakeHeap::mislead() {
  const auto make = [&](const Layout& layout) {
    return allocate(layout, layout.shape == Shape::instance ? 0 : 3, SpaceKind::eden);
  };
  const auto link = [&](Serial holder, Serial target) {
    ModelObject& object = model_.objects.at(holder);
    if (object.slots.empty()) return;
    object.slots[0] = target;
    write_slots(object);
  };
  const auto any_layout = [&]() -> const Layout& {
    return layouts_[below(layouts_.size() - filler_classes)];
  };
  const std::size_t base_root = below(root_count);
  derived_from_[base_root] = model_.roots[base_root] = make(any_layout());
  const Layout& twins = any_layout();
  const Serial dead = make(twins);
  if (below(2) == 0) make(any_layout());
  const Serial live = make(twins);
  // The stack holds the live twin itself, or a holder of it, to which both twins may point back.
  Serial held = live;
  if (below(2) == 0) {
    held = make(layouts_[1]);
    link(held, live);
    if (below(2) == 0) {
      link(live, held);
      link(dead, held);
    }
  } else if (below(2) == 0) {
    link(live, make(layouts_[0]));
    link(dead, make(layouts_[0]));
  }
  model_.roots[3 * below(root_count / 3)] = held;
}

std::set<Serial> Model::reach(std::vector<Serial> from) const {
  std::set<Serial> seen;
  while (!from.empty()) {
    const auto object = objects.find(from.back());
    from.pop_back();
    if (object != objects.end() && seen.insert(object->first).second) {
      from.insert(from.end(), object->second.slots.begin(), object->second.slots.end());
    }
  }
  return seen;
}

RootSet FakeHeap::roots(const ObjectStarts& starts) {
  RootSet set;
  for (std::size_t index = 0; index < root_count; ++index) {
    if (model_.roots[index] == 0) continue;
    const bool is_on_a_stack = index % 3 == 0;
    set.roots.push_back({.slot = Address{8 + 8 * index},
                         .target = model_.objects.at(model_.roots[index]).address,
                         .kind = is_on_a_stack ? RootKind::stack : RootKind::vm_global,
                         .certain = !is_on_a_stack});
  }
  for (const auto& [root, base] : derived_from_) {
    if (model_.roots[root] != base) continue;
    const Address word = model_.objects.at(base).address + bytes_of(model_.objects.at(base));
    if (encoding_.reserved.contains(word) && starts.contains(word))
      set.roots.push_back(
          {.slot = Address{2048 + 8 * root}, .target = word, .kind = RootKind::stack, .certain = false});
  }
  if (model_.roots.size() > root_count) vary_roots(set);
  for (const Address word : stale_words_) {
    if (starts.contains(word))
      set.roots.push_back({.slot = Address{4096}, .target = word, .kind = RootKind::stack, .certain = false});
  }
  return set;
}

void FakeHeap::vary_roots(RootSet& set) const {
  for (std::size_t index = 1; index < set.roots.size(); ++index) {
    RootEvent& root = set.roots[index];
    if (root.kind != RootKind::vm_global) continue;
    if (index % 4 == 1) root.kind = RootKind::vm_weak;
    if (index % 4 != 2) continue;
    root.kind = RootKind::class_data;
    root.holder = set.roots[index - 1].target;
  }
  set.class_objects.resize(super_class);
  for (const std::size_t index : {root_count, root_count + 1}) {
    set.class_objects.push_back(model_.objects.at(model_.roots[index]).address);
    set.roots.push_back(
        {.slot = Address{8 + 8 * index}, .target = set.class_objects.back(), .kind = RootKind::vm_weak});
  }
}

void FakeHeap::clear_some_referents() {
  for (const Serial serial : model_.reach(model_.roots)) {
    const std::size_t type = raw(model_.objects.at(serial).type);
    if ((type == soft_class || type == weak_class) && below(20) == 0) set_slot(serial, 0, 0);
  }
}

void FakeHeap::spoil_a_slot() {
  const auto any = [&] { return std::next(model_.objects.begin(), below(model_.objects.size())); };
  std::vector<Serial>& slots = any()->second.slots;
  if (!slots.empty()) slots[below(2) * below(slots.size())] = below(2) == 0 ? 0 : any()->first;
}

HeapMap FakeHeap::map() const {
  HeapMap map{.marks = marks_.data()};
  std::ranges::copy_if(regions_, std::back_inserter(map.regions),
                       [](const Region& region) { return region.space.kind != SpaceKind::unknown; });
  return map;
}

Opening FakeHeap::begin_collection() {
  return {map(), std::exchange(collected_unseen_, false) ? "unseen" : ""};
}

Outcome FakeHeap::end_collection() {
  collected_unseen_ = false;
  outcome_.map = map();
  return outcome_;
}

void FakeHeap::collect(FakeCollection kind) {
  outcome_ = {};
  collected_unseen_ = true;
  if (kind == FakeCollection::marking) return mark();
  if (style_ != FakeStyle::plain) clear_some_referents();
  if (kind == FakeCollection::full) {
    compact();
  } else {
    evacuate(kind);
    if (style_ == FakeStyle::faulty && kind != FakeCollection::failing) spoil_a_slot();
  }
  for (const auto& [serial, object] : model_.objects) write_slots(object);
}

void FakeHeap::evacuate(FakeCollection kind) {
  std::set<Region*> collected;
  std::set<Region*> failed;
  for (Region& region : regions_) {
    const bool chosen = kind != FakeCollection::young && region.space.kind == SpaceKind::old && below(3) == 0;
    if (!chosen && !is_young(region.space.kind)) continue;
    collected.insert(&region);
    if (kind == FakeCollection::failing && below(2) == 0) failed.insert(&region);
  }
  std::erase_if(filling_, [&](const auto& entry) { return collected.contains(entry.second); });
  std::vector<Serial> holders = model_.roots;
  std::vector<Serial> left_alone;
  for (const auto& [serial, object] : model_.objects) {
    if (!collected.contains(&region_of(object.address))) left_alone.push_back(serial);
  }
  // Ignoring the dead old objects leaves their slots dangling.
  if (style_ != FakeStyle::faulty || kind == FakeCollection::failing || below(8) != 0)
    holders.insert(holders.end(), left_alone.begin(), left_alone.end());
  std::set<Serial> kept = model_.reach(holders);
  kept.insert(left_alone.begin(), left_alone.end());
  std::erase_if(model_.objects, [&](const auto& entry) { return !kept.contains(entry.first); });
  std::vector<Serial> order(kept.begin(), kept.end());
  std::shuffle(order.begin(), order.end(), random_);
  std::set<Serial> staying;
  for (const Serial serial : order) {
    ModelObject& object = model_.objects.at(serial);
    Region& from = region_of(object.address);
    if (!collected.contains(&from)) continue;
    if (failed.contains(&from) && below(2) == 0) {
      staying.insert(serial);
      continue;
    }
    const Address copy =
        place(from.space.kind == SpaceKind::eden ? SpaceKind::survivor : SpaceKind::old, bytes_of(object));
    store(std::exchange(object.address, copy), raw(copy) | 3);
    write(object);
  }
  for (Region* region : collected) {
    RangeSet& set = failed.contains(region) ? outcome_.unmoved : outcome_.evacuated;
    set = set | RangeSet({region->space.used()});
    if (failed.contains(region)) {
      keep_in_place(*region, staying);
    } else {
      *region = {{SpaceKind::unknown, region->space.bottom, region->space.bottom, region->space.end}};
    }
  }
  outcome_.moves_complete = failed.empty();
  outcome_.info = {.kind = kind == FakeCollection::young ? GcKind::young : GcKind::mixed,
                   .scavenged = true,
                   .evacuation_failed = !failed.empty()};
}

void FakeHeap::keep_in_place(Region& region, const std::set<Serial>& staying) {
  std::vector<Range> objects;
  for (const Serial serial : staying) {
    const ModelObject& object = model_.objects.at(serial);
    objects.push_back({object.address, object.address + bytes_of(object)});
  }
  for (const Range dead : RangeSet({region.space.used()}) - RangeSet(objects)) write_filler(dead);
  region.space.kind = SpaceKind::old;
  region.marked_below = Address::null;
}

// Young objects count as live, as in G1. What is left unmarked is overwritten, so that nothing can rely on
// it.
void FakeHeap::mark() {
  std::vector<Serial> holders = model_.roots;
  for (const auto& [serial, object] : model_.objects) {
    if (is_young(region_of(object.address).space.kind)) holders.push_back(serial);
  }
  const std::set<Serial> live = model_.reach(holders);
  std::ranges::fill(marks_, 0);
  for (const auto& [serial, object] : model_.objects) {
    const std::uint64_t bit = (object.address - encoding_.reserved.begin) / encoding_.alignment;
    if (live.contains(serial)) {
      marks_[bit / 64] |= std::uint64_t{1} << bit % 64;
    } else {
      std::memset(const_cast<void*>(pointer_to(object.address)), 0xa4, bytes_of(object));
    }
  }
  std::erase_if(model_.objects, [&](const auto& entry) { return !live.contains(entry.first); });
  for (Region& region : regions_) {
    if (region.space.kind == SpaceKind::old) region.marked_below = region.space.top;
  }
  outcome_.marked = true;
}

void FakeHeap::compact() {
  const std::set<Serial> live = model_.reach(model_.roots);
  std::erase_if(model_.objects, [&](const auto& entry) { return !live.contains(entry.first); });
  std::vector<ModelObject*> order;
  for (auto& [serial, object] : model_.objects) order.push_back(&object);
  std::ranges::sort(order, {}, &ModelObject::address);
  for (Region& region : regions_)
    region = {{SpaceKind::unknown, region.space.bottom, region.space.bottom, region.space.end}};
  filling_.clear();
  auto region = regions_.begin();
  for (ModelObject* object : order) {
    if (region->space.top + bytes_of(*object) > region->space.end) ++region;
    region->space.kind = SpaceKind::old;
    object->address = std::exchange(region->space.top, region->space.top + bytes_of(*object));
  }
  for (const ModelObject* object : order) write(*object);
  outcome_.compacted = true;
  outcome_.info.kind = GcKind::full;
}

}  // namespace heapreel::test
