// The 128-bit hashes that name cache entries and guard their contents. They stop accidents, not attackers:
// the cache's folder is private.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "analysis/cache/archive.h"

namespace heapreel {

struct Digest {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  friend bool operator==(const Digest&, const Digest&) = default;
};

/// These two run on the TBB threads that the caller allows.
Digest digest_of_bytes(Section bytes);
/// Throws std::system_error.
Digest digest_of_file(const std::filesystem::path& path);

/// Of this program's code and constants, so that two builds never share an entry.
Digest program_digest();

/// Of small values that an archive can hold. Their types must have no padding.
template <typename... Values>
Digest digest_of(const Values&... values) {
  ArchiveWriter archive;
  (archive.add(values), ...);
  return digest_of_bytes(archive.sections().front());
}

/// 32 hexadecimal digits.
std::string to_string(Digest digest);

}  // namespace heapreel
