// The vector code of whichever processor this runs on, against plain code.
#include "runtime/capture/processor.h"

#include <gtest/gtest.h>
#include <xxhash.h>

#include <algorithm>
#include <random>
#include <vector>

namespace heapreel::test {
namespace {

std::vector<std::uint8_t> random_bytes(std::size_t count) {
  std::vector<std::uint8_t> bytes(count);
  std::ranges::generate(bytes, std::mt19937(1));
  return bytes;
}

TEST(Processor, HashesAsTheLibraryDoes) {
  const std::vector<std::uint8_t> bytes = random_bytes(1024);
  for (std::size_t size = 0; size <= 512; size += 8)
    EXPECT_EQ(hash_memory(&bytes[size], size), XXH3_64bits(&bytes[size], size)) << size;
}

TEST(Processor, GathersTopBitsInOrder) {
  const std::vector<std::uint8_t> bytes = random_bytes(1024);
  for (std::size_t first = 0; first + 64 <= bytes.size(); ++first) {
    std::uint64_t plain = 0;
    for (unsigned bit = 0; bit < 64; ++bit) plain |= std::uint64_t{bytes[first + bit]} >> 7 << bit;
    ASSERT_EQ(top_bits(&bytes[first]), plain) << first;
  }
}

}  // namespace
}  // namespace heapreel::test
