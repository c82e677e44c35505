// The framing of a trace file: a preamble, then chunks that are each compressed and checksummed alone.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <vector>

#include "tracing/format/ids.h"
#include "tracing/format/varint.h"

namespace heapreel {

/// The format that this code writes, and the oldest reader that understands it.
inline constexpr std::uint32_t format_version = 2;
inline constexpr std::uint32_t oldest_reader_version = 2;

/// The largest message in a chunk.
inline constexpr std::uint32_t max_message_bytes = 256U << 20;

struct Preamble {
  std::array<char, 8> magic = {'\x89', 'R', 'E', 'E', 'L', '\r', '\n', '\x1a'};
  std::uint32_t version = format_version;
  std::uint32_t oldest_reader = oldest_reader_version;
};

/// A reader skips kinds that it does not know.
enum class ChunkKind : std::uint16_t {
  header = 1,
  names,
  collection,
  end,
  checkpoint,
  roots,
  samples,
  shapes,         ///< The classes and lengths of one run.
  slots,          ///< The references of one run.
  sources,        ///< Where the objects of one run were before the collection.
  patches,        ///< Slots of objects that an earlier checkpoint described.
  completions,    ///< Slots of this checkpoint's objects that their run left out.
  deaths,         ///< Objects that the collector found dead and left where they lie.
  details,        ///< Field accesses and calls since the previous collection.
  out_of_memory,  ///< Stands alone: it belongs to no collection.
  values,         ///< The text of strings and boxed numbers.
};

struct ChunkLabel {
  ChunkKind kind{};
  Side side = Side::before;
  std::uint32_t part = 0;

  friend auto operator<=>(const ChunkLabel&, const ChunkLabel&) = default;
};

/// One Cap'n Proto message, uncompressed.
struct Chunk {
  ChunkLabel label;
  std::vector<std::uint64_t> words;

  std::size_t bytes() const { return words.size() * sizeof(std::uint64_t); }
};

enum class Codec : std::uint8_t { zstd, lz4 };

/// The kinds that grow with the objects allocated take LZ4. It is twice as quick as zstd's quickest level,
/// and it shares the processors with the recorded program.
constexpr Codec codec_for(ChunkKind kind) {
  return kind >= ChunkKind::shapes && kind <= ChunkKind::completions ? Codec::lz4 : Codec::zstd;
}

/// What stands before each chunk's compressed bytes, little-endian.
struct FrameHeader {
  std::uint32_t stored_bytes = 0;
  std::uint32_t message_bytes = 0;
  ChunkKind kind{};
  std::uint8_t side = 0;
  Codec codec{};
  std::uint32_t part = 0;
  std::uint64_t content_checksum = 0;
  std::uint64_t header_checksum = 0;

  ChunkLabel label() const { return {kind, side == 0 ? Side::before : Side::after, part}; }
  /// What `header_checksum` must be at this file offset, so that a lost or shifted chunk is noticed too.
  std::uint64_t checksum_at(std::uint64_t offset) const;
};
static_assert(sizeof(FrameHeader) == 32);

/// A chunk as it is stored. `header_checksum` is set when it gets its place in a file.
struct SealedChunk {
  FrameHeader header;
  Bytes stored;
};

/// Both may be called from any thread.
SealedChunk seal(const Chunk& chunk);
/// Throws FormatError if the checksum or the compressed data is wrong.
Chunk unseal(const SealedChunk& sealed);

/// Makes a chunk of bulk events.
Chunk pack_columns(ChunkLabel label, std::initializer_list<ByteSpan> columns);
/// The first `count` columns, which point into `chunk`.
std::vector<ByteSpan> unpack_columns(const Chunk& chunk, std::size_t count);

}  // namespace heapreel
