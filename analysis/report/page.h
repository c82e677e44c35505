// The report as one HTML file, which needs no network and is allowed none.
#pragma once

#include <string>

#include "analysis/output/value.h"

namespace heapreel {

/// `data` is that of a Report. No string in it can become markup.
std::string report_page(const Value& data);

}  // namespace heapreel
