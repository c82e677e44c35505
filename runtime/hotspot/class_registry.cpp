#include "runtime/hotspot/class_registry.h"

#include <algorithm>

#include "runtime/capture/object_reader.h"
#include "tracing/format/jvm_names.h"

namespace heapreel::hotspot {
namespace {

Strength strength_of(std::string_view name, Strength inherited) {
  if (name == "java/lang/ref/SoftReference") return Strength::soft;
  if (name == "java/lang/ref/WeakReference") return Strength::weak;
  if (name == "java/lang/ref/FinalReference") return Strength::final;
  if (name == "java/lang/ref/PhantomReference") return Strength::phantom;
  return inherited;
}

FieldRole role_of(std::string_view class_name, const DeclaredField& field) {
  if (class_name == "java/lang/ref/Reference" && field.name == "referent") return FieldRole::referent;
  if (class_name == "java/lang/ref/Reference" && field.name == "discovered") return FieldRole::discovered;
  return field.is_injected ? FieldRole::injected : FieldRole::plain;
}

Filler filler_of(std::string_view name, const Release& release) {
  if (!release.has_filler_classes)
    return name == "[I" || name == "java/lang/Object" ? Filler::sometimes : Filler::never;
  const bool is_filler = name == "[Ljdk/internal/vm/FillerElement;" ||
                         name == "Ljdk/internal/vm/FillerArray;" || name == "jdk/internal/vm/FillerObject";
  return is_filler ? Filler::always : Filler::never;
}

}  // namespace

std::vector<Address> loader_data_list(const Jvm& jvm) {
  const std::uint64_t next = jvm.vm["ClassLoaderData::_next"];
  std::vector<Address> list;
  for (Address data = jvm.vm.value("ClassLoaderDataGraph::_head"); data != Address::null;
       data = load(data + next)) {
    list.push_back(data);
  }
  return list;
}

ClassRegistry::ClassRegistry(const Jvm& jvm, const KlassReader& reader, NameRegistry& names)
    : jvm_(jvm), reader_(reader), names_(names) {}

void ClassRegistry::refresh() {
  ++refreshes_;
  std::vector<Address> list = loader_data_list(jvm_);
  for (const Address data : list) {
    for (Address klass = load(data + first_klass_); klass != Address::null;
         klass = reader_.next_in_loader(klass)) {
      if (reader_.is_loaded(klass)) note_listed(klass);
    }
  }
  std::erase_if(known_, [&](const auto& entry) {
    const Known& known = entry.second;
    if (known.mirror_handle == Address::null || known.last_seen == refreshes_) return false;
    forget(known);
    unloaded_ += known.layout_helper > 0 ? 1 : 0;
    return true;
  });
  list.push_back(Address::null);
  std::ranges::sort(list);
  std::erase_if(loaders_, [&](const auto& entry) {
    if (std::ranges::binary_search(list, entry.first)) return false;
    names_.forget(entry.second);
    return true;
  });
}

void ClassRegistry::forget(const Known& known) {
  mirror_handles_.erase(known.layout.id);
  names_.forget(known.layout.id);
  ++epoch_;
}

bool ClassRegistry::still_is(Address klass, const Known& known) const {
  return known.name == reader_.name_symbol(klass) && known.layout_helper == reader_.layout_helper(klass) &&
         (known.mirror_handle == Address::null || (known.loader_data == reader_.loader_data(klass) &&
                                                   known.mirror_handle == reader_.mirror_handle(klass)));
}

void ClassRegistry::note_listed(Address klass) {
  Known& known = add(klass);
  const bool is_instance = known.layout_helper > 0;
  if (known.mirror_handle == Address::null) {
    known.loader_data = reader_.loader_data(klass);
    known.mirror_handle = mirror_handles_[known.layout.id] = reader_.mirror_handle(klass);
    if (reader_.name(klass) == "java/nio/Bits") nio_bits_ = klass;
    loaded_ += is_instance ? 1 : 0;
  }
  if (is_instance && !known.initialized && reader_.is_initialized(klass)) {
    known.initialized = true;
    ++initialized_;
  }
  known.last_seen = refreshes_;
}

const Layout* ClassRegistry::layout(Address klass, bool from_object) {
  const std::lock_guard lock(mutex_);
  const auto found = known_.find(klass);
  if (found != known_.end()) return &found->second.layout;
  // Archived objects can be in the heap before their classes are loaded.
  return from_object && reader_.looks_like_a_class(klass) ? &add(klass).layout : nullptr;
}

ClassRegistry::Known& ClassRegistry::add(Address klass) {
  if (const auto found = known_.find(klass); found != known_.end()) {
    if (still_is(klass, found->second)) return found->second;
    forget(found->second);
    known_.erase(found);
  }
  Known known{reader_.name_symbol(klass), reader_.loader_data(klass), reader_.layout_helper(klass)};
  const std::string_view name = reader_.name(klass);
  ClassInfo info{.name = source_name(from_modified_utf8(name)),
                 .loader = loader_of(known.loader_data),
                 .filler = filler_of(name, jvm_.release)};
  if (known.layout_helper < 0) {
    describe_array(known, info);
  } else {
    describe_instance(klass, known, info);
  }
  known.layout.base_bytes = info.base_bytes;
  known.layout.shape = info.shape;
  known.layout.filler = info.filler == Filler::always;
  known.layout.may_be_filler = info.filler == Filler::sometimes;
  known.layout.id = names_.add(std::move(info));
  for (Field& field : known.fields) {
    if (field.info.declared_by == ClassId::none) field.info.declared_by = known.layout.id;
    known.offsets.push_back(field.offset);
  }
  known.layout.offsets = known.offsets.data();
  known.layout.offset_count = known.offsets.size();
  return known_.emplace(klass, std::move(known)).first->second;
}

void ClassRegistry::describe_array(Known& known, ClassInfo& info) {
  const ArrayLayout array(known.layout_helper);
  info.shape = array.holds_references ? Shape::reference_array : Shape::primitive_array;
  info.super = add(reader_.well_known("Object")).layout.id;
  info.base_bytes = array.header_bytes;
  known.layout.element_shift = array.element_shift;
  info.element_bytes = 1U << known.layout.element_shift;
}

void ClassRegistry::describe_instance(Address klass, Known& known, ClassInfo& info) {
  const std::string_view name = reader_.name(klass);
  if (const Address super = reader_.super(klass); super != Address::null) {
    const Known& parent = add(super);
    info.super = parent.layout.id;
    known.fields = parent.fields;
    known.strength = parent.strength;
  }
  info.referent_strength = known.strength = strength_of(name, known.strength);
  info.base_bytes = align_up(known.layout_helper & ~1, jvm_.encoding.alignment);
  if (name == "java/lang/Class") info.shape = Shape::class_object;
  if (name == "jdk/internal/vm/StackChunk") info.shape = Shape::stack_chunk;
  if (has_tail(info.shape)) {
    info.element_bytes = word_bytes;
    known.layout.element_shift = 3;
  }
  std::vector<Field> statics;
  for (const DeclaredField& field : reader_.fields(klass)) {
    if (!field.is_reference) continue;
    (field.is_static ? statics : known.fields)
        .push_back({{from_modified_utf8(field.name), ClassId::none, role_of(name, field)}, field.offset});
  }
  std::ranges::sort(known.fields, {}, &Field::offset);
  std::ranges::sort(statics, {}, &Field::offset);
  for (const Field& field : known.fields) info.fields.push_back(field.info);
  for (const Field& field : statics) info.static_fields.push_back(field.info);
}

// A hidden class has loader data of its own, beside that of its loader.
LoaderId ClassRegistry::loader_of(Address loader_data) {
  const Address handle = loader_data == Address::null ? Address::null : load(loader_data + loader_handle_);
  const Address loader = handle == Address::null ? Address::null : load_handle(jvm_.encoding, handle);
  const Address own_data = loader == Address::null ? Address::null : load(loader + data_in_loader_);
  const auto [entry, is_new] =
      loaders_.try_emplace(loader != Address::null && own_data == Address::null ? loader_data : own_data);
  if (is_new) {
    entry->second = names_.add(LoaderInfo{
        loader == Address::null ? "bootstrap"
                                : source_name(from_modified_utf8(reader_.name(jvm_.klass_of(loader))))});
  }
  return entry->second;
}

void ClassRegistry::add_class_objects(RootSet& set) const {
  for (const auto& [id, handle] : mirror_handles_) {
    set.class_ids.push_back(id);
    set.class_objects.push_back(load_handle(jvm_.encoding, handle));
  }
}

void ClassRegistry::count_classes(CollectionInfo& info) const {
  info.classes_loaded = loaded_;
  info.classes_initialized = initialized_;
  info.classes_unloaded = unloaded_;
}

}  // namespace heapreel::hotspot
