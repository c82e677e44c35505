// One entry of the disk cache:
//
//   header: the key, and each section's size and digest | small values | column | column ...
//
// A column starts at a multiple of 2 MiB, and is mapped into memory rather than read. All failures are thrown
// as std::runtime_error.
#pragma once

#include <filesystem>

#include "analysis/cache/digest.h"

namespace heapreel {

/// Closes a file descriptor at the end of a scope.
class Descriptor {
 public:
  /// Takes what `open` or `mkostemp` returned, and throws if that failed.
  explicit Descriptor(int number);
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  int number() const { return number_; }

 private:
  int number_;
};

std::uint64_t entry_bytes(std::span<const Section> sections);
void write_entry(const Descriptor& file, Digest key, std::span<const Section> sections);

/// Gives out no byte before it has checked it against its digest.
class ArchiveReader : public ArchiveBase<ArchiveReader> {
 public:
  static constexpr bool reads = true;

  /// Also marks the entry as used now.
  ArchiveReader(const std::filesystem::path& path, Digest key);

  void bytes(void* data, std::size_t size);
  /// `data` is a large Column's.
  void column(void* data, std::size_t size);

  struct SectionInfo {
    std::uint64_t offset = 0;
    std::uint64_t bytes = 0;
    Digest digest;
  };

 private:
  Descriptor file_;
  std::vector<SectionInfo> sections_;
  std::size_t next_section_ = 1;
  std::vector<std::byte> small_;
  std::size_t next_byte_ = 0;
};

}  // namespace heapreel
