// The traces on which the incremental analyses are compared with a plain search of every state.
#pragma once

#include <functional>

#include "rebuild/replay/recording.h"
#include "tests/support/fake_run.h"

namespace heapreel::test {

using TraceCheck = std::function<void(const Recording&)>;

/// With this limit a ReachTracker follows every change that it can, however small the heap.
inline constexpr double no_change_limit = 1000;

void for_fake_traces(std::uint32_t seeds, const FakeRunOptions& options, const TraceCheck& check);
/// Of every style, with and without gaps, segments, observations and the slots of garbage.
void for_all_fake_traces(const TraceCheck& check);
/// The project's own traces of real JVMs, but for the light ones, which lack most objects' lives.
void for_stored_traces(const TraceCheck& check);
/// Those in the folder HEAPREEL_TEST_TRACES. Skips the test if that is not set.
void for_server_traces(const TraceCheck& check);

}  // namespace heapreel::test
