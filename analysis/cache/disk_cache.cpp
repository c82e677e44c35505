#include "analysis/cache/disk_cache.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "tracing/format/errors.h"
#include "tracing/format/units.h"

namespace heapreel {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view entry_suffix = ".entry";
constexpr std::string_view part_suffix = ".part";
/// The cache never takes the last of a disk's space.
constexpr std::uint64_t spare_disk_bytes = std::uint64_t{1} << 30;
/// A file that nothing has written to for so long was left by a command that was killed.
constexpr std::chrono::minutes abandoned_after{10};

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool exceeds_file_size_limit(std::uint64_t bytes) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes > limit.rlim_cur;
}

}  // namespace

std::optional<CacheOptions> cache_options_from_environment() {
  // The XDG specification says to ignore a relative path.
  fs::path base = environment("XDG_CACHE_HOME");
  if (!base.is_absolute()) base = fs::path(environment("HOME")) / ".cache";
  if (!base.is_absolute()) return std::nullopt;
  CacheOptions options{base / "heapreel" / "results"};
  if (const std::string size = environment("HEAPREEL_CACHE_SIZE"); !size.empty()) {
    try {
      options.max_bytes = parse_size(size);
    } catch (const UsageError& error) {
      throw UsageError(std::string("HEAPREEL_CACHE_SIZE: ") + error.what());
    }
  }
  return options.max_bytes == 0 ? std::nullopt : std::optional(options);
}

fs::path DiskCache::path_of(Digest key) const {
  return options_.folder / to_string(full_key(key)).append(entry_suffix);
}

bool DiskCache::is_private() const {
  struct stat status {};
  return stat(options_.folder.c_str(), &status) == 0 && status.st_uid == geteuid() &&
         (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

bool DiskCache::make_folder() const {
  fs::path folder;
  for (const fs::path& name : options_.folder) mkdir((folder /= name).c_str(), S_IRWXU);
  return is_private();
}

void DiskCache::start_writing(Digest key, ArchiveWriter archive, std::shared_ptr<const void> owner) {
  std::erase_if(writes_, [](const std::future<void>& done) {
    return done.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  });
  // The future keeps any exception, and nothing asks for it: a failed write is only a missing entry.
  writes_.push_back(std::async(std::launch::async,
                               [this, key, archive = std::move(archive), owner = std::move(owner)]() mutable {
                                 const std::shared_ptr<const void> until_written = std::move(owner);
                                 const ArchiveWriter result = std::move(archive);
                                 write(key, result.sections());
                               }));
}

void DiskCache::write(Digest key, std::span<const Section> sections) const {
  const std::uint64_t bytes = entry_bytes(sections);
  if (bytes > options_.max_bytes || exceeds_file_size_limit(bytes) || !make_folder() ||
      fs::space(options_.folder).available < bytes + spare_disk_bytes)
    return;
  std::string part = (options_.folder / "XXXXXX").string().append(part_suffix);
  const Descriptor file(mkostemps(part.data(), part_suffix.size(), O_CLOEXEC));
  try {
    // It has its full size at once, so that other writers count it too.
    fs::resize_file(part, bytes);
    evict();
    write_entry(file, full_key(key), sections);
    fs::rename(part, path_of(key));
  } catch (...) {
    unlink(part.c_str());
    throw;
  }
}

// A process that has an entry mapped keeps its pages when the file is deleted.
void DiskCache::evict() const {
  std::vector<std::tuple<fs::file_time_type, std::uint64_t, fs::path>> files;
  std::uint64_t total = 0;
  for (const fs::path& path : fs::directory_iterator(options_.folder)) {
    const bool is_part = path.extension() == part_suffix;
    if (!is_part && path.extension() != entry_suffix) continue;
    std::error_code gone;
    const fs::file_time_type used = fs::last_write_time(path, gone);
    const std::uint64_t bytes = fs::file_size(path, gone);
    if (gone) continue;
    if (is_part && used + abandoned_after < fs::file_time_type::clock::now()) {
      unlink(path.c_str());
    } else {
      files.emplace_back(used, bytes, path);
      total += bytes;
    }
  }
  std::sort(files.begin(), files.end());
  for (const auto& [used, bytes, path] : files) {
    if (total <= options_.max_bytes) break;
    unlink(path.c_str());
    total -= bytes;
  }
}

}  // namespace heapreel
