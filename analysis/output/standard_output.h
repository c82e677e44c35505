// The names under which `-o` means the standard output. Those get no OutputFile.
#pragma once

#include <string_view>

namespace heapreel {

inline bool is_standard_output(std::string_view name) { return name == "-" || name == "/dev/stdout"; }

}  // namespace heapreel
