#include "analysis/audit/audit.h"

#include <algorithm>

#include "analysis/audit/observer.h"

namespace heapreel {

std::string_view name_of(Keeper keeper) {
  return std::array{"root", "live_old", "reference", "dead_old", "unknown"}.at(raw(keeper));
}

std::string_view name_of(ViolationKind kind) {
  return std::array{"freed_reachable", "changed_reference"}.at(raw(kind));
}

std::string_view name_of(FindingKind kind) {
  return std::array{"unsafe_collection", "nepotism",   "premature_promotion", "humongous_churn",
                    "explicit_gc",       "high_churn", "gc_overhead"}
      .at(raw(kind));
}

Outcomes& Outcomes::operator+=(const Outcomes& other) {
  freed += other.freed;
  copied += other.copied;
  promoted += other.promoted;
  return *this;
}

void Wait::add(std::uint64_t bytes, std::uint32_t collections, std::uint64_t ns) {
  reclaimed += {1, bytes};
  longest_collections = std::max(longest_collections, collections);
  longest_ns = std::max(longest_ns, ns);
  byte_collections += static_cast<double>(bytes) * collections;
  byte_ns += static_cast<double>(bytes) * static_cast<double>(ns);
}

double Wait::mean_collections() const {
  return reclaimed.bytes == 0 ? 0 : byte_collections / static_cast<double>(reclaimed.bytes);
}

std::uint64_t Wait::mean_ns() const {
  return reclaimed.bytes == 0 ? 0
                              : static_cast<std::uint64_t>(byte_ns / static_cast<double>(reclaimed.bytes));
}

Audit audit_trace(Replay& replay, const Progress& progress) {
  LifeTracker lives;
  AuditObserver audit(replay.recording(), lives);
  observe_trace(replay, std::array<Observer*, 2>{&lives, &audit}, by_collection(progress));
  return audit.result();
}

}  // namespace heapreel
