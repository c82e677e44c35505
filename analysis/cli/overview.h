// What `heapreel --help` prints.
#pragma once

#include <string>
#include <vector>

#include "analysis/cli/command.h"

namespace heapreel {

/// The commands grouped by job, those that most people need first.
std::string overview(const std::vector<Command>& commands);

}  // namespace heapreel
