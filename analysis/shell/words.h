// Splits a line of the shell into words.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace heapreel::shell {

/// Blanks separate words, and `'` or `"` keep them together. A quote that is never closed is an ordinary
/// character, as are `$`, `*` and `\`. A `#` begins a comment at the start of the line, or between blanks.
std::vector<std::string> split_words(std::string_view line);

}  // namespace heapreel::shell
