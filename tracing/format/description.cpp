#include "tracing/format/description.h"

#include <algorithm>
#include <array>
#include <utility>

namespace heapreel {

// The words are those of HotSpot's GCCause::to_string, apart from the last three, which are the agent's.
GcCause cause_from(std::string_view words) {
  static constexpr std::pair<std::string_view, GcCause> prefixes[] = {
      {"G1 Humongous Allocation", GcCause::humongous_allocation},
      {"G1 Periodic Collection", GcCause::periodic},
      {"G1 ", GcCause::allocation},
      {"Allocation Failure", GcCause::allocation},
      {"Concurrent GC", GcCause::allocation},
      {"Ergonomics", GcCause::allocation},
      {"GCLocker Initiated GC", GcCause::allocation},
      {"Metadata GC", GcCause::metaspace},
      {"CodeCache GC", GcCause::code_cache},
      {"System.gc()", GcCause::system_gc},
      {"JvmtiEnv ForceGarbageCollection", GcCause::tool},
      {"Diagnostic Command", GcCause::tool},
      {"Heap Inspection Initiated GC", GcCause::tool},
      {"Heap Dump Initiated GC", GcCause::tool},
      {"WhiteBox", GcCause::tool},
      {"Concurrent Marking", GcCause::concurrent_marking},
      {"Observation", GcCause::observation},
      {"unknown", GcCause::unknown}};
  for (const auto& [prefix, cause] : prefixes) {
    if (words.starts_with(prefix)) return cause;
  }
  return GcCause::other;
}

void RunCost::add(const CollectionInfo& pause) {
  if (pause.phase.cycle == 0 || pause.phase.is_first) ++(pause.is_observation() ? observations : collections);
  forced_collections += pause.requested_by_recorder ? 1 : 0;
  const std::uint64_t forced_ns = pause.requested_by_recorder ? pause.pause_ns : 0;
  collector_ns += pause.pause_ns - forced_ns;
  recorder_ns += pause.recorder_ns + forced_ns;
  longest_recorder_ns = std::max(longest_recorder_ns, pause.recorder_ns + forced_ns);
  for (const SkippedCollection& skipped : pause.skipped)
    add({.kind = skipped.kind,
         .pause_ns = skipped.pause_ns,
         .recorder_ns = skipped.recorder_ns,
         .phase = skipped.phase});
}

std::string_view name_of(SpaceKind kind) {
  return std::array{"eden", "survivor", "old", "humongous", "archive", "unknown"}.at(raw(kind));
}

std::string_view name_of(RootKind kind) {
  return std::array{"stack",     "jni_local",  "vm_handle", "thread", "jni_global",
                    "vm_global", "class_data", "jni_weak",  "vm_weak"}
      .at(raw(kind));
}

std::string_view name_of(GcKind kind) {
  return std::array{"young", "mixed", "full", "other", "observed", "concurrent"}.at(raw(kind));
}

std::string_view name_of(GcCause cause) {
  return std::array{"unknown", "allocation", "humongous_allocation", "metaspace",   "code_cache", "system_gc",
                    "tool",    "periodic",   "concurrent_marking",   "observation", "other"}
      .at(raw(cause));
}

std::string_view name_of(Resource resource) {
  return std::array{"heap", "metaspace", "threads", "other"}.at(raw(resource));
}

std::string_view name_of(PointerMode mode) { return std::array{"all", "live"}.at(raw(mode)); }

std::string_view name_of(SiteMode mode) { return std::array{"off", "sampled", "all"}.at(raw(mode)); }

std::string_view name_of(WriteTracking tracking) {
  return std::array{"unknown", "not_needed", "on", "off"}.at(raw(tracking));
}

}  // namespace heapreel
