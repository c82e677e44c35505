#include "analysis/audit/keepers.h"

#include <algorithm>
#include <mutex>

#include "rebuild/lifetime/block_search.h"

namespace heapreel {
namespace {

class KeeperSearch {
 public:
  explicit KeeperSearch(const ReachTracker& reach)
      : reach_(reach),
        view_(reach.view()),
        heap_(view_.heap()),
        graph_(reach.graph()),
        marks_(heap_.size()) {}

  Keepers run() {
    mark_survivors();
    mark_from_roots();
    explain_live();
    if (unexplained_.objects == 0) return std::move(keepers_);
    const std::vector<Place> holders = holders_of_unexplained();
    for (const Place holder : holders) {
      if (is_live(reach_.hold(holder)))
        graph_.for_each_edge(holder, [&](const BlockEdge& edge) { spread(edge.target, Keeper::reference); });
    }
    for (const Place holder : holders) {
      if (!is_live(reach_.hold(holder))) blame(holder);
    }
    // A collection that unloads no classes takes every loader's data for a root.
    for (const HiddenEdge& hidden : graph_.hidden_edges()) {
      if (hidden.edge.slot == BlockEdge::in_vm) spread(hidden.edge.target, Keeper::root);
    }
    keepers_.amounts[raw(Keeper::unknown)] = unexplained_;
    return std::move(keepers_);
  }

 private:
  enum class Mark : std::uint8_t { left_alone, unexplained, reached_from_root, explained };

  /// A survivor is an object that the collection could have freed.
  void mark_survivors() {
    const bool is_full = view_.header().info.kind == GcKind::full;
    for (std::size_t index = 0; index < heap_.size(); ++index) {
      const Block& block = heap_[index];
      if (!is_full && !view_.is_added(block) && !is_young(view_.earlier_space(block))) continue;
      with_survivors_.push_back(index);
      has_survivors_in_kept_blocks_ |= !view_.is_new(block);
    }
    for_each_in_parallel(with_survivors_.size(), [&](std::size_t index) {
      Block& block = heap_[with_survivors_[index]];
      Column<Mark>& marks = marks_[with_survivors_[index]];
      marks.assign(block.size(), Mark::left_alone);
      view_.for_each_survivor(block, [&](const Survivor& survivor) {
        if (is_full ? survivor.space_before != SpaceKind::archive
                    : survivor.has_moved() || is_young(survivor.space_before))
          marks[survivor.object.entry] = Mark::unexplained;
      });
    });
  }

  void mark_from_roots() {
    std::vector<Position> starts;
    for (const RootEvent& root : graph_.roots()) {
      const Position target = view_.source().scale().position(root.target);
      const std::size_t index = heap_.index_from(target);
      if (!is_weak(root.kind) && index < heap_.size() && !marks_[index].empty()) starts.push_back(target);
    }
    const auto claim = [&](std::size_t index, Entry entry, std::uint32_t /*depth*/) {
      return !marks_[index].empty() &&
             claim_mark(marks_[index][entry], Mark::unexplained, Mark::reached_from_root);
    };
    const auto follow = [](const BlockEdge& edge) { return edge.strength == Strength::strong; };
    BlockSearch(heap_, graph_, claim, follow).run_from(starts);
  }

  /// Leaves only dead survivors unexplained.
  void explain_live() {
    std::mutex mutex;
    for_each_in_parallel(with_survivors_.size(), [&](std::size_t index) {
      const Block& block = heap_[with_survivors_[index]];
      const std::span<const Hold> holds = reach_.holds(block);
      Column<Mark>& marks = marks_[with_survivors_[index]];
      std::array<Amount, keeper_count> amounts{};
      for (Entry entry = 0; entry < block.size(); ++entry) {
        if (marks[entry] == Mark::left_alone) continue;
        const Keeper keeper = marks[entry] == Mark::reached_from_root ? Keeper::root
                              : holds[entry] == Hold::strong          ? Keeper::live_old
                              : holds[entry] == Hold::soft            ? Keeper::reference
                                                                      : Keeper::unknown;
        amounts[raw(keeper)] += {1, block.bytes(entry)};
        if (keeper != Keeper::unknown) marks[entry] = Mark::explained;
      }
      const std::lock_guard lock(mutex);
      unexplained_ += std::exchange(amounts[raw(Keeper::unknown)], {});
      for (std::size_t keeper = 0; keeper < keeper_count; ++keeper)
        keepers_.amounts[keeper] += amounts[keeper];
    });
  }

  Mark mark_of(Place object) const {
    const Column<Mark>& marks = marks_[heap_.index_from(object.block->first)];
    return marks.empty() ? Mark::left_alone : marks[object.entry];
  }

  bool is_unexplained(Position position) const {
    const std::size_t index = heap_.index_from(position);
    if (index == heap_.size() || marks_[index].empty()) return false;
    const Entry entry = heap_[index].find_object(position);
    return entry != no_entry && marks_[index][entry] == Mark::unexplained;
  }

  /// A live object can lead to a dead one only as a reference. A dead one counts if it was left alone.
  bool may_keep(Place holder, Hold hold) const {
    return is_live(hold) ? view_.source().classes()[holder.type()].is_reference()
                         : mark_of(holder) == Mark::left_alone;
  }

  /// Whether an old object may lead to an unexplained one by an edge that did not change.
  bool needs_every_holder() const {
    for (std::uint32_t type = 0; type < view_.source().classes().size(); ++type) {
      const Position class_object = graph_.class_edge(ClassId{type});
      if (class_object != null_position && is_unexplained(class_object)) return true;
    }
    return reach_.searched_everything() || has_survivors_in_kept_blocks_;
  }

  /// Those that `may_keep` an unexplained survivor and lead to one, in ascending order of address.
  std::vector<Place> holders_of_unexplained() const {
    const bool everywhere = needs_every_holder();
    std::vector<Block*> blocks;
    for (const auto& block : heap_) {
      if (everywhere || view_.is_new(*block)) blocks.push_back(block.get());
    }
    std::vector<std::vector<Place>> found(blocks.size());
    for_each_in_parallel(blocks.size(), [&](std::size_t index) {
      const std::span<const Hold> holds = reach_.holds(*blocks[index]);
      for (Place holder{blocks[index], 0}; holder.entry < holds.size(); ++holder.entry) {
        if (!holder.block->is_object(holder.entry) || !may_keep(holder, holds[holder.entry])) continue;
        bool leads = false;
        graph_.for_each_edge(holder, [&](const BlockEdge& edge) { leads |= is_unexplained(edge.target); });
        if (leads) found[index].push_back(holder);
      }
    });
    std::vector<Place> holders;
    for (const std::vector<Place>& some : found) holders.insert(holders.end(), some.begin(), some.end());
    const auto consider = [&](Place holder, Position target) {
      if (is_unexplained(target) && may_keep(holder, reach_.hold(holder))) holders.push_back(holder);
    };
    for (const ChangedSlot& slot : view_.changed_slots()) {
      if (heap_.object_at(slot.holder.position()).block == slot.holder.block)
        consider(slot.holder, slot.holder.block->slots[slot.index()]);
    }
    for (const auto& [source, edge] : graph_.hidden_edges()) consider(heap_.object_at(source), edge.target);
    std::ranges::sort(holders, {}, &Place::number);
    const auto is_same = [](Place left, Place right) { return left.number() == right.number(); };
    holders.erase(std::unique(holders.begin(), holders.end(), is_same), holders.end());
    return holders;
  }

  /// Explains all that `start` leads to through unexplained survivors, and returns them.
  std::vector<Place> spread(Position start, Keeper keeper) {
    std::vector<Place> objects;
    const auto claim = [&](Position position) {
      if (!is_unexplained(position)) return;
      const Place object = objects.emplace_back(heap_.object_at(position));
      marks_[heap_.index_from(position)][object.entry] = Mark::explained;
      const Amount amount{1, object.block->bytes(object.entry)};
      unexplained_ -= amount;
      keepers_.amounts[raw(keeper)] += amount;
    };
    claim(start);
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile.
    for (std::size_t next = 0; next < objects.size(); ++next)
      graph_.for_each_edge(objects[next], [&](const BlockEdge& edge) { claim(edge.target); });
    return objects;
  }

  void blame(Place dead) {
    graph_.for_each_edge(dead, [&](const BlockEdge& edge) {
      std::vector<Place> objects = spread(edge.target, Keeper::dead_old);
      if (!objects.empty()) keepers_.kept_by_dead.push_back({dead, edge.slot, std::move(objects)});
    });
  }

  const ReachTracker& reach_;
  const CollectionView& view_;
  const BlockList& heap_;
  const BlockGraph& graph_;
  std::vector<Column<Mark>> marks_;  ///< By block and entry. Empty for a block that was left alone.
  std::vector<std::size_t> with_survivors_;
  bool has_survivors_in_kept_blocks_ = false;
  Amount unexplained_;
  Keepers keepers_;
};

}  // namespace

Keepers find_keepers(const ReachTracker& reach) {
  return collects(reach.view().header().info.kind) ? KeeperSearch(reach).run() : Keepers{};
}

}  // namespace heapreel
