#include "analysis/graph/paths.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analysis/graph/reachability.h"

namespace heapreel {
namespace {

/// Folds edges into steps. A step that was taken before only counts as a repeat of that one, so a cycle of
/// fields is shown once.
class PathBuilder {
 public:
  PathBuilder(Holders& holders, const Root& root)
      : holders_(holders),
        snapshot_(holders.tree().snapshot()),
        structures_(holders.tree().structures()),
        path_{root.kind, root.certain, is_weak(root.kind) ? Strength::phantom : Strength::strong},
        step_{.label = label_of(snapshot_, root)},
        first_(root.object),
        last_(root.object) {}

  void add(const Edge& edge) {
    path_.strength = std::max(path_.strength, edge.strength);
    const Link link = structures_.link(snapshot_, edge);
    const HolderId holder = holders_.begun_by(edge);
    if (holder == HolderId::none && link != Link::chain && edge.strength == Strength::strong)
      return enter(edge);
    // A path that starts at a static field leaves out the step "loaded class".
    const bool from_class = path_.steps.empty() && first_ == last_ && path_.root == RootKind::class_data &&
                            holder != HolderId::none && holders_[holder].kind == Holder::Kind::static_field;
    if (!from_class) close();
    step_.label = holder == HolderId::none ? snapshot_.field_name(*snapshot_.field(edge.source, edge.slot))
                  : link == Link::keyed    ? "its value for " + holders_[holder].label()
                                           : holders_[holder].label();
    step_.strength = edge.strength;
    first_ = last_ = edge.target;
  }

  Path finish() {
    // The last step names the object that the path leads to, so it cannot join one further up.
    std::erase_if(seen_, [&](const auto& entry) { return entry.second + 1 != path_.steps.size(); });
    close();
    return std::move(path_);
  }

 private:
  /// A collection that is another one's own field, as a HashSet's map is, goes unnamed.
  void enter(const Edge& edge) {
    constexpr std::size_t longest = 100;
    const ClassTraits& traits = structures_.of(snapshot_, edge.source);
    const bool is_own = previous_role_ == Role::collection;
    if ((edge.source == first_ || (traits.role == Role::collection && !is_own)) &&
        step_.structure.size() < longest) {
      step_.structure += (step_.structure.empty() ? "" : " of ") + without_package(traits.name);
    }
    previous_role_ = traits.role;
    last_ = edge.target;
  }

  void close() {
    const ClassId stood_for = snapshot_.class_stood_for(last_);
    step_.class_name = stood_for == ClassId::none ? snapshot_.class_of(last_).name
                                                  : "class " + snapshot_.catalog()[stood_for].name;
    step_.id = snapshot_.id(last_);
    const auto [entry, added] = seen_.try_emplace({step_.label, step_.class_name}, path_.steps.size());
    if (added) {
      path_.steps.push_back(step_);
    } else {
      ++path_.steps[entry->second].repeats;
      path_.steps[entry->second].id = step_.id;
    }
    step_ = {};
    previous_role_ = Role::plain;
  }

  Holders& holders_;
  const Snapshot& snapshot_;
  const Structures& structures_;
  Path path_;
  Step step_;
  ObjectIndex first_;  ///< What the open step's field holds.
  ObjectIndex last_;
  Role previous_role_ = Role::plain;
  std::map<std::pair<std::string, std::string>, std::size_t> seen_;
};

PathBuilder follow_tree(Holders& holders, ObjectIndex object) {
  const OwnerTree& tree = holders.tree();
  std::vector<ObjectIndex> below;
  for (; tree.parent(object) != no_object; object = tree.parent(object)) below.push_back(object);
  PathBuilder builder(holders, tree.root_at(object));
  for (; !below.empty(); below.pop_back()) builder.add(tree.edge_to(below.back()));
  return builder;
}

Path follow(PathBuilder builder, std::span<const Edge> edges) {
  for (const Edge& edge : edges) builder.add(edge);
  return builder.finish();
}

}  // namespace

Path path_to(Holders& holders, ObjectIndex object) { return follow_tree(holders, object).finish(); }

Path path_along(Holders& holders, std::span<const Edge> edges) {
  return follow(follow_tree(holders, edges.front().source), edges);
}

Path path_from(Holders& holders, const Root& root, std::span<const Edge> edges) {
  return follow(PathBuilder(holders, root), edges);
}

std::string label_of(const Snapshot& snapshot, const Root& root) {
  std::string thread =
      root.thread == ThreadId::none ? "a thread" : "thread " + snapshot.catalog()[root.thread].name;
  switch (root.kind) {
    case RootKind::stack: return "local variable in " + thread;
    case RootKind::jni_local: return "JNI local reference in " + thread;
    case RootKind::vm_handle: return "VM handle in " + thread;
    case RootKind::thread: return thread;
    case RootKind::jni_global: return "JNI global reference";
    case RootKind::vm_global: return "VM reference";
    case RootKind::class_data: return "loaded class";
    case RootKind::jni_weak: return "JNI weak reference";
    default: return "VM weak reference";
  }
}

std::string_view name_of(Strength strength) { return name_of(reach_through(strength)); }

std::string to_string(const Step& step) {
  std::string text = step.label;
  if (!step.structure.empty()) text += fmt::format(" ({})", step.structure);
  if (step.strength != Strength::strong) text += fmt::format(" ({})", name_of(step.strength));
  if (step.repeats > 1) text += fmt::format(" ({} times)", step.repeats);
  return text;
}

std::string to_string(const Path& path) {
  std::string text;
  for (const Step& step : path.steps) text += to_string(step) + " > ";
  return text + path.steps.back().class_name;
}

std::string in_brief(const Path& path) {
  constexpr std::size_t last_steps = 4;
  std::string text;
  for (std::size_t index = 0; index < path.steps.size(); ++index) {
    if (index > 0 && index + last_steps < path.steps.size()) {
      if (index == 1) text += "... > ";
      continue;
    }
    Step step = path.steps[index];
    const std::size_t word = step.label.rfind(' ') + 1;
    const std::size_t package_end = step.label.rfind('.', step.label.rfind('.') - 1);
    const bool is_field = index > 0 || path.root == RootKind::class_data;
    if (is_field && package_end != std::string::npos && package_end > word)
      step.label.erase(word, package_end + 1 - word);
    text += to_string(step) + " > ";
  }
  return text + without_package(path.steps.back().class_name);
}

}  // namespace heapreel
