// What a trace says about the run, its spaces, its roots and its collections, apart from the objects.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tracing/format/ids.h"

namespace heapreel {

enum class PointerMode : std::uint8_t { all, live };
enum class SiteMode : std::uint8_t { off, sampled, all };

/// Facts that hold for a whole recording.
struct RunInfo {
  std::string runtime;              ///< `OpenJDK 64-Bit Server VM 17.0.15+6`.
  std::uint32_t runtime_major = 0;  ///< 17.
  std::string collector;            ///< `Serial`, `Parallel`, `G1`, `ZGC` or `Shenandoah`.
  std::vector<std::string> flags;   ///< Heap and collector flags only.
  std::uint64_t process_id = 0;
  std::uint64_t start_unix_ns = 0;  ///< Every other time counts from here.
  Range reserved;                   ///< Every object lies in this range.
  std::uint32_t alignment = 8;      ///< Of objects, in bytes.
  std::uint32_t reference_bytes = 4;
  PointerMode pointers = PointerMode::all;
  SiteMode sites = SiteMode::off;
  std::uint64_t sample_interval_bytes = 0;  ///< The mean distance between samples; 0 samples everything.
  bool attached = false;                    ///< Recording began after the program did.

  // These are empty, 0 or false in format 1. A limit of 0 is unknown, or there is none.
  std::string main_class;  ///< Or the jar, module or source file that was started. No arguments.
  std::uint64_t max_metaspace_bytes = 0;
  std::uint64_t max_direct_bytes = 0;   ///< Of direct buffers. By default the JVM allows the heap's maximum.
  std::uint64_t max_threads = 0;        ///< The lowest of the system's limits on threads and processes.
  bool exits_on_out_of_memory = false;  ///< The JVM is set to exit or crash at its first OutOfMemoryError.
  /// Only chosen collections have a state, and objects that die between two states are left out.
  bool light = false;
  /// The most characters recorded of each string; 0 if the trace holds no program data.
  std::uint32_t value_length = 0;
  /// The collector moves objects while the program runs, in cycles of several pauses. The trace is light.
  bool concurrent = false;
};

enum class SpaceKind : std::uint8_t { eden, survivor, old, humongous, archive, unknown };

constexpr bool is_young(SpaceKind kind) { return kind == SpaceKind::eden || kind == SpaceKind::survivor; }

/// A contiguous space, or a region. Objects and fillers tile it from `bottom` to `top`.
struct Space {
  SpaceKind kind = SpaceKind::unknown;
  Address bottom{};
  Address top{};
  Address end{};

  Range used() const { return {bottom, top}; }
  friend bool operator==(const Space&, const Space&) = default;
};

enum class RootKind : std::uint8_t {
  stack,      ///< A word of a thread's frames.
  jni_local,  ///< A thread's JNI local reference.
  vm_handle,  ///< What the VM holds while it works for a thread.
  thread,     ///< The `Thread` object of a running thread.
  jni_global,
  vm_global,
  class_data,  ///< Class objects and resolved constants, held by their class loader.
  jni_weak,    ///< Does not keep its object alive.
  vm_weak,     ///< Does not keep its object alive: interned strings and the like.
};

constexpr bool is_weak(RootKind kind) { return kind == RootKind::jni_weak || kind == RootKind::vm_weak; }

enum class GcKind : std::uint8_t {
  young,
  mixed,
  full,
  other,       ///< A pause of the collector that copied nothing, such as G1's remark.
  observed,    ///< No collection: the recorder paused the program to read the heap. Garbage is still there.
  concurrent,  ///< A pause of a cycle that collects the old objects while the program runs.
};

/// True if a pause of this kind copies or compacts objects.
constexpr bool collects(GcKind kind) { return kind != GcKind::other && kind != GcKind::observed; }

/// Why the runtime paused.
enum class GcCause : std::uint8_t {
  unknown,               ///< The runtime did not say.
  allocation,            ///< To make room in the heap.
  humongous_allocation,  ///< To make room for an object of half a G1 region or more.
  metaspace,             ///< To unload classes.
  code_cache,            ///< To unload compiled code.
  system_gc,             ///< The program called `System.gc()`.
  tool,                  ///< An agent or `jcmd` asked, or a heap dump or a histogram needed it.
  periodic,              ///< G1's timer for an idle heap.
  concurrent_marking,    ///< G1's remark or cleanup.
  observation,           ///< See GcKind::observed.
  other,
};

/// The cause that the runtime's words stand for.
GcCause cause_from(std::string_view words);

/// Whether the kernel told the recorder which pages were written. Otherwise it hashed every old object.
enum class WriteTracking : std::uint8_t {
  unknown,     ///< As in format 1.
  not_needed,  ///< The old objects were too few for it to pay.
  on,
  off,  ///< The kernel lacks it or forbids it, or the recorder was told to do without.
};

/// Where a pause stands in the work of a concurrent collector. Empty for any other pause.
struct CyclePhase {
  std::uint32_t cycle = 0;  ///< From 1. Cycles of different generations can overlap.
  std::string name;         ///< In the runtime's words: `Mark End`.
  bool is_first = false;    ///< The first pause of its cycle that the recorder saw.
  bool requested_by_recorder = false;
};

/// A pause of the collector that the trace has no states for. The fields are those of CollectionInfo.
struct SkippedCollection {
  GcKind kind = GcKind::other;
  std::uint64_t start_ns = 0;
  std::uint64_t pause_ns = 0;
  std::uint64_t recorder_ns = 0;
  CyclePhase phase;
};

/// One pause of the runtime.
struct CollectionInfo {
  GcKind kind = GcKind::other;
  std::string cause;  ///< In the runtime's words, or `unknown`.
  std::uint64_t start_ns = 0;
  std::uint64_t pause_ns = 0;          ///< The collector's own time.
  std::uint64_t recorder_ns = 0;       ///< What recording added to the pause.
  bool requested_by_recorder = false;  ///< A full collection that the recorder forced. Not an observation.
  bool scavenged = false;          ///< It copied the young generation. A `full` stop may have done so first.
  bool evacuation_failed = false;  ///< Some objects could not be copied and stayed where they were.
  std::optional<std::uint32_t> tenuring_threshold;  ///< As the collection left it.
  std::uint64_t committed_bytes = 0;                ///< The heap's size afterwards.
  // Since recording began; array classes are not counted.
  std::uint32_t classes_loaded = 0;
  std::uint32_t classes_initialized = 0;
  std::uint32_t classes_unloaded = 0;

  GcCause cause_kind = GcCause::unknown;  ///< `cause_from(cause)`. Not stored: a reader sets it.
  /// The recorder took this last collection or observation as the program exited, so what only `main` or
  /// another finished thread held is garbage by now. False where the program outlived the recording.
  bool at_exit = false;
  // In use afterwards. 0 if unknown, as in format 1.
  std::uint64_t metaspace_bytes = 0;
  std::uint64_t direct_bytes = 0;  ///< By direct buffers, dead ones included until they are cleaned.

  WriteTracking write_tracking = WriteTracking::unknown;
  bool read_after_pause = false;  ///< The recorder read eden while the program ran on.
  std::uint64_t waited_ns = 0;    ///< Of `recorder_ns`: for that reading of the previous collection's eden.
  /// Only the state after it was recorded. In a replay, the state before it repeats the previous one, and
  /// the objects that were born since then arrive in the state after it.
  bool lacks_before = false;
  std::uint64_t unread_bytes = 0;  ///< Allocated in eden since the previous state, and not read there.
  std::vector<SkippedCollection> skipped;  ///< Since the previous state, earliest first.
  CyclePhase phase;

  bool is_observation() const { return kind == GcKind::observed; }
};

/// The pauses of a recording, summed.
struct RunCost {
  /// With the skipped ones, and without the observations. A concurrent cycle counts once.
  std::uint64_t collections = 0;
  std::uint64_t observations = 0;
  std::uint64_t forced_collections = 0;  ///< Those of `collections` that the recorder asked for.
  std::uint64_t collector_ns = 0;        ///< In the collections that the program would have had anyway.
  std::uint64_t recorder_ns = 0;  ///< Added to those, plus all of the forced collections and observations.
  std::uint64_t longest_recorder_ns = 0;  ///< The most that the recorder added to one pause.

  void add(const CollectionInfo& pause);
};

enum class Resource : std::uint8_t { heap, metaspace, threads, other };

/// The runtime threw an OutOfMemoryError.
struct OutOfMemory {
  Resource resource = Resource::other;
  std::uint64_t at_ns = 0;
  std::string message;  ///< In the runtime's words: `Java heap space`.
  /// The runtime did not report it. It was set to exit at once, and the trace ends as it then would.
  bool inferred = false;
};

/// The words that outputs use: `eden`, `jni_global`, `young`, `live`, `sampled`.
std::string_view name_of(SpaceKind kind);
std::string_view name_of(RootKind kind);
std::string_view name_of(GcKind kind);
std::string_view name_of(GcCause cause);
std::string_view name_of(Resource resource);
std::string_view name_of(PointerMode mode);
std::string_view name_of(SiteMode mode);
std::string_view name_of(WriteTracking tracking);

}  // namespace heapreel
