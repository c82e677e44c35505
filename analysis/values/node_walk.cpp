#include "analysis/values/node_walk.h"

#include <tsl/robin_set.h>

#include <algorithm>

namespace heapreel {
namespace {

/// A set of objects that is cheap both for a few and for millions.
class SeenObjects {
 public:
  explicit SeenObjects(ObjectIndex heap_size) : heap_size_(heap_size) {}

  /// False if it was there already.
  bool add(ObjectIndex object) {
    if (many_.empty() && few_.size() <= heap_size_ / 1024) return few_.insert(object).second;
    if (many_.empty()) {
      many_.resize(heap_size_);
      for (const ObjectIndex earlier : few_) many_[earlier] = true;
    }
    const bool is_new = !many_[object];
    many_[object] = true;
    return is_new;
  }

 private:
  /// A table's nodes are often evenly spaced, which would crowd the buckets of the standard hash.
  struct Hash {
    std::size_t operator()(ObjectIndex object) const { return object * 0x9e3779b97f4a7c15ULL >> 32; }
  };

  ObjectIndex heap_size_;
  tsl::robin_set<ObjectIndex, Hash> few_;
  std::vector<bool> many_;
};

/// The slots that a rule names, in one class of nodes.
struct NodeSlots {
  ClassId type = ClassId::none;
  std::uint32_t key = no_slot;
  std::uint32_t value = no_slot;
  std::uint32_t before = no_slot;
  std::vector<std::uint32_t> links;
};

class NodeWalk {
 public:
  NodeWalk(const Snapshot& heap, const CollectionRule& rule) : heap_(heap), rule_(rule), seen_(heap.size()) {}

  void run(ObjectIndex collection, const std::function<bool(const CollectionEntry&)>& visit) {
    for (std::size_t field = rule_.fields.size(); field-- > 0;)
      enter(target_named(heap_, collection, rule_.fields[field]));
    while (!pending_.empty()) {
      const auto [object, step] = pending_.back();
      ++pending_.back().step;
      if (heap_.class_of(object).is_array()) {
        if (step + 1 >= heap_.slots(object).size()) pending_.pop_back();
        prefetch_after(object, step);
        enter(target(object, step));
      } else if (step == 0) {
        enter(target(object, slots_of(object).before));
      } else {
        pending_.pop_back();
        if (!finish_node(object, visit)) return;
      }
    }
  }

 private:
  /// An array's step is its next index. A node's is 0 until what comes before it has been entered.
  struct Pending {
    ObjectIndex object;
    std::uint32_t step;
  };

  void enter(ObjectIndex object) {
    if (object != no_object && seen_.add(object)) pending_.push_back({object, 0});
  }

  ObjectIndex target(ObjectIndex object, std::uint32_t slot) const {
    return slot < heap_.slots(object).size() ? heap_.slots(object)[slot] : no_object;
  }

  /// A large table's nodes lie all over the heap. Fetching them early lets the cache misses overlap.
  void prefetch_after(ObjectIndex table, std::uint32_t index) const {
    constexpr std::uint32_t ahead = 12;
    const SnapshotData& data = heap_.data();
    if (const ObjectIndex far = target(table, index + 2 * ahead); far != no_object) {
      __builtin_prefetch(&data.classes[far]);
      __builtin_prefetch(&data.first_slot[far]);
    }
    if (const ObjectIndex near = target(table, index + ahead); near != no_object)
      __builtin_prefetch(data.slots.data() + data.first_slot[near]);
  }

  bool finish_node(ObjectIndex node, const std::function<bool(const CollectionEntry&)>& visit) {
    const NodeSlots& slots = slots_of(node);
    for (const std::uint32_t link : slots.links) enter(target(node, link));
    const CollectionEntry entry{target(node, slots.key), target(node, slots.value)};
    const bool is_entry = slots.key != no_slot && !(rule_.needs_key && entry.key == no_object) &&
                          !(rule_.needs_value && entry.value == no_object);
    return !is_entry || visit(entry);
  }

  const NodeSlots& slots_of(ObjectIndex node) {
    if (last_.type == heap_.class_id(node)) return last_;
    const ClassInfo& type = heap_.class_of(node);
    const auto first_of = [&](const FieldNames& names) {
      for (const std::string& name : names) {
        if (const std::uint32_t slot = slot_named(type, name); slot != no_slot) return slot;
      }
      return no_slot;
    };
    last_ = {heap_.class_id(node), first_of(rule_.key), first_of(rule_.value), first_of(rule_.before)};
    for (const std::string& link : rule_.links) last_.links.push_back(slot_named(type, link));
    return last_;
  }

  const Snapshot& heap_;
  const CollectionRule& rule_;
  SeenObjects seen_;
  std::vector<Pending> pending_;
  NodeSlots last_;
};

}  // namespace

void walk_nodes(const Snapshot& heap, ObjectIndex collection, const CollectionRule& rule,
                const std::function<bool(const CollectionEntry&)>& visit) {
  NodeWalk(heap, rule).run(collection, visit);
}

}  // namespace heapreel
