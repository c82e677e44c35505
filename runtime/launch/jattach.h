// Sends a JVM one attach request, through the jattach program.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "runtime/launch/child.h"
#include "runtime/launch/target_jvm.h"

namespace heapreel {

/// The JVM's socket must be open. The tarball has its own jattach, beside `agent`.
Captured run_jattach(const TargetJvm& jvm, const std::filesystem::path& agent,
                     std::vector<std::string> request, const std::function<void()>& while_waiting);

/// The JVM's own words among what jattach printed, on one line.
std::string reason_in(const std::string& output);

}  // namespace heapreel
