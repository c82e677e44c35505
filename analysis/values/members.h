// An object's fields, references and primitives alike, and paths that lead through fields and entries.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/values/values.h"

namespace heapreel {

/// What a field, an element or an entry holds: an object, a primitive value, or else null.
struct Content {
  ObjectIndex object = no_object;
  std::optional<Scalar> primitive;
  std::string_view primitive_type;  ///< `int`.
};

/// Of a `float` or a `double`: the number that Java prints, so the float 0.1 is not 0.10000000149.
double real_of(const Scalar& value);

/// The names are valid as long as the Values are.
struct FieldValue {
  std::string_view name;
  ClassId declared_by = ClassId::none;
  bool is_static = false;
  Content content;
};

/// An instance's fields, its superclass's first. For a class object, the class's static fields and its
/// loader.
std::vector<FieldValue> fields_of(const Values& values, ObjectIndex object);

/// Of a primitive array. Empty if the index is too large, or the input has no values.
std::optional<Content> element_of(const Values& values, ObjectIndex array, std::uint64_t index);

struct PathStep {
  enum class Kind : std::uint8_t {
    field,      ///< `.name`
    subscript,  ///< `[3]` is a position; in a map it is a key's text, as is `[acme]`, or with `#` a key's id.
    quoted,     ///< `["acme"]` is always a key's text.
  };

  Kind kind = Kind::field;
  std::string word;
  std::size_t start = 0;  ///< Where it begins in the path.
};

/// Reads `.sessions["acme"].items[3]`, whose first dot may be left out. Throws UsageError.
std::vector<PathStep> parse_path(std::string_view path);

/// Empty if the object has no such field, position or key. A subscript is linear in the collection.
std::optional<Content> take_step(const Values& values, ObjectIndex object, const PathStep& step);

}  // namespace heapreel
