// How answers give an object's value.
#pragma once

#include <memory>
#include <string>

#include "analysis/query/caveats.h"
#include "analysis/query/input.h"
#include "analysis/values/values.h"

namespace heapreel {

/// For an answer that is of use without values: where a dump's cannot be read, there are none, and a caveat
/// says why.
std::shared_ptr<const Values> values_if_readable(Input& input, const std::shared_ptr<const Snapshot>& heap,
                                                 Caveats& caveats);

/// For an answer that needs primitive fields: says so if the input has none. `consequence` ends the sentence.
std::optional<Caveat> no_primitives_caveat(const Input& input, const Values& values,
                                           const std::string& consequence);

/// A number or a truth value as such. A character, NaN and the infinities as text.
Value value_of(const Scalar& scalar);
/// The same for a box; the text of what stands for text; and otherwise null.
Value value_of(const Values& values, ObjectIndex object, std::size_t most = brief_text_length);

/// `java.lang.String #17 "acme"`.
std::string object_with_value(const Values& values, ObjectIndex object);

}  // namespace heapreel
