// The command that compares two runs, and gates a build on the result.
#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "analysis/cli/commands.h"
#include "analysis/cli/context.h"
#include "analysis/cli/parameters.h"
#include "analysis/query/compare_query.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

/// What `--check` allows where no limit is given.
constexpr double default_limit_percent = 10;

/// Reads `10%`, `+2.5 %` or `10`.
std::optional<double> percent_from(const Arguments& arguments, const std::string& key) {
  if (!arguments.has(key)) return std::nullopt;
  const std::string typed = arguments.text(key);
  std::string_view text = trimmed(typed);
  if (text.ends_with('%')) text = trimmed(text.substr(0, text.size() - 1));
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(number) || number < 0)
    throw UsageError(fmt::format("{}: '{}' is not a percentage, such as 10% or 2.5%", key, typed));
  return number;
}

int run_compare(Context& context) {
  const Arguments& arguments = context.arguments();
  std::optional<double> max_allocated = percent_from(arguments, "--max-allocated");
  std::optional<double> max_retained = percent_from(arguments, "--max-retained");
  if (arguments.has("--check") && !max_allocated && !max_retained)
    max_allocated = max_retained = default_limit_percent;
  const Chain chain = chain_from(arguments);
  Input newer(arguments.text("NEW"), input_options_from(arguments, context.console()));
  return context.answer(CompareQuery{newer, chain, max_allocated, max_retained});
}

}  // namespace

Command compare_command() {
  return {.name = "compare",
          .summary = "What two runs of the same job allocate and keep, with the largest changes first",
          .parameters = {positional("NEW", "The trace of the newer run; the first trace is the older one"),
                         by_parameter(),
                         structures_parameter(),
                         {"--max-allocated", "PERCENT", "By how much the allocated bytes may grow"},
                         {"--max-retained", "PERCENT", "By how much the bytes kept at the end may grow"},
                         flag("--check", "Exit with 1 if a limit is passed; without limits, both are 10%")},
          .examples = {"heapreel compare old.reel new.reel --by caller",
                       "heapreel compare old.reel new.reel --check --max-allocated 10% --max-retained 10%"},
          .run = run_compare};
}

}  // namespace heapreel
