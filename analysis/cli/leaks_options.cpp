#include "analysis/cli/leaks_options.h"

#include "analysis/cli/parameters.h"

namespace heapreel {

LeaksQuery leaks_query_from(const Arguments& arguments) {
  LeaksQuery query{.descriptions = descriptions_from(arguments), .values = !arguments.has("--no-values")};
  if (const auto horizon = arguments.time("--horizon"))
    query.options.horizon_seconds = std::chrono::duration<double>(*horizon).count();
  return query;
}

bool fails_check(const Arguments& arguments, Verdict verdict) {
  if (!arguments.has("--check")) return false;
  // The parser gives `true` for a flag without a value.
  if (arguments.text("--check") == "true") return verdict == Verdict::leak;
  arguments.choice("--check", {"strict"});
  return verdict != Verdict::clean;
}

}  // namespace heapreel
