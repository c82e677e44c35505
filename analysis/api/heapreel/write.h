// Writes a trace from another runtime.
#pragma once

#include "tracing/format/event_columns.h"
#include "tracing/format/messages.h"
#include "tracing/format/shape_codec.h"
#include "tracing/format/slot_codec.h"
#include "tracing/write/trace_writer.h"
