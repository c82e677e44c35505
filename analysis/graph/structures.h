// Tells the insides of data structures from the fields that a developer would name, by the descriptions and
// by the graph's shape: arrays, and objects that link to their own kind.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/graph/descriptions.h"
#include "analysis/graph/heap_graph.h"

namespace heapreel {

enum class Role : std::uint8_t {
  plain,
  collection,
  part,  ///< A node or an entry.
  wrapper,
};

struct ClassTraits {
  std::string name;  ///< Without the address that ends a hidden class's name, or a lambda's number.
  Role role = Role::plain;
  bool platform = false;
  bool is_thread = false;
  bool is_class_loader = false;
  bool is_node = false;            ///< It is a part of a collection, and no array.
  bool is_array_of_nodes = false;  ///< As a hash table is.
  bool is_virtual_thread = false;  ///< Its stack is in the heap, whatever `native` says of threads.
  std::uint32_t package = 0;       ///< Equal for the classes of one package.
  std::string native;              ///< What its objects stand for outside the heap, if anything.
  std::vector<bool> inside;        ///< By slot: the field is an internal.
  std::uint32_t keyed_slot = class_slot;
  std::uint32_t key_slot = class_slot;
};

enum class Link : std::uint8_t {
  field,   ///< Worth naming.
  inside,  ///< An array's element, or an internal of a collection or a wrapper.
  chain,   ///< To another object of the class that declares the field, as in a hand-made list or tree.
  keyed,   ///< A thread-local value.
};

/// Serves every snapshot with this catalog. Immutable.
class Structures {
 public:
  explicit Structures(const Catalog& catalog, const Descriptions& descriptions = built_in_descriptions());

  const ClassTraits& operator[](ClassId type) const { return traits_[raw(type)]; }
  const ClassTraits& of(const Snapshot& snapshot, ObjectIndex object) const {
    return (*this)[snapshot.class_id(object)];
  }
  Link link(const Snapshot& snapshot, const Edge& edge) const;
  /// The same by class alone, for objects that may be gone.
  Link link(const Catalog& catalog, ClassId source, std::uint32_t slot, ClassId target) const;
  /// Whether such a reference stays within a data structure, or leads to one of its elements.
  bool continues(const Catalog& catalog, ClassId source, std::uint32_t slot, ClassId target) const;
  /// Whether the object is a collection, a part of one, or an array of references.
  bool is_container(const Snapshot& snapshot, ObjectIndex object) const;

  bool is_platform(const std::string& class_name) const;
  /// The first `bounded` or `ignore` line that names the field; null if there is none.
  const Description* exemption(const std::string& field) const;
  bool is_growable(const std::string& field) const;

 private:
  Descriptions descriptions_;
  std::vector<ClassTraits> traits_;
};

/// `HashMap` for `java.util.HashMap`.
std::string without_package(const std::string& class_name);

}  // namespace heapreel
