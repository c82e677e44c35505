// The numbers of the HPROF binary format. All values in a file are big-endian.
#pragma once

#include <boost/endian/conversion.hpp>
#include <cstdint>
#include <string_view>

#include "tracing/format/ids.h"
#include "tracing/format/jvm_names.h"

namespace heapreel::hprof {

/// Names an object or a string. HotSpot uses an object's address.
using Id = std::uint64_t;

inline constexpr std::string_view magic = "JAVA PROFILE ";

enum class Record : std::uint8_t {
  string = 0x01,
  load_class = 0x02,
  stack_frame = 0x04,
  stack_trace = 0x05,
  start_thread = 0x0a,
  heap_dump = 0x0c,
  heap_dump_segment = 0x1c,
  heap_dump_end = 0x2c,
};

/// What a heap dump record is a sequence of.
enum class Item : std::uint8_t {
  root_jni_global = 0x01,
  root_jni_local = 0x02,
  root_java_frame = 0x03,
  root_native_stack = 0x04,
  root_sticky_class = 0x05,
  root_thread_block = 0x06,
  root_monitor = 0x07,
  root_thread = 0x08,
  class_dump = 0x20,
  instance = 0x21,
  reference_array = 0x22,
  primitive_array = 0x23,
  root_unknown = 0xff,

  // Android's additions, in version 1.0.3.
  root_interned_string = 0x89,
  root_finalizing = 0x8a,
  root_debugger = 0x8b,
  root_reference_cleanup = 0x8c,
  root_vm_internal = 0x8d,
  root_jni_monitor = 0x8e,
  unreachable = 0x90,
  primitive_array_without_values = 0xc3,
  heap_name = 0xfe,  ///< The objects that follow are the app's, the zygote's or the boot image's.
};

enum class Type : std::uint8_t {
  reference = 2,
  boolean = 4,
  character = 5,
  float32 = 6,
  float64 = 7,
  int8 = 8,
  int16 = 9,
  int32 = 10,
  int64 = 11,
};

constexpr bool is_primitive(Type type) { return type >= Type::boolean && type <= Type::int64; }
constexpr const Primitive& primitive(Type type) { return primitives[raw(type) - raw(Type::boolean)]; }
constexpr Type type_of(const Primitive& entry) {
  return static_cast<Type>(raw(Type::boolean) + (&entry - primitives.data()));
}
constexpr std::uint32_t bytes_of(Type type, std::uint32_t reference_bytes) {
  return type == Type::reference ? reference_bytes : primitive(type).bytes;
}

inline std::uint64_t load_big_endian(const std::uint8_t* bytes, std::uint32_t count) {
  std::uint64_t value = 0;
  if (count == sizeof value) return boost::endian::load_big_u64(bytes);
  for (std::uint32_t i = 0; i < count; ++i) value = value << 8 | bytes[i];
  return value;
}

// A class dump names three objects beside its fields. The reader makes them fields of `java.lang.Class`.
inline constexpr std::string_view loader_field = "<loader>";
inline constexpr std::string_view signers_field = "<signers>";
inline constexpr std::string_view domain_field = "<protection_domain>";
/// A trace has no primitive fields. The writer puts fields of this name in their place.
inline constexpr std::string_view padding_field = "<padding>";

}  // namespace heapreel::hprof
