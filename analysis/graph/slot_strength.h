// How the tables of `sql`, of the SQLite export and of the Python package name the strength of a reference.
#pragma once

#include <string_view>

#include "analysis/graph/reachability.h"

namespace heapreel {

/// `field` is the slot's in an object of this class, or null for an element. The collector's own list of
/// references keeps nothing alive, and is `none`.
inline std::string_view slot_strength(const ClassInfo& type, const FieldInfo* field) {
  const FieldRole role = field == nullptr ? FieldRole::plain : field->role;
  if (role == FieldRole::discovered) return "none";
  return name_of(reach_through(role == FieldRole::referent ? type.referent_strength : Strength::strong));
}

}  // namespace heapreel
