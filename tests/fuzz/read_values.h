// Puts every value reader to work on a dump, for the fuzzer and for the unit test that damages dumps.
#pragma once

#include <filesystem>

#include "analysis/values/members.h"
#include "analysis/values/threads.h"
#include "analysis/values/waste.h"
#include "rebuild/hprof/dump_values.h"
#include "rebuild/hprof/reader.h"
#include "tracing/format/errors.h"

namespace heapreel::test {

/// Throws InputError.
inline Values open_values(const std::filesystem::path& path) {
  const auto heap = std::make_shared<const Snapshot>(hprof::read_dump(path).snapshot);
  try {
    return Values(heap, std::make_shared<const hprof::DumpValues>(path, heap));
  } catch (const InputError& error) {
    throw std::logic_error(std::string("the dump opens, but its values do not: ") + error.what());
  }
}

inline void read_all(const Values& values) {
  const std::vector<PathStep> steps = parse_path(R"([1]["key"].value)");
  for (ObjectIndex object = 0; object < values.heap().size(); ++object) {
    values.summary(object);
    values.collections().sample(object, 3);
    for (const PathStep& step : steps) take_step(values, object, step);
  }
  const HeapGraph graph(values.heap());
  for (const ThreadSummary& thread : summarize_threads(graph, values)) {
    for (const StackFrame& frame : thread.frames()) to_string(*frame.location);
  }
  const Structures structures(values.heap().catalog());
  const OwnerTree tree(graph, structures);
  find_waste(values, Holders(tree));
}

}  // namespace heapreel::test
