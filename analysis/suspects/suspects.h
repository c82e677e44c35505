// Where the memory of one heap piles up, and who holds it. One moment shows size and not growth, so these are
// suspects and no findings. docs/suspects.md explains the method.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/leaks/leaks.h"
#include "analysis/values/values.h"

namespace heapreel {

/// The thread on a suspect's path, or else one that was working on its holder.
struct SuspectThread {
  std::string name;
  bool holds = true;                 ///< False if it was only working on it.
  std::uint64_t threads = 1;         ///< How many have a part of the suspect.
  std::vector<std::string> frames;   ///< Innermost first; empty if the dump has none.
  std::optional<std::size_t> frame;  ///< The one whose local variable leads to the suspect.
};

struct Suspect {
  std::vector<LeakHolder> holders;  ///< The most useful first.
  std::string class_name;
  std::uint64_t objects = 0;  ///< Of that class.
  std::uint64_t entries = 0;  ///< In the holder that has most of the bytes, those of nested collections too.
  Amount held;                ///< What is charged to its holders. No two suspects share any of it.
  Amount freed;               ///< If all the holders let go. It includes the suspects that hang below them.
  /// Holders that are not listed have them too. `freed` is then what the objects hold.
  bool has_other_holders = false;
  std::string inner_holder;  ///< The field inside its entries that has most of `held`, if one has a third.
  Amount inner;              ///< What that field has.
  std::string pattern;       ///< What the names of the threads or classes have in common.
  std::string outside_heap;  ///< What the objects stand for outside the heap, if anything.
  std::optional<std::string> bound;  ///< If `bounded` lines name all the holders, the first one's reason.
  std::optional<Keys> keys;
  std::optional<SuspectThread> thread;
};

struct SuspectReport {
  Amount live;                    ///< All that is strongly held.
  std::vector<Suspect> suspects;  ///< The largest first.
};

/// A few passes over the heap, on the TBB threads that the caller allows. `values` gives the keys, and
/// `stacks` the threads' frames; either may know nothing.
SuspectReport find_suspects(const Structures& structures, const Values& values, const ValueSource& stacks);

}  // namespace heapreel
