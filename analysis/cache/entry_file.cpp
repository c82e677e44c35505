#include "analysis/cache/entry_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "tracing/format/ids.h"

namespace heapreel {
namespace {

struct EntryHeader {
  Digest key;
  std::uint64_t section_count = 0;
  std::array<ArchiveReader::SectionInfo, 16> sections;
  Digest digest;  ///< Of the members before it.

  Digest expected_digest() const { return digest_of(key, section_count, sections); }
};

void require(bool holds) {
  if (!holds) throw std::runtime_error("a cache entry cannot be used");
}

/// Without the digests.
EntryHeader lay_out(std::span<const Section> sections) {
  EntryHeader header{.section_count = sections.size()};
  std::uint64_t offset = sizeof header;
  for (std::size_t index = 0; index < sections.size(); ++index) {
    header.sections.at(index) = {offset, sections[index].size()};
    offset = align_up(offset + sections[index].size(), large_column_bytes);
  }
  return header;
}

/// `move` is `pread` or `pwrite`, either of which may do less than it is asked.
template <typename Move, typename Byte>
void move_all(Move move, const Descriptor& file, std::span<Byte> bytes, std::uint64_t offset) {
  while (!bytes.empty()) {
    const ssize_t done = move(file.number(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    require(done > 0);
    bytes = bytes.subspan(done);
    offset += done;
  }
}

}  // namespace

Descriptor::Descriptor(int number) : number_(number) { require(number >= 0); }
Descriptor::~Descriptor() { close(number_); }

std::uint64_t entry_bytes(std::span<const Section> sections) {
  return lay_out(sections).sections.at(sections.size() - 1).offset + sections.back().size();
}

void write_entry(const Descriptor& file, Digest key, std::span<const Section> sections) {
  EntryHeader header = lay_out(sections);
  header.key = key;
  for (std::size_t index = 0; index < sections.size(); ++index) {
    header.sections.at(index).digest = digest_of_bytes(sections[index]);
    move_all(pwrite, file, sections[index], header.sections.at(index).offset);
  }
  header.digest = header.expected_digest();
  move_all(pwrite, file, std::as_bytes(std::span(&header, 1)), 0);
}

ArchiveReader::ArchiveReader(const std::filesystem::path& path, Digest key)
    : file_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)) {
  struct stat status {};
  require(fstat(file_.number(), &status) == 0 && status.st_uid == geteuid());
  EntryHeader header;
  move_all(pread, file_, std::as_writable_bytes(std::span(&header, 1)), 0);
  require(header.key == key && header.digest == header.expected_digest());
  sections_.assign(header.sections.begin(), header.sections.begin() + header.section_count);
  // Touching a mapped page beyond the end of a file would kill the process.
  require(sections_.back().offset + sections_.back().bytes == static_cast<std::uint64_t>(status.st_size));
  small_.resize(sections_.front().bytes);
  move_all(pread, file_, std::span(small_), sections_.front().offset);
  require(digest_of_bytes(small_) == sections_.front().digest);
  futimens(file_.number(), nullptr);
}

void ArchiveReader::bytes(void* data, std::size_t size) {
  require(size <= small_.size() - next_byte_);
  std::copy_n(small_.data() + next_byte_, size, static_cast<std::byte*>(data));
  next_byte_ += size;
}

void ArchiveReader::column(void* data, std::size_t size) {
  require(next_section_ < sections_.size() && sections_[next_section_].bytes == size);
  const SectionInfo& section = sections_[next_section_++];
  require(mmap(data, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED, file_.number(),
               static_cast<off_t>(section.offset)) == data);
  require(digest_of_bytes({static_cast<const std::byte*>(data), size}) == section.digest);
}

}  // namespace heapreel
