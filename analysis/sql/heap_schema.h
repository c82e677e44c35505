// One state of the heap as SQL's tables and functions. docs/sql.md describes them.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "analysis/graph/dominators.h"
#include "analysis/graph/holders.h"
#include "analysis/graph/reachability.h"
#include "analysis/sql/engine.h"
#include "analysis/values/members.h"

namespace heapreel::sql {

/// It must outlive the tables and functions. The costly results are asked for only when a statement needs
/// them, but then often, so whoever gives them must keep them.
struct HeapAccess {
  const Snapshot& heap;
  std::function<const Values&()> values;
  std::function<const std::vector<Reach>&()> reach;
  std::function<const Dominators&()> dominators;
  std::function<Holders&()> holders;
  /// The functions note each path that they are given, and whether it led anywhere from some object.
  std::map<std::string, bool, std::less<>> paths_found;
};

std::vector<VirtualTable> heap_tables(const HeapAccess& access);
std::vector<Function> heap_functions(HeapAccess& access);

/// NULL for `no_object`.
Cell id_cell(const Snapshot& heap, ObjectIndex object);
/// A primitive value, a box's value or an object's whole text; otherwise NULL.
Cell value_cell(const Values& values, const Content& content);

}  // namespace heapreel::sql
