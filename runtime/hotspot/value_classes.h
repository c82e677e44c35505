// Finds how this JVM lays out strings and boxes.
#pragma once

#include "runtime/capture/value_layout.h"
#include "runtime/hotspot/klass_reader.h"

namespace heapreel::hotspot {

/// May be called while the program runs: the JVM loads these classes first, and never unloads them. Throws
/// Unsupported.
ValueLayout find_value_layout(const Jvm& jvm, const KlassReader& reader);

}  // namespace heapreel::hotspot
