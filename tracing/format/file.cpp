#include "tracing/format/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>

namespace heapreel {

File::File(std::filesystem::path path, int flags, const char* verb)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
  if (descriptor_ < 0) fail(verb);
}

File& File::operator=(File&& other) noexcept {
  std::swap(path_, other.path_);
  std::swap(descriptor_, other.descriptor_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

File File::create(const std::filesystem::path& path) { return {path, O_WRONLY | O_CREAT | O_EXCL, "create"}; }

// Without O_NONBLOCK, opening a named pipe would wait for a writer.
File File::open(const std::filesystem::path& path) { return {path, O_RDONLY | O_NONBLOCK, "open"}; }

File File::temporary(const std::filesystem::path& name) {
  std::string pattern = std::filesystem::temp_directory_path() / "heapreel-XXXXXX";
  File file;
  file.path_ = pattern;
  file.descriptor_ = mkostemp(pattern.data(), O_CLOEXEC);
  if (file.descriptor_ < 0) file.fail("create");
  unlink(pattern.c_str());
  file.path_ = name;
  return file;
}

std::uint64_t File::size() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) fail("read");
  return status.st_size;
}

bool File::is_same_file(const File& other) const {
  struct stat own {};
  struct stat others {};
  if (fstat(descriptor_, &own) != 0 || fstat(other.descriptor_, &others) != 0) fail("read");
  return own.st_dev == others.st_dev && own.st_ino == others.st_ino;
}

void File::append(const void* data, std::size_t bytes) {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t written =
        TEMP_FAILURE_RETRY(write(descriptor_, static_cast<const char*>(data) + done, bytes - done));
    if (written < 0) fail("write");
    done += written;
  }
}

bool File::read_at(std::uint64_t offset, void* data, std::size_t bytes) const {
  const ssize_t got = TEMP_FAILURE_RETRY(pread(descriptor_, data, bytes, static_cast<off_t>(offset)));
  if (got < 0) fail("read");
  return static_cast<std::size_t>(got) == bytes;
}

void File::fail(const char* verb) const {
  const int error = errno;
  throw std::system_error(error, std::generic_category(),
                          std::string("cannot ") + verb + " " + path_.string());
}

}  // namespace heapreel
