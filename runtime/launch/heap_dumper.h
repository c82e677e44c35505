// Has a running JVM write heap dumps of its live objects. It needs no agent, so it works on any HotSpot JVM.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>

#include "runtime/launch/target_jvm.h"

namespace heapreel {

/// The memory that the JVM has in use, its heap included. 0 if that cannot be read.
std::uint64_t resident_bytes(const TargetJvm& jvm);

/// The JVM runs a full collection, and stands still until the file is written. `file` must not exist, and its
/// folder must be one that the JVM shares. `while_waiting` may throw to stop waiting. Throws InputError.
void dump_heap(const TargetJvm& jvm, const std::filesystem::path& file,
               const std::function<void()>& while_waiting);

}  // namespace heapreel
