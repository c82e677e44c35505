#include "analysis/shell/strong_path.h"

#include <algorithm>

namespace heapreel::shell {
namespace {

bool jni_can_follow(const Snapshot& heap, const Edge& edge) {
  if (edge.strength != Strength::strong || edge.slot >= vm_slot) return false;
  const FieldInfo* field = heap.field(edge.source, edge.slot);
  return field == nullptr ? heap.class_of(edge.source).is_array() : field->role == FieldRole::plain;
}

LivePath::Step step_along(const Snapshot& heap, ObjectIndex source, std::uint32_t slot) {
  const FieldInfo* field = heap.field(source, slot);
  if (field == nullptr) return {LivePath::StepKind::element, "", std::to_string(slot)};
  const bool is_static = slot >= heap.class_of(source).fields.size();
  return {is_static ? LivePath::StepKind::static_field : LivePath::StepKind::field,
          heap.catalog()[field->declared_by].name, field->name};
}

/// A breadth-first search that can be given more starts once its queue is empty.
class Search {
 public:
  explicit Search(const HeapGraph& graph) : graph_(graph), links_(graph.size()) {}

  void start_at(ObjectIndex object) { enter(object, {object}); }

  bool reaches(ObjectIndex target) {
    while (links_[target].source == no_object && next_ < queue_.size()) {
      graph_.for_each_edge(queue_[next_++], [this](const Edge& edge) {
        if (jni_can_follow(graph_.snapshot(), edge)) enter(edge.target, {edge.source, edge.slot});
      });
    }
    return links_[target].source != no_object;
  }

  LivePath path_to(ObjectIndex object) const {
    const Snapshot& heap = graph_.snapshot();
    LivePath path;
    for (; links_[object].source != object; object = links_[object].source) {
      path.steps.push_back(step_along(heap, links_[object].source, links_[object].slot));
    }
    std::ranges::reverse(path.steps);
    const ClassId stood_for = heap.class_stood_for(object);
    path.starts_at_class = stood_for != ClassId::none;
    path.class_name = (path.starts_at_class ? heap.catalog()[stood_for] : heap.class_of(object)).name;
    return path;
  }

 private:
  struct Link {
    ObjectIndex source = no_object;  ///< A start is its own source.
    std::uint32_t slot = 0;
  };

  void enter(ObjectIndex object, Link link) {
    if (links_[object].source != no_object) return;
    links_[object] = link;
    queue_.push_back(object);
  }

  const HeapGraph& graph_;
  std::vector<Link> links_;
  std::vector<ObjectIndex> queue_;
  std::size_t next_ = 0;
};

}  // namespace

std::optional<LivePath> strong_path(const HeapGraph& graph, const std::vector<Reach>& reach,
                                    ObjectIndex target) {
  Search search(graph);
  for (const ObjectIndex type : graph.snapshot().data().class_objects) {
    if (type != no_object && is_strong(reach[type])) search.start_at(type);
  }
  if (search.reaches(target)) return search.path_to(target);
  // The kinds of root that JVMTI finds most reliably come first.
  for (const RootKind kind : {RootKind::thread, RootKind::jni_global, RootKind::stack, RootKind::jni_local}) {
    for (const Root& root : graph.roots()) {
      if (root.kind == kind) search.start_at(root.object);
    }
    if (search.reaches(target)) return search.path_to(target);
  }
  return std::nullopt;
}

}  // namespace heapreel::shell
