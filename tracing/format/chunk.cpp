#include "tracing/format/chunk.h"

#include <lz4.h>
#include <trace.capnp.h>
#include <xxhash.h>
#include <zstd.h>

#include <algorithm>
#include <cstddef>
#include <memory>

#include "tracing/format/flat_message.h"

namespace heapreel {
namespace {

template <typename Context>
Context* checked(Context* context) {
  if (context == nullptr) throw std::bad_alloc();
  return context;
}

Bytes compress(Codec codec, const char* data, std::size_t size) {
  const std::size_t capacity = std::max<std::size_t>(ZSTD_compressBound(size), LZ4_COMPRESSBOUND(size));
  const auto buffer = std::make_unique_for_overwrite<std::uint8_t[]>(capacity);
  std::size_t stored = 0;
  if (codec == Codec::lz4) {
    // On the bulk events, LZ4 takes half of zstd's time and gives 1.1 to 1.9 times the bytes.
    stored = LZ4_compress_fast(data, reinterpret_cast<char*>(buffer.get()), static_cast<int>(size),
                               static_cast<int>(capacity), 2);
  } else {
    thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(
        checked(ZSTD_createCCtx()), ZSTD_freeCCtx);
    stored = ZSTD_compressCCtx(context.get(), buffer.get(), capacity, data, size, 1);
    if (ZSTD_isError(stored) != 0) throw FormatError(ZSTD_getErrorName(stored));
  }
  return {buffer.get(), buffer.get() + stored};
}

/// False unless the result has exactly that size.
bool decompress(Codec codec, const Bytes& stored, char* data, std::size_t size) {
  if (codec == Codec::lz4) {
    return LZ4_decompress_safe(reinterpret_cast<const char*>(stored.data()), data,
                               static_cast<int>(stored.size()),
                               static_cast<int>(size)) == static_cast<int>(size);
  }
  require_format(codec == Codec::zstd, "a chunk has an unknown codec");
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(checked(ZSTD_createDCtx()),
                                                                                  ZSTD_freeDCtx);
  return ZSTD_decompressDCtx(context.get(), data, size, stored.data(), stored.size()) == size;
}

std::uint64_t checksum(const Bytes& bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace

std::uint64_t FrameHeader::checksum_at(std::uint64_t offset) const {
  return XXH3_64bits_withSeed(this, offsetof(FrameHeader, header_checksum), offset);
}

SealedChunk seal(const Chunk& chunk) {
  if (chunk.bytes() > max_message_bytes) throw FormatError("a chunk would be larger than 256 MiB");
  const Codec codec = codec_for(chunk.label.kind);
  SealedChunk sealed{.stored =
                         compress(codec, reinterpret_cast<const char*>(chunk.words.data()), chunk.bytes())};
  sealed.header = {.stored_bytes = static_cast<std::uint32_t>(sealed.stored.size()),
                   .message_bytes = static_cast<std::uint32_t>(chunk.bytes()),
                   .kind = chunk.label.kind,
                   .side = raw(chunk.label.side),
                   .codec = codec,
                   .part = chunk.label.part,
                   .content_checksum = checksum(sealed.stored)};
  return sealed;
}

Chunk unseal(const SealedChunk& sealed) {
  require_format(checksum(sealed.stored) == sealed.header.content_checksum, "a chunk's checksum is wrong");
  Chunk chunk{sealed.header.label(), std::vector<std::uint64_t>(sealed.header.message_bytes / word_bytes)};
  require_format(chunk.bytes() == sealed.header.message_bytes && chunk.bytes() > 0 &&
                     decompress(sealed.header.codec, sealed.stored,
                                reinterpret_cast<char*>(chunk.words.data()), chunk.bytes()),
                 "a chunk does not decompress to its stated size");
  return chunk;
}

// Built in place, since these chunks are most of a trace and are made during the pause.
Chunk pack_columns(ChunkLabel label, std::initializer_list<ByteSpan> columns) {
  std::size_t words = 2;  // The root pointer and the struct.
  for (const ByteSpan column : columns) words += 1 + align_up(column.size(), word_bytes) / word_bytes;
  Chunk chunk{label, std::vector<std::uint64_t>(words)};
  capnp::FlatMessageBuilder message(words_of(chunk));
  auto list = message.initRoot<schema::Columns>().initColumns(columns.size());
  unsigned next = 0;
  for (const ByteSpan column : columns) {
    if (!column.empty()) list.set(next, {column.data(), column.size()});
    ++next;
  }
  return chunk;
}

std::vector<ByteSpan> unpack_columns(const Chunk& chunk, std::size_t count) {
  return read_message<schema::Columns>(chunk, [&](schema::Columns::Reader message) {
    const auto list = message.getColumns();
    require_format(list.size() >= count, "a chunk has too few columns");
    std::vector<ByteSpan> columns;
    for (unsigned next = 0; next < count; ++next) {
      const capnp::Data::Reader column = list[next];
      columns.emplace_back(column.begin(), column.size());
    }
    return columns;
  });
}

}  // namespace heapreel
