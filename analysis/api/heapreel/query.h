// Asks a trace or a heap dump the questions that the command line asks. Start here.
//
//   heapreel::Input input("run.reel");
//   const heapreel::Answer answer = ask(input, heapreel::WhyQuery{"com.example.Session"});
//   write_answer(answer, {.format = heapreel::Format::json}, std::cout);
#pragma once

#include "analysis/cache/disk_cache.h"
#include "analysis/query/answer.h"
#include "analysis/query/audit_query.h"
#include "analysis/query/class_query.h"
#include "analysis/query/compare_query.h"
#include "analysis/query/diff_query.h"
#include "analysis/query/graph_query.h"
#include "analysis/query/heap_query.h"
#include "analysis/query/input.h"
#include "analysis/query/input_values.h"
#include "analysis/query/leaks_query.h"
#include "analysis/query/lifetimes_query.h"
#include "analysis/query/listing_query.h"
#include "analysis/query/object_query.h"
#include "analysis/query/show_query.h"
#include "analysis/query/simulate_query.h"
#include "analysis/query/sql_query.h"
#include "analysis/query/stats_query.h"
#include "analysis/query/suspects_query.h"
#include "analysis/query/threads_query.h"
#include "analysis/query/trace_query.h"
#include "analysis/query/waste_query.h"
#include "tracing/format/errors.h"
