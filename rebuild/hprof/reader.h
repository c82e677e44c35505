// Opens HPROF heap dumps: versions 1.0.1 to 1.0.3, 4- and 8-byte ids, plain, gzip or zstd.
//
// Any file gives a snapshot or an InputError, in time that is linear in its unpacked size. The limits:
// 2^32 - 2 objects and as many reference slots, 1 MiB of fields in one object, 1,000 superclasses, and 1 GiB
// of class and field names.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "rebuild/heap/snapshot.h"
#include "rebuild/hprof/layout.h"

namespace heapreel::hprof {

/// Whether the file begins as a heap dump does, whatever its name. False if it cannot be read.
bool is_hprof(const std::filesystem::path& path);

struct ReadOptions {
  std::uint32_t dump = 0;        ///< Which of the file's heap dumps, from 0.
  std::optional<Layout> layout;  ///< Inferred if empty.
  /// HotSpot's dumps keep a thread's name in the heap, and fetching it takes a second pass over the file.
  /// Without, threads are called `thread 1` and so on.
  bool thread_names = true;
};

enum class LayoutSource : std::uint8_t {
  given,
  addresses,  ///< It fits the distances between the objects.
  assumed,    ///< The usual one for the format's version and id size.
};

struct DumpInfo {
  std::string version;
  std::uint32_t id_bytes = 0;
  std::uint32_t dumps = 0;  ///< In the whole file.
  bool cut_short = false;
  Layout layout;
  LayoutSource layout_source = LayoutSource::assumed;
  std::uint64_t classes = 0;
  /// The first so many of the snapshot's roots are the dump's own. The rest tie classes to their loaders.
  std::uint64_t roots = 0;
  std::uint64_t dangling = 0;  ///< Slots and roots whose target is not in the dump.
  /// What a user should know before trusting an answer, one line each.
  std::vector<std::string> warnings;
};

/// An object's address is its id in the file; ids count the objects from 1. A class object has three fields
/// more than `java.lang.Class` declares (see format.h).
struct Dump {
  Snapshot snapshot;
  DumpInfo info;
};

/// Throws UsageError if the file has no dump of that number.
Dump read_dump(const std::filesystem::path& path, const ReadOptions& options = {});

/// `sizes assume the compressed layout (12-byte headers, ...), which fits the dump's addresses`.
std::string describe_layout(const DumpInfo& info);

}  // namespace heapreel::hprof
