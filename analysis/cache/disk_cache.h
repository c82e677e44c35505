// A folder of results that are costly to compute, shared by all of a user's commands. It is never needed for
// a right answer: an entry that is missing or damaged, or a folder that cannot be used, only means that the
// result is computed again. Nothing here throws for those.
//
// Any number of processes may use the folder at once, without locks. An entry is written under another name
// and then renamed, and is never changed afterwards, so a reader sees all of it or none.
#pragma once

#include <filesystem>
#include <future>
#include <memory>
#include <optional>
#include <stdexcept>

#include "analysis/cache/entry_file.h"

namespace heapreel {

struct CacheOptions {
  std::filesystem::path folder;
  /// Beyond this, the entries that were used longest ago are deleted.
  std::uint64_t max_bytes = std::uint64_t{8} << 30;
  /// Results are only kept for a state of this many objects, or for an input of this many bytes.
  std::uint64_t large_objects = 1'000'000;
  std::uint64_t large_input_bytes = std::uint64_t{64} << 20;
  Digest program = program_digest();
};

/// `heapreel/results` in `$XDG_CACHE_HOME` or `~/.cache`, as large as `$HEAPREEL_CACHE_SIZE` says. Empty if
/// there is no home, or the size is 0. Throws UsageError if the size is none.
std::optional<CacheOptions> cache_options_from_environment();

/// One thread at a time may use it. Its end waits for what is still being written.
class DiskCache {
 public:
  explicit DiskCache(CacheOptions options) : options_(std::move(options)) {}

  bool is_large(std::uint64_t objects, std::uint64_t input_bytes) const {
    return objects >= options_.large_objects || input_bytes >= options_.large_input_bytes;
  }

  /// `key` covers all that the result depends on, its type included. `T` is what an archive can hold.
  template <typename T>
  std::optional<T> load(Digest key) {
    if (!is_private()) return std::nullopt;
    try {
      ArchiveReader archive(path_of(key), full_key(key));
      T value;
      archive(value);
      return value;
    } catch (const std::runtime_error&) {
      return std::nullopt;
    }
  }

  /// Writes on a thread of its own. `owner` keeps the value's columns alive and unchanged until then.
  template <typename T>
  void store(Digest key, const T& value, std::shared_ptr<const void> owner = {}) {
    ArchiveWriter archive;
    archive.add(value);
    start_writing(key, std::move(archive), std::move(owner));
  }

  /// Until all is written.
  void wait() { writes_.clear(); }

 private:
  Digest full_key(Digest key) const { return digest_of(options_.program, key); }
  std::filesystem::path path_of(Digest key) const;
  bool is_private() const;
  bool make_folder() const;
  void start_writing(Digest key, ArchiveWriter archive, std::shared_ptr<const void> owner);
  void write(Digest key, std::span<const Section> sections) const;
  void evict() const;

  CacheOptions options_;
  std::vector<std::future<void>> writes_;
};

}  // namespace heapreel
