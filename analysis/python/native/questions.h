// The questions that Python can ask. To add one, give it an entry in questions.cpp and a method in
// questions.py.
#pragma once

#include <optional>
#include <string>

#include "analysis/cli/arguments.h"
#include "analysis/query/answer.h"
#include "analysis/query/input.h"

namespace heapreel::python {

/// `question` and the keys of `options` are spelled as on the command line: `heap`, `--by`.
Answer answer_to(const std::string& question, Input& input, const Arguments& options);

/// The state that an option names, or by default the last one. Empty for a dump.
std::optional<State> state_from(const Input& input, const Arguments& options,
                                const std::string& key = "--at");

}  // namespace heapreel::python
