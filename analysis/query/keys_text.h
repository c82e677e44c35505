// The keys of a finding or a suspect, as JSON has them and in words.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/leaks/keys.h"
#include "analysis/output/value.h"

namespace heapreel {

/// Null for none.
Value keys_value(const std::optional<Keys>& keys);

/// `keys like acme/order-*`, and then the samples.
std::vector<std::string> keys_lines(const std::optional<Keys>& keys);

/// `the trace holds program data: ...`, for one with that many characters of each string.
std::string program_data_text(std::uint32_t value_length);

}  // namespace heapreel
