// Names the field that a developer would change to stop an account from growing.
#pragma once

#include <functional>
#include <span>

#include "analysis/leaks/accounts.h"
#include "analysis/leaks/leaks.h"

namespace heapreel {

/// True for a thread, a loader or a class. What those have is not the doing of whoever refers to them.
bool is_shared(const OwnerTree& tree, ObjectIndex object);

struct NamedHolder {
  LeakHolder holder;
  Holder::Kind kind = Holder::Kind::other;
  bool is_programs = false;  ///< A field, and not one of the platform's.
};

/// `org.apache.zookeeper.` for any field of that project, and nothing for the unnamed package.
std::string project_of(const std::string& field);

struct WayToEntry {
  ObjectIndex head = no_object;     ///< What the field that has the entries holds.
  std::vector<Edge> edges;          ///< From there to one entry.
  ObjectIndex example = no_object;  ///< Where the path ends if there are no edges.
  bool is_threads = false;
  bool is_of_a_library = false;  ///< The field is of a general-purpose class, so its user is named.
  /// The field that holds the keys, where the entries are those of a ThreadLocal or a ClassValue.
  std::function<HolderId()> key_holder = [] { return HolderId::none; };
};

/// A field of the platform is named after the nearest field of the program that leads to it.
NamedHolder name_holder(Holders& holders, WayToEntry way_down);

/// `added` are the account's new objects, and `example` is one of its objects. The path ends there, or goes
/// on along `onward` to a leaked object that another account has.
NamedHolder name_holder(const Accounts& accounts, AccountId account, std::span<const ObjectIndex> added,
                        ObjectIndex example, const std::optional<Edge>& onward);

}  // namespace heapreel
