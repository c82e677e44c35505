// Names the field that a developer would change to stop an account from growing.
#pragma once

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

/// `added` are the account's new objects, and `example` is one of its objects. The path ends there, or goes
/// on along `onward` to a leaked object that another account has.
NamedHolder name_holder(const Accounts& accounts, AccountId account, std::span<const ObjectIndex> added,
                        ObjectIndex example, const std::optional<Edge>& onward);

}  // namespace heapreel
