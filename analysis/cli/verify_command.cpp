#include "analysis/cli/commands.h"
#include "analysis/cli/context.h"
#include "analysis/cli/parameters.h"
#include "analysis/query/trace_query.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

Answer verification(Context& context) {
  if (context.arguments().has("--against")) {
    Input dump(context.arguments().text("--against"));
    return ask(context.input(), VerifyAgainstQuery{dump, context.state()});
  }
  if (context.arguments().has("--at"))
    throw UsageError("--at chooses the state for --against, which is missing");
  return ask(context.input(), VerifyQuery{});
}

int run_verify(Context& context) {
  const Answer answer = verification(context);
  context.show(answer);
  return answer.found_problem ? exit_check_failed : exit_done;
}

}  // namespace

Command verify_command() {
  return {
      .name = "verify",
      .summary = "Check a trace against itself, or against a heap dump",
      .parameters = {{"--against", "DUMP", "A heap dump that the JVM wrote in the same pause as the state"},
                     at_parameter()},
      .details =
          "The exit status is 1 if the check fails. -XX:+HeapDumpBeforeFullGC and -XX:+HeapDumpAfterFullGC "
          "write such dumps.",
      .run = run_verify};
}

}  // namespace heapreel
