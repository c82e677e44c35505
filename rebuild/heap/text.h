// Makes a string's text from its first characters.
#pragma once

#include <string>

#include "rebuild/heap/value_source.h"

namespace heapreel {

/// `length` is of the whole string. Where the cut splits a surrogate pair, its first half is left out too.
Text text_from(std::u16string start, std::uint64_t length);

}  // namespace heapreel
