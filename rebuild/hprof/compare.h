// Checks a replayed state against the heap dump that the JVM wrote in the same pause.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "rebuild/hprof/reader.h"

namespace heapreel::hprof {

/// What HotSpot's dumper adds or leaves out, so that it cannot be compared.
enum class Allowance : std::uint8_t {
  filler,       ///< In the dump only: an unreachable `int[]`, `Object` or filler, inside the state's fillers.
  dead_object,  ///< Likewise, of any other class: the collector left it in dead space.
  dangling_slot,        ///< Of an unreachable object outside eden: null in the state, stale in the dump.
  unused_class_object,  ///< In the state only: a `Class` object that stands for no loaded class.
  dormant_object,       ///< In the state only: an archived object whose class is not loaded.
  slot_to_omitted,      ///< Null in the dump, and one of the last two in the state.
  injected_field,
  class_object_field,  ///< A class dump has the loader and the static fields, but not the others.
  stack_chunk_frame,   ///< A dump has a stack chunk's fields only.
  unrecorded_slot,     ///< Of a young object, in a trace without the garbage's pointers.
  garbage,  ///< In the state only: an object that no certain root leads to. See `compare_reachable`.
};

/// `fillers`, `injected fields`.
std::string_view name_of(Allowance allowance);

struct Comparison {
  // What was compared.
  std::uint64_t objects = 0;
  std::uint64_t classes = 0;
  std::uint64_t references = 0;  ///< Slots, null and static ones included.
  std::uint64_t roots = 0;

  std::map<Allowance, std::uint64_t> set_aside;
  std::uint64_t differences = 0;
  std::vector<std::string> first_differences;  ///< One line each.

  bool equal() const { return differences == 0; }
};

/// Equal means: the same objects at the same addresses, with the same classes, array lengths, references and
/// static references, and each root of the dump among the state's. Linear.
Comparison compare(const Snapshot& state, const Dump& dump, std::size_t lines = 20);
/// Likewise for a concurrent collector, whose dump has only what the roots lead to.
Comparison compare_reachable(const Snapshot& state, const Dump& dump, std::size_t lines = 20);

}  // namespace heapreel::hprof
