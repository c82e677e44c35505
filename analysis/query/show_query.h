// One object with its values.
#pragma once

#include <optional>
#include <string>

#include "analysis/query/answer.h"
#include "analysis/query/naming.h"

namespace heapreel {

/// An object's fields, its text, or its entries. The rows are the `entries` of a collection or an array,
/// whose `fields` are then in the summary, and the `fields` of any other object.
struct ShowQuery {
  /// Where `path` starts. Without it, `path` begins with a class, and goes on through its static fields.
  std::optional<ObjectRef> object;
  std::string path;  ///< `.sessions["acme"].items[3]`.
  std::optional<State> at;
  /// The most characters of each string; 0 is all. By default 10,000 of the object itself, and 100 of others.
  std::optional<std::size_t> text_length;
  bool internals = false;  ///< Text has the fields that the platform's collections and strings declare too.
  std::size_t most_entries =
      0;  ///< The rows end there, which spares the walk of a large collection. 0 is all.
};
Answer ask(Input& input, const ShowQuery& query);

}  // namespace heapreel
