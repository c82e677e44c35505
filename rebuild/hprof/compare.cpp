#include "rebuild/hprof/compare.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "rebuild/heap/fields.h"
#include "rebuild/hprof/format.h"
#include "rebuild/hprof/marking.h"
#include "tracing/format/jvm_names.h"

namespace heapreel::hprof {
namespace {

constexpr std::uint32_t unpaired = std::numeric_limits<std::uint32_t>::max();

Address address_of(const Snapshot& heap, ObjectIndex object) {
  return object == no_object ? Address::null : heap.address(object);
}

std::string describe(const Snapshot& heap, ObjectIndex object) {
  if (object == no_object) return "null";
  return fmt::format("{} {:#x}", heap.class_of(object).name, raw(heap.address(object)));
}

bool may_be_filler(std::string_view name) {
  return name == "int[]" || name == "java.lang.Object" || name.starts_with("jdk.internal.vm.Filler");
}

bool is_inside_fillers(const Snapshot& state, Address address) {
  const std::vector<Range>& fillers = state.data().fillers;
  const auto range = std::ranges::upper_bound(fillers, address, {}, &Range::end);
  return range != fillers.end() && range->contains(address);
}

/// How the fields of a class in the state line up with those in the dump.
struct FieldPairs {
  std::vector<std::uint32_t> dump_slots;  ///< One for each field of the state's class.
  std::vector<std::uint32_t> dump_only;
};

class Comparer {
 public:
  Comparer(const Snapshot& state, const Dump& dump, std::size_t lines, std::vector<bool> must_be_dumped)
      : state_(state),
        dump_(dump.snapshot),
        dump_roots_(dump_.roots().first(dump.info.roots)),
        lines_(lines),
        alive_(mark(dump_, Strength::phantom)),
        must_be_dumped_(std::move(must_be_dumped)) {
    for (const Root& root : state.roots()) {
      if (!is_weak(root.kind) && root.object != no_object) state_roots_.push_back(state.address(root.object));
    }
    std::ranges::sort(state_roots_);
    if (dump.info.cut_short) differ("the dump is cut short");
  }

  Comparison run() {
    ObjectIndex mine = 0;
    ObjectIndex theirs = 0;
    while (mine < state_.size() || theirs < dump_.size()) {
      if (theirs == dump_.size() || (mine < state_.size() && state_.address(mine) < dump_.address(theirs))) {
        only_in_state(mine++);
      } else if (mine == state_.size() || dump_.address(theirs) < state_.address(mine)) {
        only_in_dump(theirs++);
      } else {
        compare_objects(mine++, theirs++);
      }
    }
    compare_roots();
    return std::move(result_);
  }

 private:
  template <typename... Arguments>
  void differ(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    if (result_.differences++ >= lines_) return;
    result_.first_differences.push_back(fmt::format(format, std::forward<Arguments>(arguments)...));
  }

  void allow(Allowance allowance, std::uint64_t count = 1) {
    if (count > 0) result_.set_aside[allowance] += count;
  }

  std::optional<Allowance> why_omitted(ObjectIndex mine) const {
    if (state_.class_of(mine).shape == Shape::class_object) {
      if (state_.class_stood_for(mine) == ClassId::none) return Allowance::unused_class_object;
    } else if (state_.data().class_objects[raw(state_.class_id(mine))] == no_object) {
      return Allowance::dormant_object;
    }
    return std::nullopt;
  }

  /// A dump's sizes are estimates, so only the object's start is looked up.
  bool is_dead_space(ObjectIndex theirs) const {
    return !alive_[theirs] && is_inside_fillers(state_, dump_.address(theirs));
  }

  void only_in_state(ObjectIndex mine) {
    if (const std::optional<Allowance> allowance = why_omitted(mine)) return allow(*allowance);
    if (!must_be_dumped_[mine]) return allow(Allowance::garbage);
    differ("{} is in the trace but not in the dump", describe(state_, mine));
  }

  void only_in_dump(ObjectIndex theirs) {
    if (is_dead_space(theirs)) {
      return allow(may_be_filler(dump_.class_of(theirs).name) ? Allowance::filler : Allowance::dead_object);
    }
    differ("{} is in the dump but not in the trace", describe(dump_, theirs));
  }

  /// Two loaders may each have a class of one name, so the class objects must agree too.
  bool same_class(ClassId mine, ClassId theirs) const {
    const ObjectIndex their_object = dump_.data().class_objects[raw(theirs)];
    return source_name(state_.catalog()[mine].name) == dump_.catalog()[theirs].name &&
           (their_object == no_object ||
            dump_.address(their_object) == address_of(state_, state_.data().class_objects[raw(mine)]));
  }

  FieldPairs pair_fields(const std::vector<FieldInfo>& mine, const std::vector<FieldInfo>& theirs) const {
    std::multimap<std::string, std::uint32_t> left;
    for (std::uint32_t slot = 0; slot < theirs.size(); ++slot)
      left.emplace(dump_.field_name(theirs[slot]), slot);
    FieldPairs pairs;
    for (const FieldInfo& field : mine) {
      const auto found = left.find(source_name(state_.catalog()[field.declared_by].name) + "." + field.name);
      pairs.dump_slots.push_back(found == left.end() ? unpaired : found->second);
      if (found != left.end()) left.erase(found);
    }
    for (const auto& [name, slot] : left) pairs.dump_only.push_back(slot);
    return pairs;
  }

  /// Empty if the classes differ.
  const std::optional<FieldPairs>& pair_classes(ClassId mine, ClassId theirs) {
    const auto [entry, added] = class_pairs_.try_emplace({mine, theirs});
    if (added && same_class(mine, theirs)) {
      entry->second = pair_fields(state_.catalog()[mine].fields, dump_.catalog()[theirs].fields);
    }
    return entry->second;
  }

  void compare_objects(ObjectIndex mine, ObjectIndex theirs) {
    ++result_.objects;
    const ClassInfo& type = state_.class_of(mine);
    const std::optional<FieldPairs>& pairs = pair_classes(state_.class_id(mine), dump_.class_id(theirs));
    if (!pairs || type.is_array() != dump_.class_of(theirs).is_array()) {
      return differ("{} has another class in the dump: {}", describe(state_, mine),
                    dump_.class_of(theirs).name);
    }
    if (type.is_array()) return compare_arrays(mine, theirs);
    if (dump_.class_stood_for(theirs) != ClassId::none || state_.class_stood_for(mine) != ClassId::none) {
      return compare_class_objects(mine, theirs);
    }
    compare_fields(mine, theirs, *pairs, 0, 0);
    allow(Allowance::stack_chunk_frame, state_.slots(mine).size() - type.fields.size());
  }

  void compare_arrays(ObjectIndex mine, ObjectIndex theirs) {
    if (state_.length(mine) != dump_.length(theirs)) {
      return differ("{} has length {}, but {} in the dump", describe(state_, mine), state_.length(mine),
                    dump_.length(theirs));
    }
    const std::size_t slots = std::min(state_.slots(mine).size(), dump_.slots(theirs).size());
    for (std::uint32_t slot = 0; slot < slots; ++slot) compare_slots(mine, slot, dump_.slots(theirs)[slot]);
  }

  void compare_fields(ObjectIndex mine, ObjectIndex theirs, const FieldPairs& pairs, std::uint32_t my_first,
                      std::uint32_t their_first) {
    if (state_.slots(mine).size() < my_first + pairs.dump_slots.size() ||
        dump_.slots(theirs).size() < their_first + pairs.dump_only.size() + pairs.dump_slots.size() -
                                         std::ranges::count(pairs.dump_slots, unpaired)) {
      return differ("{} has fewer slots than fields", describe(state_, mine));
    }
    for (std::uint32_t position = 0; position < pairs.dump_slots.size(); ++position) {
      const FieldInfo& field = *state_.field(mine, my_first + position);
      if (pairs.dump_slots[position] != unpaired) {
        compare_slots(mine, my_first + position,
                      dump_.slots(theirs)[their_first + pairs.dump_slots[position]]);
      } else if (field.role == FieldRole::injected) {
        allow(Allowance::injected_field);
      } else {
        differ("{} has no field {} in the dump", describe(state_, mine), state_.field_name(field));
      }
    }
    for (const std::uint32_t position : pairs.dump_only) {
      const FieldInfo& field = *dump_.field(theirs, their_first + position);
      if (field.role == FieldRole::injected) {
        compare_pseudo_field(mine, field, dump_.slots(theirs)[their_first + position]);
      } else {
        differ("{} has no field {} in the trace", describe(state_, mine), dump_.field_name(field));
      }
    }
  }

  /// `<init_lock>` is one of the class object's own slots, and `<resolved_references>` is a root.
  void compare_pseudo_field(ObjectIndex mine, const FieldInfo& field, ObjectIndex their_target) {
    if (their_target == no_object) return;
    ++result_.references;
    const Address target = dump_.address(their_target);
    const auto hits = [&](ObjectIndex slot) { return address_of(state_, slot) == target; };
    if (std::ranges::any_of(state_.slots(mine), hits) || std::ranges::binary_search(state_roots_, target))
      return;
    differ("{} holds {} in the dump, but nothing does so in the trace", dump_.field_name(field),
           describe(dump_, their_target));
  }

  void compare_class_objects(ObjectIndex mine, ObjectIndex theirs) {
    ++result_.classes;
    const ClassId my_class = state_.class_stood_for(mine);
    const ClassId their_class = dump_.class_stood_for(theirs);
    if (my_class == ClassId::none || their_class == ClassId::none || !same_class(my_class, their_class)) {
      const auto name = [](const Snapshot& heap, ClassId type) {
        return type == ClassId::none ? std::string("no class") : heap.catalog()[type].name;
      };
      return differ("{} stands for {}, but for {} in the dump", describe(state_, mine),
                    name(state_, my_class), name(dump_, their_class));
    }
    const std::vector<FieldInfo>& fields = state_.class_of(mine).fields;
    for (std::uint32_t slot = 0; slot < fields.size(); ++slot) {
      if (fields[slot].name == "classLoader") {
        compare_slots(mine, slot, target_of(dump_, theirs, "java.lang.Class", loader_field));
      } else {
        allow(Allowance::class_object_field);
      }
    }
    compare_fields(
        mine, theirs,
        pair_fields(state_.catalog()[my_class].static_fields, dump_.catalog()[their_class].static_fields),
        fields.size(), dump_.class_of(theirs).fields.size());
  }

  /// Only garbage that has sat through a collection can have outlasted its target.
  bool may_dangle(ObjectIndex mine) const {
    return !alive_[dump_.find(state_.address(mine))] && state_.space(mine) != SpaceKind::eden;
  }

  void compare_slots(ObjectIndex mine, std::uint32_t slot, ObjectIndex their_target) {
    const ObjectIndex target = state_.slots(mine)[slot];
    if (address_of(state_, target) != address_of(dump_, their_target)) {
      if (their_target == no_object && why_omitted(target)) return allow(Allowance::slot_to_omitted);
      if (target == no_object && may_dangle(mine)) return allow(Allowance::dangling_slot);
      if (target == no_object && !state_.data().has_garbage_pointers && is_young(state_.space(mine))) {
        return allow(Allowance::unrecorded_slot);
      }
      const FieldInfo* field = state_.field(mine, slot);
      differ("{}: {} is {}, but {} in the dump", describe(state_, mine),
             field != nullptr ? state_.field_name(*field) : fmt::format("element {}", slot),
             describe(state_, target), describe(dump_, their_target));
    }
    ++result_.references;
  }

  /// The dumper lists a parked virtual thread and its frames as roots, though the heap holds both.
  std::vector<Address> parked_objects() const {
    std::vector<Address> parked;
    for (ObjectIndex object = 0; object < state_.size(); ++object) {
      const ClassInfo& type = state_.class_of(object);
      if (type.name == "java.lang.VirtualThread") parked.push_back(state_.address(object));
      if (type.shape != Shape::stack_chunk) continue;
      for (const ObjectIndex target : state_.slots(object)) parked.push_back(address_of(state_, target));
    }
    std::ranges::sort(parked);
    return parked;
  }

  void compare_roots() {
    const std::vector<Address> parked = parked_objects();
    const auto is_virtual = [&](const Root& root) {
      return root.kind == RootKind::thread && dump_.class_of(root.object).name == "java.lang.VirtualThread";
    };
    std::vector<bool> virtual_threads(dump_.catalog().threads.size());
    for (const Root& root : dump_roots_) {
      if (root.thread != ThreadId::none && is_virtual(root)) virtual_threads[raw(root.thread)] = true;
    }
    for (const Root& root : dump_roots_) {
      ++result_.roots;
      const Address address = dump_.address(root.object);
      const bool may_be_parked = root.thread != ThreadId::none && virtual_threads[raw(root.thread)];
      if (std::ranges::binary_search(state_roots_, address)) continue;
      if (may_be_parked && std::ranges::binary_search(parked, address)) continue;
      differ("{} is a {} root in the dump, but no root in the trace", describe(dump_, root.object),
             name_of(root.kind));
    }
  }

  const Snapshot& state_;
  const Snapshot& dump_;
  std::span<const Root> dump_roots_;
  std::size_t lines_;
  std::vector<bool> alive_;           ///< By object of the dump.
  std::vector<bool> must_be_dumped_;  ///< By object of the state.
  std::vector<Address> state_roots_;
  std::map<std::pair<ClassId, ClassId>, std::optional<FieldPairs>> class_pairs_;
  Comparison result_;
};

}  // namespace

std::string_view name_of(Allowance allowance) {
  static constexpr std::array names{"fillers",
                                    "dead objects in dead space",
                                    "dangling slots of garbage",
                                    "class objects of no loaded class",
                                    "dormant archived objects",
                                    "references to objects that dumps omit",
                                    "injected fields",
                                    "instance fields of class objects",
                                    "frame slots of stack chunks",
                                    "slots of garbage that were not recorded",
                                    "unreachable objects"};
  return names.at(raw(allowance));
}

Comparison compare(const Snapshot& state, const Dump& dump, std::size_t lines) {
  return Comparer(state, dump, lines, std::vector<bool>(state.size(), true)).run();
}

Comparison compare_reachable(const Snapshot& state, const Dump& dump, std::size_t lines) {
  return Comparer(state, dump, lines, mark(state, Strength::phantom, true)).run();
}

}  // namespace heapreel::hprof
