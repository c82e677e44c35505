// The tables that cover a whole trace. Each costs one replay. docs/python.md lists their columns.
#pragma once

#include "analysis/python/native/arrow_column.h"
#include "analysis/query/input.h"

namespace heapreel::python {

/// One row for each object of the run, written when its life ends. Beyond the replay, it holds 16 bytes for
/// each object that was allocated since the previous collection. Returns the unidentified ones.
Amount write_objects(Input& input, const BatchSink& sink);

void write_samples(Input& input, const BatchSink& sink);

}  // namespace heapreel::python
