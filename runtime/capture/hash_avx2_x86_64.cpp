// Compiled with -mavx2. It must use no inline function that another file does, or the linker may give that
// file this copy.
#include "runtime/capture/hash_avx2_x86_64.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace heapreel {

std::uint64_t hash_with_avx2(const void* begin, std::size_t bytes) { return XXH3_64bits(begin, bytes); }

}  // namespace heapreel
