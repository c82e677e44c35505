#include "rebuild/hprof/dump_time.h"

#include "rebuild/hprof/byte_stream.h"

namespace heapreel::hprof {

std::uint64_t written_at_ms(const std::filesystem::path& path) {
  constexpr std::size_t version_and_id_size = 6 + 4;
  ByteStream stream(path);
  if (!stream.has(magic.size() + version_and_id_size + 8))
    stream.fail("the heap dump ends inside its header");
  stream.skip(magic.size() + version_and_id_size);
  return stream.number(8);
}

}  // namespace heapreel::hprof
