// Each object's holder: the last field worth naming on its best path, or else the root. Linear in the heap,
// on the TBB threads that the caller allows.
#pragma once

#include <cstdint>
#include <deque>
#include <limits>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/graph/owner_tree.h"

namespace heapreel {

enum class HolderId : std::uint32_t { none = std::numeric_limits<std::uint32_t>::max() };

/// One holder stands for a field in all objects and in all classes of one name, or for a kind of root in all
/// threads.
struct Holder {
  enum class Kind : std::uint8_t { field, static_field, threads, local, jni, other };

  std::string
      name;  ///< `declaring.Class.field`, `running threads`, `local variable of type java.util.HashMap`.
  Kind kind = Kind::other;
  ClassId declared_by = ClassId::none;  ///< Of a field.

  /// The name, after `static` where it is.
  std::string label() const { return kind == Kind::static_field ? "static " + name : name; }
};

/// The tree must outlive this. Holders get their ids as they are met, so only `of(object)` and `operator[]`
/// may be called from several threads at once.
class Holders {
 public:
  explicit Holders(const OwnerTree& tree) : Holders(tree, tree.order()) {}
  /// Knows the holders of these objects only. Each must come after its parent.
  Holders(const OwnerTree& tree, std::span<const ObjectIndex> objects);

  const OwnerTree& tree() const { return *tree_; }
  const Holder& operator[](HolderId id) const { return holders_[raw(id)]; }
  std::size_t size() const { return holders_.size(); }
  HolderId named(const std::string& name) const;
  /// Whether it is a field, and not one of the platform's.
  bool is_programs(HolderId id) const;

  /// `none` for an object without a path.
  HolderId of(ObjectIndex object) const { return of_object_[object]; }
  HolderId of(const Root& root);
  /// The holder that the edge's field is; `none` for an edge inside a data structure. A thread-local value
  /// belongs to the field that holds its key. The source must have a path.
  HolderId begun_by(const Edge& edge);
  /// The holder that the target has by way of this edge.
  HolderId through(const Edge& edge);

  /// For each object, the holder of the innermost data structure that it lives in or under. Where there is
  /// none, its own holder.
  std::vector<HolderId> by_structure();

 private:
  struct TreeEdge;
  TreeEdge examine(ObjectIndex object) const;
  HolderId intern(Holder holder);
  HolderId of_field(const Edge& edge);
  HolderId of_key(ObjectIndex entry);
  bool holds_only_arrays(const Edge& edge) const;
  bool is_buffer(const Edge& edge) const;

  const OwnerTree* tree_;
  std::deque<Holder> holders_;
  std::unordered_map<std::string, HolderId> by_name_;
  std::unordered_map<const FieldInfo*, HolderId> by_field_;
  Column<HolderId> of_object_;
};

}  // namespace heapreel
