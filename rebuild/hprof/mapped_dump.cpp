#include "rebuild/hprof/mapped_dump.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <cerrno>
#include <system_error>
#include <vector>

#include "tracing/format/errors.h"
#include "tracing/read/unpacker.h"

namespace heapreel::hprof {
namespace {

File open_unpacked(const std::filesystem::path& path) {
  Unpacker packed(path);
  if (!packed.is_compressed()) return File::open(path);
  File copy = File::temporary(
      fmt::format("its unpacked copy in {}", std::filesystem::temp_directory_path().string()));
  std::vector<std::uint8_t> buffer(std::size_t{1} << 20);
  while (const std::size_t bytes = packed.read(buffer.data(), buffer.size()))
    copy.append(buffer.data(), bytes);
  return copy;
}

}  // namespace

MappedDump::MappedDump(const std::filesystem::path& path) {
  try {
    file_ = open_unpacked(path);
    const std::uint64_t size = file_.size();
    void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file_.descriptor(), 0);
    if (start == MAP_FAILED) throw std::system_error(errno, std::generic_category());
    bytes_ = {static_cast<const std::uint8_t*>(start), size};
  } catch (const std::system_error& error) {
    throw InputError(fmt::format("cannot read the values in {}: {}", path.string(), error.what()));
  }
}

MappedDump::~MappedDump() { munmap(const_cast<std::uint8_t*>(bytes_.data()), bytes_.size()); }

std::filesystem::path MappedDump::plain_path() const {
  return fmt::format("/proc/self/fd/{}", file_.descriptor());
}

}  // namespace heapreel::hprof
