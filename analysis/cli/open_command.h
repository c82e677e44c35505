// `open`: the report's page, with a server behind it. The shell does not have it.
#pragma once

#include "analysis/cli/command.h"

namespace heapreel {

Command open_command();

}  // namespace heapreel
