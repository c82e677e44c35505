#include "analysis/leaks/leaks.h"

#include <array>

namespace heapreel {

std::string_view name_of(Verdict verdict) {
  return std::array{"clean", "leak", "inconclusive"}.at(raw(verdict));
}

std::string_view name_of(LeakKind kind) {
  return std::array{"never_released", "backlog", "growing_buffer"}.at(raw(kind));
}

std::string_view name_of(NotALeak reason) {
  return std::array{"plateau",   "turnover", "sawtooth",    "slowing", "weak_cache", "uncollected",
                    "undecided", "bounded",  "rising_load", "ignored", "minor"}
      .at(raw(reason));
}

std::string_view name_of(Limit limit) {
  return std::array{"heap", "metaspace", "threads", "native"}.at(raw(limit));
}

}  // namespace heapreel
