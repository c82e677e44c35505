// The tables that are small however large the heap is.
#pragma once

#include "analysis/sql/heap_schema.h"

namespace heapreel::sql {

VirtualTable classes_table(const Snapshot& heap);
VirtualTable roots_table(const Snapshot& heap);
VirtualTable threads_table(const Snapshot& heap);
VirtualTable frames_table(const HeapAccess& access);

}  // namespace heapreel::sql
