// Every command but the shell.
#pragma once

#include <vector>

#include "analysis/cli/command.h"

namespace heapreel {

Command record_command();
Command attach_command();

Command info_command();
Command gcs_command();
Command verify_command();

Command heap_command();
Command objects_command();

Command diff_command();
Command history_command();
Command compare_command();

Command top_command();
Command why_command();
Command whatif_command();
Command leaks_command();

Command audit_command();
Command stats_command();
Command simulate_command();
Command export_command();
Command report_command();

/// In the order that help lists them.
std::vector<Command> all_commands();

}  // namespace heapreel
