// What a user must know before trusting an answer. Caveats are data: each face shows them in its own way.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/output/value.h"
#include "rebuild/heap/snapshot.h"
#include "rebuild/replay/recording.h"

namespace heapreel {

enum class CaveatKind : std::uint8_t {
  incomplete,        ///< The trace is damaged, cut short or still growing, or lacks the end of its run.
  dropped,           ///< Its first segments were dropped to keep within a size.
  gap,               ///< The agent missed a collection.
  unidentified,      ///< Some objects may be earlier ones under new ids.
  missing_pointers,  ///< The references of short-lived objects were not recorded.
  no_sites,          ///< Allocations were not sampled.
  estimate,          ///< Some figures come from samples or from a model.
  stale_root,        ///< The answer depends on a stack word that may be stale.
  dump,              ///< A heap dump is damaged or unusual, or cannot tell what a trace would.
  no_match,          ///< What was asked about is not there.
  left_out,          ///< Some work was skipped to bound the cost.
};

/// The enumerator's name, as JSON has it.
std::string_view name_of(CaveatKind kind);

struct Caveat {
  CaveatKind kind{};
  std::string text;  ///< One sentence, without a capital or a full stop.

  friend bool operator==(const Caveat&, const Caveat&) = default;
};

using Caveats = std::vector<Caveat>;

/// Each as `{"kind": ..., "text": ...}`.
List records_of(const Caveats& caveats);

/// For an answer about one object that is unidentified.
Caveat unidentified_object_caveat();

// Each of these is empty where there is nothing to say.

/// The trace does not cover the whole run.
Caveats coverage_caveats(const Recording& recording);

/// For the gaps after `since` and up to `until`; by default, for all.
std::optional<Caveat> gap_caveat(const Recording& recording, std::optional<State> since = {},
                                 std::optional<State> until = {});

/// `consequence` ends the sentence: `their ages are unknown`.
std::optional<Caveat> unidentified_caveat(Amount unidentified, const std::string& consequence);

/// For an answer that lists references: with `--pointers live`, some were not recorded.
std::optional<Caveat> pointers_caveat(const Recording& recording);
std::optional<Caveat> pointers_caveat(const Snapshot& heap);

/// For an answer that is split by allocation site or thread.
std::optional<Caveat> sampling_caveat(const Recording& recording);

}  // namespace heapreel
