// Reads a file front to back, and unpacks it on the way if it is gzip or zstd. Its first bytes decide.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

struct gzFile_s;
struct ZSTD_DCtx_s;

namespace heapreel {

/// Throws InputError if the file cannot be read or its compressed data is damaged. A compressed file that is
/// cut short ends early, as a plain one does.
class Unpacker {
 public:
  explicit Unpacker(const std::filesystem::path& path);

  bool is_compressed() const;
  /// Returns how many bytes were read, which is less than `bytes` only at the end. At most 1 GiB at once.
  std::size_t read(void* data, std::size_t bytes);
  /// May go past the end, which the next `read` shows.
  void skip(std::uint64_t bytes);

 private:
  std::size_t read_through_zlib(void* data, std::size_t bytes);
  [[noreturn]] void fail(const std::string& cause) const;

  std::filesystem::path path_;
  /// zlib passes on what is not gzip as it is.
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::unique_ptr<ZSTD_DCtx_s, std::size_t (*)(ZSTD_DCtx_s*)> zstd_;
  std::vector<char> zstd_input_;
  std::size_t zstd_next_ = 0;
};

}  // namespace heapreel
