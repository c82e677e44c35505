#include "rebuild/hprof/writer.h"

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "rebuild/heap/fields.h"
#include "rebuild/hprof/format.h"
#include "rebuild/hprof/marking.h"
#include "rebuild/hprof/names.h"

namespace heapreel::hprof {
namespace {

constexpr std::uint32_t id_bytes = 8;
constexpr std::size_t segment_bytes = std::size_t{1} << 20;
constexpr std::uint32_t empty_stack_trace = 1;
constexpr std::size_t max_statics = 0xffff;

class Buffer {
 public:
  Buffer& number(std::uint64_t value, std::uint32_t count) {
    std::array<unsigned char, sizeof value> big{};
    boost::endian::store_big_u64(big.data(), value);
    bytes.append(reinterpret_cast<const char*>(big.data()) + big.size() - count, count);
    return *this;
  }
  template <typename Enum>
  Buffer& tag(Enum value) {
    return number(raw(value), 1);
  }
  Buffer& u2(std::uint64_t value) { return number(value, 2); }
  Buffer& u4(std::uint64_t value) { return number(value, 4); }
  Buffer& id(Id value) { return number(value, id_bytes); }

  std::string bytes;
};

/// What one class adds to its superclass's record.
struct OwnFields {
  std::vector<std::uint32_t> references;  ///< Positions in the class's `fields`.
  std::uint32_t padding = 0;
};

/// Where an instance's slots go in its record. The rest is zeros.
struct RecordPlan {
  std::vector<std::pair<std::uint32_t, std::uint32_t>> slots_at;  ///< Slot and offset.
  std::uint32_t bytes = 0;
};

class Writer {
 public:
  Writer(const Snapshot& snapshot, std::ostream& out)
      : heap_(snapshot), catalog_(snapshot.catalog()), out_(out) {}

  void write() {
    Buffer header;
    header.bytes.append(magic).append("1.0.2").push_back(0);
    out_ << header.u4(id_bytes).id(0).bytes;
    plan_classes();
    record(Record::stack_trace, Buffer().u4(empty_stack_trace).u4(0).u4(0));
    write_names();
    for (const ClassId type : written_) write_class(type);
    for (ObjectIndex object = 0; object < heap_.size(); ++object) write_object(object);
    for (const Root& root : heap_.roots()) write_root(root);
    flush();
    record(Record::heap_dump_end, {});
  }

 private:
  Id id_of(ObjectIndex object) const { return object == no_object ? 0 : raw(heap_.address(object)); }
  ObjectIndex class_object(ClassId type) const { return heap_.data().class_objects[raw(type)]; }

  /// A class without a class object gets an id past all addresses.
  Id id_of(ClassId type) const {
    if (type == ClassId::none) return 0;
    if (class_object(type) != no_object) return id_of(class_object(type));
    const ObjectIndex last = heap_.size() - 1;
    return id_of(last) + heap_.bytes(last) + raw(type) * word_bytes;
  }

  void record(Record tag, const Buffer& body, std::uint64_t bytes_to_follow = 0) {
    out_ << Buffer().tag(tag).u4(0).u4(body.bytes.size() + bytes_to_follow).bytes << body.bytes;
  }

  /// Strings go before the heap, so `write_names` asks for all of them first.
  Id string(const std::string& text) {
    const auto [entry, added] = strings_.try_emplace(text, strings_.size() + 1);
    if (added) record(Record::string, {Buffer().id(entry->second).bytes + text});
    return entry->second;
  }

  void flush() {
    if (!segment_.bytes.empty()) record(Record::heap_dump_segment, segment_);
    segment_.bytes.clear();
  }

  Buffer& item(Item tag, Id id) {
    if (segment_.bytes.size() >= segment_bytes) flush();
    return segment_.tag(tag).id(id);
  }

  void plan_classes() {
    std::vector<bool> used(catalog_.classes.size());
    for (const ClassId type : heap_.data().classes) used[raw(type)] = true;
    for (std::uint32_t index = 0; index < used.size(); ++index) {
      const ClassInfo& type = catalog_.classes[index];
      if (type.shape == Shape::reference_array) reference_bytes_ = type.element_bytes;
      if (type.name == "byte[]") header_bytes_ = type.base_bytes > 16 ? 16 : type.base_bytes - 4;
    }
    own_.resize(used.size());
    plans_.resize(used.size());
    for (std::uint32_t type = 0; type < used.size(); ++type) {
      if (used[type] || class_object(ClassId{type}) != no_object) plan_class(ClassId{type});
    }
    for (const Root& root : heap_.roots()) {
      if (root.holder != no_object && root.object != no_object && !is_weak(root.kind)) hold(root);
    }
  }

  /// Returns the bytes that another tool will count for an instance, before alignment.
  std::uint32_t plan_class(ClassId id) {
    if (id == ClassId::none) return header_bytes_;
    const ClassInfo& type = catalog_[id];
    if (const auto found = counted_.find(id); found != counted_.end()) return found->second;
    std::uint32_t counted = plan_class(type.super);
    written_.push_back(id);
    OwnFields& own = own_[raw(id)];
    for (std::uint32_t slot = 0; slot < type.fields.size(); ++slot) {
      const bool is_own = type.fields[slot].declared_by == id && !type.fields[slot].name.starts_with('<');
      if (is_own) own.references.push_back(slot);
    }
    counted += own.references.size() * reference_bytes_;
    // The least that rounds up to the right size leaves room for a subclass's fields.
    const std::uint32_t least = align_up(type.base_bytes, heap_.data().alignment) - word_bytes + 1;
    if (!type.is_array() && type.base_bytes > 0 && least > counted) own.padding = least - counted;
    plan_record(id);
    return counted_[id] = counted + own.padding;
  }

  void plan_record(ClassId id) {
    const std::vector<FieldInfo>& fields = catalog_[id].fields;
    RecordPlan& plan = plans_[raw(id)];
    for (ClassId owner = id; owner != ClassId::none; owner = catalog_[owner].super) {
      auto next = fields.begin();
      for (std::size_t count = own_[raw(owner)].references.size(); count > 0;
           --count, plan.bytes += id_bytes) {
        next = std::ranges::find(next, fields.end(), owner, &FieldInfo::declared_by);
        if (next != fields.end()) plan.slots_at.emplace_back(next++ - fields.begin(), plan.bytes);
      }
      plan.bytes += own_[raw(owner)].padding;
    }
  }

  /// Hangs what a loader holds outside the heap on one of its classes, which live exactly as long.
  void hold(const Root& root) {
    if (first_class_of_.empty()) {
      for (const ClassId type : written_) first_class_of_.try_emplace(loader_of(type), class_object(type));
    }
    const auto found = first_class_of_.find(root.holder);
    const ObjectIndex owner = heap_.class_stood_for(root.holder) != ClassId::none ? root.holder
                              : found != first_class_of_.end()                    ? found->second
                                                                                  : no_object;
    if (heap_.class_stood_for(root.object) == ClassId::none) held_[owner].push_back(root.object);
  }

  ObjectIndex loader_of(ClassId type) const {
    if (class_object(type) == no_object) return no_object;
    return std::min(target_of(heap_, class_object(type), "java.lang.Class", "classLoader"),
                    target_of(heap_, class_object(type), "java.lang.Class", loader_field));
  }

  std::vector<std::pair<std::string, ObjectIndex>> statics_of(ClassId type) const {
    std::vector<std::pair<std::string, ObjectIndex>> statics;
    const ObjectIndex object = class_object(type);
    if (object == no_object) return statics;
    const std::span<const ObjectIndex> slots = heap_.slots(object);
    for (std::uint32_t slot = 0; slot < slots.size(); ++slot) {
      const FieldInfo* field = heap_.field(object, slot);
      if (field == nullptr) continue;
      if (slot >= heap_.class_of(object).fields.size()) {
        statics.emplace_back(field->name, slots[slot]);
      } else if (slots[slot] != no_object && slots[slot] != loader_of(type)) {
        statics.emplace_back(field->name.starts_with('<') ? field->name : "<" + field->name + ">",
                             slots[slot]);
      }
    }
    if (const auto found = held_.find(object); found != held_.end()) {
      for (const ObjectIndex held : found->second) statics.emplace_back("<class_data>", held);
    }
    statics.resize(std::min(statics.size(), max_statics));
    return statics;
  }

  void write_names() {
    string(std::string(padding_field));
    std::uint32_t serial = 0;
    for (const ClassId type : written_) {
      const Id name = string(dump_name(catalog_[type].name));
      record(Record::load_class, Buffer().u4(++serial).id(id_of(type)).u4(empty_stack_trace).id(name));
      for (const FieldInfo& field : catalog_[type].fields) string(field.name);
      for (const auto& [field, target] : statics_of(type)) string(field);
    }
  }

  void write_class(ClassId type) {
    const OwnFields& own = own_[raw(type)];
    const auto statics = statics_of(type);
    Buffer& out = item(Item::class_dump, id_of(type)).u4(empty_stack_trace).id(id_of(catalog_[type].super));
    out.id(id_of(loader_of(type)))
        .id(0)
        .id(0)
        .id(0)
        .id(0)
        .u4(plans_[raw(type)].bytes)
        .u2(0)
        .u2(statics.size());
    for (const auto& [name, target] : statics) out.id(string(name)).tag(Type::reference).id(id_of(target));
    out.u2(own.references.size() + own.padding / 8 + own.padding % 8);
    for (const std::uint32_t slot : own.references)
      out.id(string(catalog_[type].fields[slot].name)).tag(Type::reference);
    for (std::uint32_t i = 0; i < own.padding / 8; ++i)
      out.id(string(std::string(padding_field))).tag(Type::int64);
    for (std::uint32_t i = 0; i < own.padding % 8; ++i)
      out.id(string(std::string(padding_field))).tag(Type::int8);
  }

  void write_object(ObjectIndex object) {
    const ClassInfo& type = heap_.class_of(object);
    if (type.is_array()) return write_array(object);
    if (type.shape == Shape::class_object && heap_.class_stood_for(object) != ClassId::none) return;
    const std::span<const ObjectIndex> slots = heap_.slots(object);
    const RecordPlan& plan = plans_[raw(heap_.class_id(object))];
    Buffer& out = item(Item::instance, id_of(object)).u4(empty_stack_trace).id(id_of(heap_.class_id(object)));
    const std::size_t start = out.u4(plan.bytes).bytes.size();
    for (const auto& [slot, offset] : plan.slots_at) {
      out.bytes.resize(start + offset);
      out.id(id_of(slots[slot]));
    }
    out.bytes.resize(start + plan.bytes);
    if (type.shape == Shape::stack_chunk) write_frames(object);
  }

  /// The format has no place for a parked thread's frames. Roots stand in for them, but not where the thread
  /// is garbage itself: that would make what it holds reachable.
  void write_frames(ObjectIndex chunk) {
    if (is_strongly_held_.empty()) is_strongly_held_ = mark(heap_, Strength::strong);
    if (!is_strongly_held_[chunk]) return;
    for (const ObjectIndex target : heap_.slots(chunk).subspan(heap_.class_of(chunk).fields.size()))
      write_root({.object = target});
  }

  /// A large array is a segment of its own, which is written a piece at a time.
  void write_array(ObjectIndex object) {
    const ClassInfo& type = heap_.class_of(object);
    const bool has_slots = type.shape == Shape::reference_array;
    const auto* named =
        std::ranges::find(primitives, type.name.substr(0, type.name.size() - 2), &Primitive::name);
    const Type element = has_slots                   ? Type::reference
                         : named != primitives.end() ? type_of(*named)
                                                     : Type::int32;
    const std::uint64_t each = bytes_of(element, id_bytes);
    const std::uint64_t length = std::min<std::uint64_t>(heap_.length(object), (0xffff'ffff - 32) / each);
    const bool alone = length * each > segment_bytes;
    if (alone) flush();
    Buffer& out = item(has_slots ? Item::reference_array : Item::primitive_array, id_of(object));
    out.u4(empty_stack_trace).u4(length);
    has_slots ? out.id(id_of(heap_.class_id(object))) : out.tag(element);
    if (alone) record(Record::heap_dump_segment, std::exchange(out, {}), length * each);
    for (std::uint64_t done = 0; done < length;) {
      const std::uint64_t count = std::min(length - done, segment_bytes / each);
      if (!has_slots) out.bytes.append(count * each, '\0');
      for (std::uint64_t i = 0; has_slots && i < count; ++i) out.id(id_of(heap_.slots(object)[done + i]));
      if (alone) out_ << std::exchange(out.bytes, {});
      done += count;
    }
  }

  void write_root(const Root& root) {
    if (root.object == no_object || root.holder != no_object || is_weak(root.kind)) return;
    const Id id = id_of(root.object);
    const std::uint32_t thread = raw(root.thread) + 1;
    constexpr std::uint32_t no_frame = 0xffff'ffff;
    if (root.kind == RootKind::jni_global) {
      item(Item::root_jni_global, id).id(raw(root.slot));
    } else if (root.kind == RootKind::class_data && heap_.class_stood_for(root.object) != ClassId::none) {
      item(Item::root_sticky_class, id);
    } else if (root.thread == ThreadId::none) {
      item(Item::root_unknown, id);
    } else if (root.kind == RootKind::thread) {
      item(Item::root_thread, id).u4(thread).u4(empty_stack_trace);
    } else if (root.kind == RootKind::vm_handle) {
      item(Item::root_thread_block, id).u4(thread);
    } else {
      item(root.kind == RootKind::stack ? Item::root_java_frame : Item::root_jni_local, id)
          .u4(thread)
          .u4(no_frame);
    }
  }

  const Snapshot& heap_;
  const Catalog& catalog_;
  std::ostream& out_;
  std::uint32_t header_bytes_ = 12;
  std::uint32_t reference_bytes_ = 4;
  std::vector<ClassId> written_;  ///< Superclasses first.
  std::map<ClassId, std::uint32_t> counted_;
  std::vector<OwnFields> own_;
  std::vector<RecordPlan> plans_;
  std::map<ObjectIndex, ObjectIndex> first_class_of_;
  std::map<ObjectIndex, std::vector<ObjectIndex>> held_;  ///< By class object.
  std::vector<bool> is_strongly_held_;                    ///< Empty until a stack chunk needs it.
  std::map<std::string, Id> strings_;
  Buffer segment_;
};

}  // namespace

void write_dump(const Snapshot& snapshot, std::ostream& out) { Writer(snapshot, out).write(); }

}  // namespace heapreel::hprof
