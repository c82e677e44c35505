#include "analysis/cache/digest.h"

#include <fmt/core.h>
#include <link.h>
#include <tbb/parallel_for.h>
#include <xxhash.h>

#include <algorithm>
#include <system_error>

#include "tracing/format/file.h"

namespace heapreel {
namespace {

constexpr std::size_t piece_bytes = std::size_t{1} << 20;

Digest hash(Section bytes) {
  const XXH128_hash_t value = XXH3_128bits(bytes.data(), bytes.size());
  return {value.low64, value.high64};
}

/// The hash of the pieces' hashes, which `hash_piece(offset, size)` gives.
template <typename HashPiece>
Digest hash_in_pieces(std::uint64_t size, const HashPiece& hash_piece) {
  std::vector<Digest> pieces((size + piece_bytes - 1) / piece_bytes);
  tbb::parallel_for(std::size_t{0}, pieces.size(), [&](std::size_t piece) {
    pieces[piece] =
        hash_piece(piece * piece_bytes, std::min<std::size_t>(piece_bytes, size - piece * piece_bytes));
  });
  return hash(std::as_bytes(std::span(pieces)));
}

/// If the loaded file holds this function, sets `digest` from its read-only segments and ends the iteration.
int hash_own_segments(dl_phdr_info* file, std::size_t /*size*/, void* digest) {
  const auto own_address = reinterpret_cast<std::uintptr_t>(&hash_own_segments);
  std::vector<Section> segments;
  bool is_own = false;
  for (const ElfW(Phdr) & segment : std::span(file->dlpi_phdr, file->dlpi_phnum)) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) != 0) continue;
    const std::uintptr_t start = file->dlpi_addr + segment.p_vaddr;
    is_own |= own_address - start < segment.p_memsz;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
    segments.emplace_back(reinterpret_cast<const std::byte*>(start), segment.p_memsz);
  }
  if (!is_own) return 0;
  std::vector<Digest> hashes(segments.size());
  std::ranges::transform(segments, hashes.begin(), hash);
  *static_cast<Digest*>(digest) = hash(std::as_bytes(std::span(hashes)));
  return 1;
}

}  // namespace

Digest digest_of_bytes(Section bytes) {
  if (bytes.size() <= piece_bytes) return hash(bytes);
  return hash_in_pieces(
      bytes.size(), [&](std::size_t offset, std::size_t size) { return hash(bytes.subspan(offset, size)); });
}

Digest digest_of_file(const std::filesystem::path& path) {
  const File file = File::open(path);
  return hash_in_pieces(file.size(), [&](std::uint64_t offset, std::size_t size) {
    thread_local std::vector<std::byte> buffer(piece_bytes);
    if (!file.read_at(offset, buffer.data(), size))
      throw std::system_error(std::make_error_code(std::errc::io_error), path.string() + " has shrunk");
    return hash({buffer.data(), size});
  });
}

Digest program_digest() {
  static const Digest digest = [] {
    Digest found;
    dl_iterate_phdr(hash_own_segments, &found);
    return found;
  }();
  return digest;
}

std::string to_string(Digest digest) { return fmt::format("{:016x}{:016x}", digest.high, digest.low); }

}  // namespace heapreel
