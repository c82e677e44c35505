// A heap dump of a few kilobytes that has values and stacks, which `write_dump` cannot give. It is spelled
// from the format's description, for the tests of the value readers and as a seed for their fuzzer.
#pragma once

#include <cstdint>
#include <string>

namespace heapreel::test {

enum class StringLayout : std::uint8_t {
  shared_chars,   ///< Until JDK 7u6: a part of a `char[]`.
  little_endian,  ///< From JDK 9 on: Latin-1 or UTF-16 in a `byte[]`.
  big_endian,     ///< The same on a processor such as SPARC.
};

/// The class `App` has these static fields:
///
///   latin    "café"                 again   "café", with an array of its own unless `shared_chars`
///   wide     "Ω1"                   number  the Integer -5
///   list     [latin, number]        liar    an ArrayList whose size is far beyond its array
///   map      {latin: number, wide: list}, whose last node links back to its first
///   circle   an unmodifiable map that wraps itself
///
/// The thread named `wide` is at App.run(App.java:17), which has `list` as a local.
std::string small_dump(StringLayout layout, int id_bytes = 8);

}  // namespace heapreel::test
