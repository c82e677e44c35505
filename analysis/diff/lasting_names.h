// Labels that stay the same from one run, or one commit, to the next.
#pragma once

#include <string>
#include <string_view>

#include "analysis/classify/classifier.h"

namespace heapreel {

/// A class, a field or a frame without its line number, and with `*` for whatever the compiler or a library
/// numbered: `App.lambda$run$3 (App.java:26)` gives `App.lambda$run$* (App.java)`.
std::string lasting_name(std::string_view name);

/// The same groups with lasting labels. Groups whose labels become equal are merged.
Chain with_lasting_labels(Chain chain);

}  // namespace heapreel
