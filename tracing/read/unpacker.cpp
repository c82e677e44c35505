#include "tracing/read/unpacker.h"

#include <fmt/core.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "tracing/format/errors.h"

namespace heapreel {
namespace {

/// `pzstd` begins with a skippable frame.
bool is_zstd(std::uint32_t magic) {
  return magic == ZSTD_MAGICNUMBER || (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

}  // namespace

Unpacker::Unpacker(const std::filesystem::path& path)
    : path_(path), file_(gzopen(path.c_str(), "rbe"), gzclose), zstd_(nullptr, ZSTD_freeDCtx) {
  if (!file_) fail(std::strerror(errno));
  std::uint32_t magic = 0;
  read_through_zlib(&magic, sizeof magic);
  if (gzrewind(file_.get()) != 0) fail("it can be read only once, and a file is needed");
  if (!is_zstd(magic)) return;
  zstd_.reset(ZSTD_createDCtx());
  // For `zstd --long`.
  ZSTD_DCtx_setParameter(zstd_.get(), ZSTD_d_windowLogMax,
                         ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
}

bool Unpacker::is_compressed() const { return zstd_ || gzdirect(file_.get()) == 0; }

std::size_t Unpacker::read_through_zlib(void* data, std::size_t bytes) {
  const int got = gzread(file_.get(), data, static_cast<unsigned>(bytes));
  if (got >= 0) return got;
  int code = 0;
  gzerror(file_.get(), &code);
  if (code != Z_BUF_ERROR) fail(code == Z_ERRNO ? std::strerror(errno) : "the gzip data is damaged");
  return 0;
}

std::size_t Unpacker::read(void* data, std::size_t bytes) {
  if (!zstd_) return read_through_zlib(data, bytes);
  ZSTD_outBuffer out{data, bytes, 0};
  while (out.pos < out.size) {
    if (zstd_next_ == zstd_input_.size()) {
      zstd_input_.resize(ZSTD_DStreamInSize());
      zstd_input_.resize(read_through_zlib(zstd_input_.data(), zstd_input_.size()));
      zstd_next_ = 0;
    }
    ZSTD_inBuffer in{zstd_input_.data(), zstd_input_.size(), zstd_next_};
    const std::size_t filled = out.pos;
    if (ZSTD_isError(ZSTD_decompressStream(zstd_.get(), &out, &in)) != 0) fail("the zstd data is damaged");
    zstd_next_ = in.pos;
    if (zstd_input_.empty() && out.pos == filled) break;
  }
  return out.pos;
}

void Unpacker::skip(std::uint64_t bytes) {
  if (!zstd_ && gzseek(file_.get(), static_cast<z_off_t>(bytes), SEEK_CUR) >= 0) return;
  std::vector<char> dropped(std::min<std::uint64_t>(bytes, ZSTD_DStreamOutSize()));
  while (const std::size_t got = read(dropped.data(), std::min<std::uint64_t>(bytes, dropped.size())))
    bytes -= got;
}

void Unpacker::fail(const std::string& cause) const {
  throw InputError(fmt::format("{}: {}", path_.string(), cause));
}

}  // namespace heapreel
