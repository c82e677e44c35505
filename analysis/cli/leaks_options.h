// Reads the options that all forms of `leaks` share.
#pragma once

#include "analysis/cli/arguments.h"
#include "analysis/query/leaks_query.h"

namespace heapreel {

/// Reads `--structures`, `--no-values` and `--horizon`.
LeaksQuery leaks_query_from(const Arguments& arguments);
/// Whether `--check` or `--check=strict` fails on this verdict.
bool fails_check(const Arguments& arguments, Verdict verdict);

/// Whether the format has rows alone. Those cannot tell clean from inconclusive, so the verdict is said
/// beside them.
inline bool omits_verdict(Format format) { return format != Format::text && format != Format::json; }

}  // namespace heapreel
