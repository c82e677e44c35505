#include "analysis/graph/what_if.h"

#include <fmt/format.h>
#include <tbb/concurrent_vector.h>
#include <tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <map>
#include <set>

#include "analysis/graph/marker.h"
#include "rebuild/heap/parallel.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

template <typename Visit>
void for_each_field(const Catalog& catalog, Visit visit) {
  for (std::uint32_t type = 0; type < catalog.classes.size(); ++type) {
    for (const FieldInfo& field : catalog.classes[type].fields) visit(ClassId{type}, field);
    for (const FieldInfo& field : catalog.classes[type].static_fields) visit(ClassId{type}, field);
  }
}

std::string resolve(const Catalog& catalog, const Structures& structures, std::string typed) {
  boost::trim(typed);
  if (typed.starts_with("static ")) typed.erase(0, typed.find(' ') + 1);
  std::ranges::replace(typed, '/', '.');
  std::ranges::replace(typed, '#', '.');
  std::set<std::string> exact;
  std::set<std::string> partial;
  std::set<std::string> namesakes;
  for_each_field(catalog, [&](ClassId type, const FieldInfo& field) {
    if (!("." + typed).ends_with("." + field.name)) return;
    const std::string spelled = structures[type].name + "." + field.name;
    const bool is_end = spelled.ends_with("." + typed) || spelled.ends_with("$" + typed);
    (spelled == typed ? exact
     : is_end         ? partial
                      : namesakes)
        .insert(structures[field.declared_by].name + "." + field.name);
  });
  const std::set<std::string>& found = exact.empty() ? partial : exact;
  if (found.size() == 1) return *found.begin();
  const std::set<std::string>& near = found.empty() ? namesakes : found;
  const std::vector<std::string> some(near.begin(),
                                      std::next(near.begin(), std::min<std::ptrdiff_t>(std::ssize(near), 4)));
  throw UsageError(fmt::format(
      "{} '{}'{}{}", found.empty() ? "no class has a reference field" : "several classes have a field", typed,
      some.empty() ? "" : "; try ", fmt::join(some, ", ")));
}

/// The edges that go when one field is cleared.
class Cut {
 public:
  Cut(const HeapGraph& graph, const Structures& structures, std::span<const Reach> reach,
      const std::string& name)
      : snapshot_(graph.snapshot()), structures_(structures), affects_(snapshot_.catalog().classes.size()) {
    const Catalog& catalog = snapshot_.catalog();
    bool is_static = false;
    for_each_field(catalog, [&](ClassId type, const FieldInfo& field) {
      if (!name.ends_with(field.name) || structures[field.declared_by].name + "." + field.name != name)
        return;
      fields_.insert(&field);
      affects_[raw(type)] = 1;
      is_static |= std::ranges::count(catalog[type].static_fields, field.name, &FieldInfo::name) > 0;
    });
    for (std::uint32_t type = 0; type < affects_.size(); ++type) {
      if (is_static && catalog.classes[type].shape == Shape::class_object) affects_[type] = 1;
    }
    find_references(graph, reach);
    for (std::uint32_t type = 0; type < affects_.size(); ++type) {
      if (structures[ClassId{type}].keyed_slot != class_slot) affects_[type] = 1;
    }
  }

  bool contains(const Edge& edge) const {
    if (affects_[raw(snapshot_.class_id(edge.source))] == 0 || edge.slot >= vm_slot) return false;
    if (is_field(edge)) return true;
    const ClassTraits& traits = structures_.of(snapshot_, edge.source);
    if (edge.slot != traits.keyed_slot) return false;
    const ObjectIndex key = snapshot_.slots(edge.source)[traits.key_slot];
    return key != no_object && is_target_[key];
  }

  std::uint64_t references() const { return references_; }

 private:
  bool is_field(const Edge& edge) const { return fields_.contains(snapshot_.field(edge.source, edge.slot)); }

  void find_references(const HeapGraph& graph, std::span<const Reach> reach) {
    is_target_.resize(graph.size());
    for_each_found<ObjectIndex>(
        graph.size(),
        [&](ObjectIndex object, std::vector<ObjectIndex>& targets) {
          if (affects_[raw(snapshot_.class_id(object))] == 0 || !is_strong(reach[object])) return;
          graph.for_each_edge(object, [&](const Edge& edge) {
            if (is_field(edge)) targets.push_back(edge.target);
          });
        },
        [&](ObjectIndex target) {
          ++references_;
          is_target_[target] = true;
        });
  }

  const Snapshot& snapshot_;
  const Structures& structures_;
  std::vector<std::uint8_t> affects_;  ///< By class: 1 if one of its objects' edges may be cut.
  std::set<const FieldInfo*> fields_;
  std::vector<bool> is_target_;
  std::uint64_t references_ = 0;
};

/// Of the objects that the roots no longer hold strongly.
struct Freed {
  Amount total;
  Amount still_soft;
  std::vector<Amount> by_class;
};

/// `strong`, `soft` or `none` for each object, once the cuts are made.
std::vector<Reach> reach_without(const HeapGraph& graph, std::span<const Cut> cuts) {
  std::vector<Reach> left(graph.size(), Reach::none);
  const auto is_cut = [&](const Edge& edge) {
    return std::ranges::any_of(cuts, [&](const Cut& cut) { return cut.contains(edge); });
  };
  std::vector<ObjectIndex> roots;
  for (const Root& root : graph.roots()) roots.push_back(root.object);
  tbb::concurrent_vector<ObjectIndex> soft_targets;
  Marker(graph, left, Reach::none, Reach::strong, [&](const Edge& edge) {
    if (is_cut(edge)) return false;
    if (edge.strength == Strength::soft) soft_targets.push_back(edge.target);
    return edge.strength == Strength::strong;
  }).mark_from(roots);
  Marker(graph, left, Reach::none, Reach::soft, [&](const Edge& edge) {
    return edge.strength <= Strength::soft && !is_cut(edge);
  }).mark_from(soft_targets);
  return left;
}

Freed freed_by(const HeapGraph& graph, std::span<const Reach> reach, std::span<const Cut> cuts) {
  const Snapshot& snapshot = graph.snapshot();
  const std::vector<Reach> left = reach_without(graph, cuts);
  Freed sum{.by_class = std::vector<Amount>(snapshot.catalog().classes.size())};
  tbb::enumerable_thread_specific<Freed> parts(sum);
  for_ranges_in_parallel(graph.size(), [&](ObjectIndex first, ObjectIndex last) {
    Freed& part = parts.local();
    for (ObjectIndex object = first; object < last; ++object) {
      if (!is_strong(reach[object]) || left[object] == Reach::strong) continue;
      const Amount amount{1, snapshot.bytes(object)};
      part.by_class[raw(snapshot.class_id(object))] += amount;
      if (left[object] == Reach::soft) part.still_soft += amount;
    }
  });
  for (const Freed& part : parts) {
    sum.still_soft += part.still_soft;
    for (std::size_t type = 0; type < sum.by_class.size(); ++type) {
      sum.by_class[type] += part.by_class[type];
      sum.total += part.by_class[type];
    }
  }
  return sum;
}

std::vector<FreedClass> largest_first(const Structures& structures, const std::vector<Amount>& by_class) {
  std::map<std::string, Amount> by_name;
  for (std::uint32_t type = 0; type < by_class.size(); ++type) {
    if (by_class[type].objects > 0) by_name[structures[ClassId{type}].name] += by_class[type];
  }
  std::vector<FreedClass> classes;
  classes.reserve(by_name.size());
  for (const auto& [name, amount] : by_name) classes.push_back({name, amount});
  std::ranges::stable_sort(classes, {}, [](const FreedClass& each) { return ~each.amount.bytes; });
  return classes;
}

}  // namespace

WhatIf what_if(const HeapGraph& graph, const Structures& structures, const std::vector<std::string>& fields) {
  FreedByField known;
  return what_if(graph, structures, fields, reachability(graph), known);
}

WhatIf what_if(const HeapGraph& graph, const Structures& structures, const std::vector<std::string>& fields,
               std::span<const Reach> reach, FreedByField& known, const Progress& progress) {
  WhatIf result;
  std::vector<Cut> cuts;
  for (const std::string& typed : fields) {
    const std::string name = resolve(graph.snapshot().catalog(), structures, typed);
    if (std::ranges::count(result.cuts, name, &CutField::field) > 0) continue;
    result.cuts.push_back({name, cuts.emplace_back(graph, structures, reach, name).references()});
  }
  const Freed freed = freed_by(graph, reach, cuts);
  for (std::size_t index = 0; index < cuts.size(); ++index) {
    CutField& cut = result.cuts[index];
    if (progress) progress(index + 1, cuts.size() + 1);
    if (!known.contains(cut.field))
      known[cut.field] = cuts.size() == 1 ? freed.total : freed_by(graph, reach, {&cuts[index], 1}).total;
    cut.freed_alone = known[cut.field];
  }
  result.freed = freed.total;
  result.still_soft = freed.still_soft;
  result.classes = largest_first(structures, freed.by_class);
  return result;
}

}  // namespace heapreel
