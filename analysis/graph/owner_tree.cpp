#include "analysis/graph/owner_tree.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <deque>
#include <tuple>

#include "rebuild/heap/fields.h"
#include "rebuild/heap/parallel.h"

namespace heapreel {
namespace {

std::vector<Root> best_roots_first(const HeapGraph& graph, const Structures& structures) {
  const Snapshot& snapshot = graph.snapshot();
  // A dump has no slots, but lists a thread's frames innermost first.
  std::vector<Root> roots(graph.roots().rbegin(), graph.roots().rend());
  for (const Root& root : snapshot.roots()) {
    if (is_weak(root.kind) && root.object != no_object) roots.push_back(root);
  }
  std::ranges::stable_sort(roots, {}, [&](const Root& root) {
    const ClassId type =
        root.kind == RootKind::class_data ? snapshot.class_stood_for(root.object) : ClassId::none;
    const bool is_application_class = type != ClassId::none && !structures[type].platform;
    return std::tuple(rank_of(root.kind), !is_application_class, root.thread,
                      root.kind == RootKind::stack ? ~raw(root.slot) : std::uint64_t{raw(type)});
  });
  return roots;
}

}  // namespace

int rank_of(RootKind kind) {
  static constexpr std::array ranked{RootKind::class_data, RootKind::thread,   RootKind::jni_global,
                                     RootKind::vm_global,  RootKind::stack,    RootKind::jni_local,
                                     RootKind::vm_handle,  RootKind::jni_weak, RootKind::vm_weak};
  return static_cast<int>(std::ranges::find(ranked, kind) - ranked.begin());
}

/// A breadth-first search, one level at a time. Threads read the edges of a large level and sort out those
/// that lead to new objects. The objects are then claimed in the level's order, so each gets the parent that
/// a search on one thread would give it.
class OwnerTree::Builder {
 public:
  Builder(OwnerTree& tree, const OwnerTreeOptions& options) : tree_(tree), options_(options) {
    order_.reserve(tree.graph().size());
  }

  void build() {
    const std::vector<Root>& roots = tree_.roots_;
    for (const Root& root : roots) {
      if (root.kind == RootKind::thread) tree_.strengths_[root.object] = Strength::strong;
    }
    std::uint32_t next = 0;
    for (; next < roots.size() && !is_weak(roots[next].kind); ++next) {
      claim_root(next);
      // Inner frames point into what outer ones own, so each slot goes alone.
      const RootKind kind = roots[next].kind;
      if (kind == RootKind::stack || next + 1 == roots.size() || roots[next + 1].kind != kind) spread();
    }
    for (const Strength strength : {Strength::soft, Strength::weak, Strength::final, Strength::phantom}) {
      strength_ = strength;
      claim_all(weaker_[raw(strength)]);
      spread();
    }
    for (; next < roots.size(); ++next) claim_root(next);
    spread();
    tree_.order_ = std::move(order_);
  }

 private:
  /// When an edge's target is claimed.
  enum class Turn : std::uint8_t {
    now,         ///< The edge is inside a data structure.
    next_level,  ///< It is a field.
    weaker,      ///< After all that is held more firmly.
    never,
  };
  struct Candidate {
    ObjectIndex source;
    ObjectIndex target;
    std::uint32_t slot;
    Strength strength;
    Turn turn;

    Edge edge() const { return {source, target, slot, strength}; }
  };
  static constexpr std::size_t prefetch_distance = 16;
  static constexpr std::size_t smallest_shared_level = 64;

  /// While another thread claims, this may miss its latest objects. `claim` asks again.
  bool is_reached(ObjectIndex object) const {
    return std::atomic_ref(tree_.strengths_[object]).load(std::memory_order_relaxed) != unreached;
  }

  void add(ObjectIndex object, ObjectIndex parent, std::uint32_t slot) {
    std::atomic_ref(tree_.strengths_[object]).store(strength_, std::memory_order_relaxed);
    tree_.parents_[object] = parent;
    tree_.slots_[object] = slot;
    order_.push_back(object);
  }

  void claim(const Candidate& edge) {
    if (!is_reached(edge.target)) add(edge.target, edge.source, edge.slot);
  }

  [[gnu::always_inline]] void prefetch_claim(ObjectIndex object) const {
    __builtin_prefetch(&tree_.strengths_[object]);
    __builtin_prefetch(&tree_.parents_[object], 1);
    __builtin_prefetch(&tree_.slots_[object], 1);
  }

  void claim_all(std::deque<Candidate>& edges) {
    for (std::size_t left = edges.size(); left > 0; --left, edges.pop_front()) {
      if (left > prefetch_distance) prefetch_claim(edges[prefetch_distance].target);
      claim(edges.front());
    }
  }

  void claim_root(std::uint32_t index) {
    const Root& root = tree_.roots_[index];
    const bool reserved = root.kind == RootKind::thread && tree_.slots_[root.object] == class_slot;
    if (reserved || !tree_.reaches(root.object)) add(root.object, no_object, index);
  }

  bool is_queued_finalizer(const Edge& edge) const {
    if (!options_.hold_queued_finalizers || edge.strength != Strength::final) return false;
    // One that the collector has only just found points to itself. The finalizer has had no chance at it.
    const ObjectIndex next = target_of(tree_.snapshot(), edge.source, "java.lang.ref.Reference", "next");
    return next != no_object && next != edge.source;
  }

  Turn turn_of(const Edge& edge) const {
    if (is_reached(edge.target) || (options_.is_cut && options_.is_cut(edge))) return Turn::never;
    if (edge.strength > strength_ && !is_queued_finalizer(edge)) return Turn::weaker;
    return tree_.structures().link(tree_.snapshot(), edge) == Link::field ? Turn::next_level : Turn::now;
  }

  void take(const Candidate& edge) {
    if (edge.turn == Turn::now) claim(edge);
    if (edge.turn == Turn::next_level) fields_.push_back(edge);
    if (edge.turn == Turn::weaker) weaker_[raw(edge.strength)].push_back(edge);
  }

  /// Only reads. An edge is judged a little after it is met, when its target's class has reached the cache.
  void find_candidates(std::span<const ObjectIndex> sources, std::vector<Candidate>& found) const {
    const ClassId* const classes = tree_.snapshot().data().classes.data();
    std::size_t judged = 0;
    const auto judge = [&] {
      found[judged].turn = turn_of(found[judged].edge());
      ++judged;
    };
    tree_.graph().for_each_edge_of(sources, [&](const Edge& edge) {
      if (is_reached(edge.target)) return;
      __builtin_prefetch(classes + edge.target);
      found.push_back({edge.source, edge.target, edge.slot, edge.strength, Turn::never});
      if (found.size() > prefetch_distance) judge();
    });
    while (judged < found.size()) judge();
  }

  void expand(std::span<const ObjectIndex> level) {
    if (level.size() < smallest_shared_level) {
      return tree_.graph().for_each_edge_of(level, [&](const Edge& edge) {
        take({edge.source, edge.target, edge.slot, edge.strength, turn_of(edge)});
      });
    }
    find_then_use_in_order<Candidate>(
        level.size(),
        [&](std::size_t first, std::size_t last, std::vector<Candidate>& found) {
          find_candidates(level.subspan(first, last - first), found);
        },
        [&](const std::vector<Candidate>& found) {
          for (std::size_t index = 0; index < found.size(); ++index) {
            const Candidate& coming = found[std::min(index + prefetch_distance, found.size() - 1)];
            if (coming.turn == Turn::now) prefetch_claim(coming.target);
            take(found[index]);
          }
        });
  }

  /// Breadth first by fields: a level's data structures are entered before any of its fields is.
  void spread() {
    // The order has room for every object, so a level stays where it is while the next one is added.
    while (expanded_ < order_.size()) {
      while (expanded_ < order_.size()) {
        const std::size_t next_report = align_up(expanded_ + 1, objects_between_reports);
        const std::size_t first = std::exchange(expanded_, std::min(order_.size(), next_report));
        expand(std::span(order_).subspan(first, expanded_ - first));
        if (expanded_ == next_report && options_.progress) options_.progress(expanded_, tree_.graph().size());
      }
      claim_all(fields_);
    }
  }

  OwnerTree& tree_;
  const OwnerTreeOptions& options_;
  Strength strength_ = Strength::strong;
  // What the claiming thread changes has cache lines of its own.
  alignas(64) std::size_t expanded_ = 0;
  Column<ObjectIndex> order_;
  std::deque<Candidate> fields_;
  std::array<std::deque<Candidate>, raw(Strength::phantom) + 1> weaker_;
};

OwnerTree::OwnerTree(const HeapGraph& graph, const Structures& structures, const OwnerTreeOptions& options)
    : graph_(&graph),
      structures_(&structures),
      roots_(best_roots_first(graph, structures)),
      parents_(filled_column(graph.size(), no_object)),
      slots_(filled_column(graph.size(), class_slot)),
      strengths_(filled_column(graph.size(), unreached)) {
  if (options.is_root_cut) std::erase_if(roots_, options.is_root_cut);
  Builder(*this, options).build();
}

Edge OwnerTree::edge_to(ObjectIndex object) const {
  Edge edge{parents_[object], object, slots_[object]};
  const ClassInfo& type = snapshot().class_of(edge.source);
  if (edge.slot < type.fields.size() && type.fields[edge.slot].role == FieldRole::referent) {
    edge.strength = type.referent_strength;
  }
  return edge;
}

}  // namespace heapreel
