// Judges one state, given all that died before it.
#pragma once

#include <functional>
#include <set>

#include "analysis/leaks/assessment.h"
#include "analysis/leaks/sites.h"

namespace heapreel {

struct RunFacts {
  Capacity capacity;  ///< The verdict adds what the state itself shows.
  /// The direct buffers' bytes after a collection; 0 if unknown. May be empty.
  std::function<double(GcIndex)> direct_bytes;
  /// As `Recording::name_of`.
  std::function<std::string(GcIndex)> name_of = [](GcIndex collection) {
    return "collection " + std::to_string(raw(collection));
  };
  std::optional<OutOfMemory> out_of_memory;
  bool survived_error = false;  ///< The program ran on for long after that, so the error is only mentioned.
  bool follows_gap = false;     ///< The clock starts at a gap, and knows nothing of the run before.
  SitesByClass sites_by_class;
};

/// An account's holder and context, which mean the same in every state.
using AccountName = std::pair<std::string, std::string>;

struct Judgement {
  LeakReport report;
  std::set<AccountName> leaking;  ///< The accounts behind its findings.
};

/// The options for the tree that `judge` takes.
OwnerTreeOptions leak_tree_options();

/// `tree` is of the clock's last state, and `departures` includes what is dead in it. If the program has
/// exited by then, `before_exit` is the verdict on a state before its tear-down.
Judgement judge(const OwnerTree& tree, const RunClock& clock, Departures departures, const RunFacts& facts,
                const LeakOptions& options, const std::optional<Judgement>& before_exit = {});

}  // namespace heapreel
