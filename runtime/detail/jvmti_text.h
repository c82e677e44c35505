// Names, modifiers and line numbers as JVMTI hands them out.
#pragma once

#include <jvmti.h>

#include <cstdint>
#include <span>
#include <string>

#include "tracing/format/jvm_names.h"

namespace heapreel {

/// The bit of a static member in what `GetFieldModifiers` gives.
inline constexpr jint static_modifier = 0x8;

/// Frees what the JVM allocated for it. Empty if the JVM had no answer.
inline std::string take_text(jvmtiEnv& jvmti, char* text) {
  std::string result = text == nullptr ? "" : from_modified_utf8(text);
  jvmti.Deallocate(reinterpret_cast<unsigned char*>(text));
  return result;
}

/// As a catalog spells it.
inline std::string class_name(jvmtiEnv& jvmti, jclass type) {
  char* signature = nullptr;
  jvmti.GetClassSignature(type, &signature, nullptr);
  return source_name(take_text(jvmti, signature));
}

/// The source line of a place in a method; 0 if unknown.
inline std::uint32_t line_at(std::span<const jvmtiLineNumberEntry> table, jlocation location) {
  jvmtiLineNumberEntry nearest{-1, 0};
  for (const jvmtiLineNumberEntry& entry : table) {
    if (entry.start_location <= location && entry.start_location > nearest.start_location) nearest = entry;
  }
  return nearest.line_number;
}

}  // namespace heapreel
