// An open file that child processes do not inherit. Failures are thrown as std::system_error, naming the
// path.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>

namespace heapreel {

class File {
 public:
  File() = default;
  File(File&& other) noexcept { *this = std::move(other); }
  File& operator=(File&& other) noexcept;
  ~File();

  /// For its owner alone. Fails if the path exists.
  static File create(const std::filesystem::path& path);
  static File open(const std::filesystem::path& path);
  /// An empty file in the temporary folder, which is gone once it is closed. `path()` gives `name`.
  static File temporary(const std::filesystem::path& name);

  const std::filesystem::path& path() const { return path_; }
  int descriptor() const { return descriptor_; }
  std::uint64_t size() const;
  bool is_same_file(const File& other) const;
  void append(const void* data, std::size_t bytes);
  /// False if the file ends first. Thread-safe.
  bool read_at(std::uint64_t offset, void* data, std::size_t bytes) const;

 private:
  File(std::filesystem::path path, int flags, const char* verb);
  [[noreturn]] void fail(const char* verb) const;

  std::filesystem::path path_;
  int descriptor_ = -1;
};

}  // namespace heapreel
