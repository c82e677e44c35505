#include "analysis/cli/commands.h"

#include "analysis/cli/value_commands.h"

namespace heapreel {

std::vector<Command> all_commands() {
  // clang-format off
  return {
      record_command(),
      attach_command(),
      info_command(),
      gcs_command(),
      verify_command(),
      heap_command(),
      objects_command(),
      show_command(),
      threads_command(),
      waste_command(),
      sql_command(),
      diff_command(),
      history_command(),
      top_command(),
      why_command(),
      whatif_command(),
      leaks_command(),
      compare_command(),
      audit_command(),
      stats_command(),
      simulate_command(),
      export_command(),
      report_command(),
  };
  // clang-format on
}

}  // namespace heapreel
