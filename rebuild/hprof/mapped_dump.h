// A dump's unpacked bytes, to be read in any order. Only the pages that are read take memory.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>

#include "tracing/format/file.h"

namespace heapreel::hprof {

/// Any number of threads may read it.
class MappedDump {
 public:
  /// A compressed file is first unpacked into a file without a name in the folder for temporary files. Throws
  /// InputError.
  explicit MappedDump(const std::filesystem::path& path);
  MappedDump(const MappedDump&) = delete;
  MappedDump& operator=(const MappedDump&) = delete;
  ~MappedDump();

  /// Opens the very file that is mapped, for as long as this lives.
  std::filesystem::path plain_path() const;
  std::uint64_t size() const { return bytes_.size(); }
  /// Empty unless all of them are in the file.
  std::optional<std::span<const std::uint8_t>> at(std::uint64_t offset, std::uint64_t count) const {
    if (offset > size() || count > size() - offset) return std::nullopt;
    return bytes_.subspan(offset, count);
  }

 private:
  File file_;
  std::span<const std::uint8_t> bytes_;
};

}  // namespace heapreel::hprof
