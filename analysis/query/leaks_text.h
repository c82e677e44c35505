// The verdict in words, for the command line and the report alike.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/leaks/leaks.h"
#include "rebuild/replay/recording.h"

namespace heapreel {

/// What follows the verdict's own word: `1 finding`, `nothing keeps growing`.
std::string summary_of(const LeakReport& report);
/// `LEAK: 1 finding. JDK 17, G1, 27 collections, no gaps.`
std::string headline(const LeakReport& report, const Recording& recording);

/// Who holds some objects, and what letting go would free.
std::vector<std::string> holder_lines(const std::vector<LeakHolder>& holders, Amount freed,
                                      bool has_other_holders);

/// `none ever released`.
std::string manner(const Leak& leak);
/// `the heap is full in 11 minutes at this rate`; empty if the limits are unknown.
std::string outlook(const Leak& leak);
/// The numbers behind the finding, as one clause.
std::string evidence_text(const Leak& leak);
/// What else its reader must know, a clause each.
std::vector<std::string> remarks_on(const Leak& leak, const Recording& recording);
/// Why an entry of `watch` is no finding.
std::string watch_text(const Leak& leak);
/// `flat since collection 3`.
std::string reason_text(const RuledOut& entry, const Recording& recording);

/// The whole verdict. Without a limit, what fits on one screen; 0 gives all.
std::vector<std::string> verdict_lines(const LeakReport& report, const Recording& recording,
                                       std::optional<std::size_t> limit);

}  // namespace heapreel
