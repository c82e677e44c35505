// `leaks` on heap dumps: those that were given, and those that `--by-dumps` takes of a running JVM.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "analysis/cli/context.h"
#include "runtime/launch/target_jvm.h"

namespace heapreel {

/// Answers for one dump or several, and returns the exit status.
int show_leaks_in_dumps(Context& context, const std::vector<std::filesystem::path>& dumps);

/// What `--by-dumps` would take of this JVM in pauses and disk space, as a sentence.
std::string cost_of_dumps(const TargetJvm& jvm);

/// Dumps the heap of `--pid` three times over `--duration`, or until Ctrl-C. Returns at least one dump.
std::vector<std::filesystem::path> take_dumps(const Arguments& arguments, Console& console);

}  // namespace heapreel
