// The command that audits the collector.
#include "analysis/cli/commands.h"
#include "analysis/cli/context.h"
#include "analysis/cli/parameters.h"
#include "analysis/query/audit_query.h"

namespace heapreel {
namespace {

int run_audit(Context& context) {
  const Arguments& arguments = context.arguments();
  AuditQuery query;
  context.input().last_state();  // Refuses a trace without collections.
  if (arguments.has("--gc"))
    query.collection = collection_named(context.input().recording(), arguments.text("--gc"));
  query.rows = choice_from<AuditList>(arguments, "--show", audit_list_names());
  query.includes_startup = arguments.has("--include-startup");
  return context.answer(query);
}

}  // namespace

Command audit_command() {
  return {
      .name = "audit",
      .summary = "What the collector kept, promoted and freed, why, and what it cost",
      .parameters = {{"--gc", "N", "Go into one collection; a negative N counts from the end"},
                     {"--show", "findings|collections|classes|ages|groups",
                      "What the rows are; 'groups' is by class and age"},
                     flag("--include-startup", "Draw findings and advice from the program's start-up too"),
                     flag("--check",
                          "Exit with 1 if a collection was unsafe, or on a finding of wasted work")},
      .examples = {"heapreel audit run.reel", "heapreel audit run.reel --gc 12",
                   "heapreel audit run.reel --show collections --format csv"},
      .run = run_audit};
}

}  // namespace heapreel
