// Writes a trace or a state for other tools: HPROF, SQLite, pprof, folded stacks, or one event a line.
#pragma once

#include "analysis/export/events.h"
#include "analysis/export/pprof.h"
#include "analysis/export/sqlite.h"
#include "analysis/export/stacks.h"
#include "rebuild/hprof/writer.h"
