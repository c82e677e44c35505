// When a heap dump was written, without reading its heap.
#pragma once

#include <cstdint>
#include <filesystem>

namespace heapreel::hprof {

/// In milliseconds since 1970, by the JVM's clock. Throws InputError.
std::uint64_t written_at_ms(const std::filesystem::path& path);

}  // namespace heapreel::hprof
