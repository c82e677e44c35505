// Steps through a trace, or opens a heap dump, and gives each state as a Snapshot for your own analysis.
#pragma once

#include "analysis/classify/census.h"
#include "analysis/graph/dominators.h"
#include "analysis/graph/paths.h"
#include "analysis/graph/reachability.h"
#include "analysis/graph/retained.h"
#include "rebuild/heap/fields.h"
#include "rebuild/hprof/reader.h"
#include "rebuild/lifetime/observer.h"
#include "rebuild/replay/details.h"
#include "rebuild/replay/replay.h"
#include "tracing/format/errors.h"
