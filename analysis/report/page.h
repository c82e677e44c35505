// The page as one HTML file.
#pragma once

#include <string>

#include "analysis/output/value.h"

namespace heapreel {

/// `data` is that of a Report. No string in it can become markup. The page needs no network, and is
/// allowed none.
std::string report_page(const Value& data);

/// The same page without data. It may ask the server that it came from, and no other.
std::string served_page();

}  // namespace heapreel
