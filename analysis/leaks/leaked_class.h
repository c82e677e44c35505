// Says what the new objects of a leak are, in one class name.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/graph/owner_tree.h"

namespace heapreel {

/// A name without the numbers that differ from one generated class or thread to the next: `$Proxy12` gives
/// `$Proxy`, and `pool-3-thread-1` gives `pool--thread-`. With `mark`, that stands for each number.
std::string stem_of(const std::string& name, const std::string& mark = {});

struct LeakedClass {
  std::string name;
  /// The leaked objects are classes themselves, and `name` is the stem of their names.
  bool is_of_classes = false;

  bool includes(const OwnerTree& tree, ObjectIndex object) const;
  /// For `is_of_classes`: how many are loaded, whoever holds them.
  std::uint64_t loaded_classes(const OwnerTree& tree) const;
};

/// The class whose objects hold most of the bytes: a class loader before a class of the program, and that
/// before one of the platform. `added` has each object after its parent, and is not empty.
LeakedClass leaked_class(const OwnerTree& tree, std::span<const ObjectIndex> added);

}  // namespace heapreel
