#include "analysis/graph/dominators.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "rebuild/heap/parallel.h"

namespace heapreel {

/// The steps of the paper. Vertices are their depth-first numbers throughout.
class Dominators::Solver {
 public:
  Solver(const HeapGraph& graph, const Progress& progress, DominatorColumns& result)
      : graph_(graph), progress_(progress), result_(result), dominators_(result.dominators) {}

  void solve() {
    search();
    sort_arcs();
    const auto count = static_cast<std::uint32_t>(vertices_.size());
    dominators_.resize(count);
    buckets_ = filled_column(count, top);
    for (std::uint32_t vertex = count - 1; vertex != top; --vertex) {
      empty_bucket(vertex);
      find_semidominator(vertex);
      report(2 * std::size_t{graph_.size()} - vertex);
    }
    empty_bucket(top);
    dominators_[top] = top;
    for (std::uint32_t vertex = 1; vertex < count; ++vertex) {
      if (dominators_[vertex] != vertices_[vertex].semi)
        dominators_[vertex] = dominators_[dominators_[vertex]];
    }
  }

 private:
  struct Vertex {
    std::uint32_t ancestor;  ///< Its parent, until paths are compressed.
    std::uint32_t semi;
    std::uint32_t label;       ///< The vertex with the least semidominator on its compressed path,
    std::uint32_t label_semi;  ///< and that semidominator, which saves a cache miss.
  };
  /// An edge that is not in the depth-first tree.
  struct Arc {
    std::uint32_t from;
    std::uint32_t to;
  };
  struct Visit {
    ObjectIndex object;
    std::uint32_t from;
  };

  /// Each object is a step of the search, and one of the pass that follows it.
  void report(std::size_t steps) const {
    if (steps % objects_between_reports == 0 && progress_) progress_(steps, 2 * std::size_t{graph_.size()});
  }

  void search() {
    const SnapshotData& data = graph_.snapshot().data();
    Column<std::uint32_t>& numbers = result_.numbers;
    numbers = filled_column(graph_.size(), top);
    result_.objects.reserve(graph_.size() + 1);
    vertices_.reserve(graph_.size() + 1);
    result_.objects.push_back(no_object);
    vertices_.push_back({});
    arcs_.reserve(data.slots.size() + graph_.roots().size());
    std::vector<Visit> stack;
    for (const Root& root : graph_.roots()) stack.push_back({root.object, top});
    while (!stack.empty()) {
      const Visit visit = stack.back();
      stack.pop_back();
      if (numbers[visit.object] != top) {
        arcs_.push_back({visit.from, numbers[visit.object]});
        continue;
      }
      const std::uint32_t vertex = numbers[visit.object] = vertices_.size();
      report(vertex);
      result_.objects.push_back(visit.object);
      vertices_.push_back({visit.from, visit.from, vertex, 0});
      graph_.for_each_strong_target(visit.object, [&](ObjectIndex target) {
        __builtin_prefetch(&numbers[target]);
        __builtin_prefetch(&data.first_slot[target]);
        __builtin_prefetch(&data.classes[target]);
        stack.push_back({target, vertex});
      });
    }
  }

  /// A radix sort by target, so that the arcs come in the order in which they are needed.
  void sort_arcs() {
    constexpr int digit_bits = 12;
    Column<Arc> sorted;
    sorted.resize(arcs_.size());
    for (int shift = 0; vertices_.size() >> shift != 0; shift += digit_bits) {
      const auto digit = [&](const Arc& arc) { return arc.to >> shift & ((1 << digit_bits) - 1); };
      std::vector<std::size_t> places(1 << digit_bits);
      for (const Arc& arc : arcs_) ++places[digit(arc)];
      std::exclusive_scan(places.begin(), places.end(), places.begin(), std::size_t{0});
      for (const Arc& arc : arcs_) sorted[places[digit(arc)]++] = arc;
      arcs_.swap(sorted);
    }
  }

  /// Compresses the path up from `vertex`, as far as it is linked: through the vertices after `current`.
  const Vertex& evaluate(std::uint32_t vertex, std::uint32_t current) {
    for (std::uint32_t each = vertex; vertices_[each].ancestor > current; each = vertices_[each].ancestor) {
      path_.push_back(each);
    }
    for (; !path_.empty(); path_.pop_back()) {
      Vertex& lower = vertices_[path_.back()];
      const Vertex& upper = vertices_[lower.ancestor];
      if (upper.label_semi < lower.label_semi) {
        lower.label = upper.label;
        lower.label_semi = upper.label_semi;
      }
      lower.ancestor = upper.ancestor;
    }
    return vertices_[vertex];
  }

  [[gnu::always_inline]] void prefetch_arcs() const {
    constexpr std::size_t ahead = 8;
    if (arcs_.size() < 2 * ahead) return;
    const std::uint32_t far = arcs_[arcs_.size() - 2 * ahead].from;
    // A vertex's nearest ancestors usually lie just before it.
    for (const std::uint32_t back : {0, 4, 8}) __builtin_prefetch(&vertices_[far - std::min(far, back)]);
    __builtin_prefetch(&vertices_[vertices_[arcs_[arcs_.size() - ahead].from].ancestor]);
  }

  void find_semidominator(std::uint32_t vertex) {
    Vertex& entry = vertices_[vertex];
    for (; !arcs_.empty() && arcs_.back().to == vertex; arcs_.pop_back()) {
      prefetch_arcs();
      const std::uint32_t from = arcs_.back().from;
      entry.semi = std::min(entry.semi, from <= vertex ? from : evaluate(from, vertex).label_semi);
    }
    entry.label_semi = entry.semi;
    if (entry.semi == entry.ancestor) {
      dominators_[vertex] = entry.semi;
    } else {
      // Until the bucket is emptied, `dominators_` chains its members.
      dominators_[vertex] = std::exchange(buckets_[entry.semi], vertex);
    }
  }

  void empty_bucket(std::uint32_t semi) {
    for (std::uint32_t vertex = buckets_[semi]; vertex != top;) {
      const Vertex& best = evaluate(vertex, semi);
      vertex = std::exchange(dominators_[vertex], best.label_semi < semi ? best.label : semi);
    }
  }

  const HeapGraph& graph_;
  const Progress& progress_;
  DominatorColumns& result_;
  Column<std::uint32_t>& dominators_;
  Column<Vertex> vertices_;
  Column<std::uint32_t> buckets_;
  Column<Arc> arcs_;
  std::vector<std::uint32_t> path_;
};

Dominators::Dominators(const HeapGraph& graph, const Progress& progress) {
  Solver(graph, progress, columns_).solve();
  columns_.counts = filled_column(columns_.objects.size(), std::uint32_t{1});
  columns_.bytes.resize(columns_.objects.size());
  columns_.counts[top] = columns_.bytes[top] = 0;
  tbb::parallel_for(tbb::blocked_range<ObjectIndex>(0, graph.size()), [&](const auto& range) {
    for (ObjectIndex object = range.begin(); object != range.end(); ++object) {
      if (reaches(object)) columns_.bytes[columns_.numbers[object]] = graph.snapshot().bytes(object);
    }
  });
  for (std::size_t number = columns_.objects.size() - 1; number != top; --number) {
    columns_.counts[columns_.dominators[number]] += columns_.counts[number];
    columns_.bytes[columns_.dominators[number]] += columns_.bytes[number];
  }
}

std::vector<ObjectIndex> Dominators::largest(std::size_t count, std::optional<ObjectIndex> under) const {
  const auto larger = [&](std::uint32_t a, std::uint32_t b) {
    return columns_.bytes[a] != columns_.bytes[b] ? columns_.bytes[a] > columns_.bytes[b]
                                                  : columns_.objects[a] < columns_.objects[b];
  };
  std::vector<std::uint32_t> best;
  for (std::uint32_t number = 1; number < columns_.objects.size() && count > 0; ++number) {
    if ((under && !is_under(number, *under)) || (best.size() == count && !larger(number, best.front())))
      continue;
    best.push_back(number);
    std::ranges::push_heap(best, larger);
    if (best.size() <= count) continue;
    std::ranges::pop_heap(best, larger);
    best.pop_back();
  }
  std::ranges::sort(best, larger);
  for (std::uint32_t& entry : best) entry = columns_.objects[entry];
  return best;
}

std::size_t Dominators::count_under(ObjectIndex object) const {
  std::size_t count = 0;
  for (std::uint32_t number = 1; number < columns_.objects.size(); ++number)
    count += is_under(number, object) ? 1 : 0;
  return count;
}

}  // namespace heapreel
