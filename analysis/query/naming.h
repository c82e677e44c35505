// How questions and answers name states, objects and classes. Users see a collection's number, which stays
// the same when earlier segments are dropped, and never its GcIndex.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "analysis/output/value.h"
#include "analysis/query/input.h"

namespace heapreel {

/// `after:7`.
std::string state_name(const Recording& recording, State state);
/// The same, or `the dump`.
std::string state_name(const Input& input, const Snapshot& heap);
/// The same, or null.
Value state_value(const Input& input, const Snapshot& heap);

/// Reads `before:N`, `after:N`, `first` or `last`; a negative N counts from the end. Throws UsageError.
State state_named(const Recording& recording, std::string_view text);

/// One object of a state.
using ObjectRef = std::variant<ObjectId, Address>;

/// `no_object` if the state lacks it.
ObjectIndex find_object(const Snapshot& heap, ObjectRef object);
/// Throws UsageError if the state lacks it.
ObjectIndex require_object(const Input& input, const Snapshot& heap, ObjectRef object);
/// Throws UsageError if the id was given out in a segment that has been dropped.
void refuse_if_forgotten(const Recording& recording, ObjectId id);

/// One entry for each ClassId, 1 where the pattern matches. Throws UsageError if it matches none.
std::vector<std::uint8_t> classes_matching(const std::string& pattern, const Catalog& catalog);

/// The object's class, with what tells it apart: `byte[24]`, `java.lang.Class<App>`.
std::string type_text(const Snapshot& heap, ObjectIndex object);
/// `byte[24] #17 at 0x7f001238`.
std::string object_text(const Snapshot& heap, ObjectIndex object);

}  // namespace heapreel
