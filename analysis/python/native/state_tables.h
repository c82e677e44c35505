// The tables that describe one state, or the names in a trace. docs/python.md lists their columns.
#pragma once

#include <memory>

#include "analysis/python/native/arrow_column.h"
#include "analysis/query/loaded_state.h"

namespace heapreel::python {

/// The snapshot's own memory: `id`, `address`, `class_id`, `length`, `first_slot` and `slots`. All that is
/// computed is a bit for each slot, which says whether it is null.
Batch borrowed_columns(const std::shared_ptr<const Snapshot>& heap);

// These two have a row for each object, in the snapshot's order.
void write_heap(LoadedState& state, const BatchSink& sink);
void write_retained(LoadedState& state, const BatchSink& sink);

void write_references(LoadedState& state, const BatchSink& sink);
void write_roots(LoadedState& state, const BatchSink& sink);

void write_classes(const Catalog& catalog, const BatchSink& sink);
void write_frames(const Catalog& catalog, const BatchSink& sink);

}  // namespace heapreel::python
