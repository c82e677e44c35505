// What clearing some fields would free. One search of the heap, and with several fields one more for each.
// Runs on the TBB threads that the caller allows.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "analysis/graph/reachability.h"
#include "analysis/graph/structures.h"
#include "rebuild/heap/progress.h"

namespace heapreel {

struct CutField {
  std::string field;             ///< `declaring.Class.field`.
  std::uint64_t references = 0;  ///< In strongly held objects.
  Amount freed_alone;
};

struct FreedClass {
  std::string class_name;
  Amount amount;
};

struct WhatIf {
  std::vector<CutField> cuts;
  Amount freed;                     ///< No longer strongly held once all are cleared.
  Amount still_soft;                ///< Of that, what soft references keep until memory runs short.
  std::vector<FreedClass> classes;  ///< Largest first.
};

/// What single fields of one graph free, by their full names.
using FreedByField = std::map<std::string, Amount>;

/// A field is cleared in all objects, and in all classes of that name. Clearing one that holds a
/// `ThreadLocal` drops its value in every thread. A field may be named without its package, or by a subclass,
/// where that is unambiguous. Throws UsageError if no reference field has the name, or several do.
WhatIf what_if(const HeapGraph& graph, const Structures& structures, const std::vector<std::string>& fields);
/// The same, for a caller that already has `reachability(graph)`. It takes from `known` what it finds there,
/// and adds the rest.
WhatIf what_if(const HeapGraph& graph, const Structures& structures, const std::vector<std::string>& fields,
               std::span<const Reach> reach, FreedByField& known, const Progress& progress = {});

}  // namespace heapreel
