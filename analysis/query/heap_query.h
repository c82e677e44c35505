// What is in one state of the heap. In every query, `at` is by default the last state, and empty for a dump.
#pragma once

#include <optional>
#include <string>

#include "analysis/classify/census.h"
#include "analysis/query/answer.h"
#include "analysis/query/input.h"

namespace heapreel {

/// The objects in groups, most bytes first.
struct HeapQuery {
  std::optional<State> at;
  Chain by = chain_of({"class"});
  Scope scope = Scope::everything;
  bool retained = false;  ///< Adds what each group alone keeps alive, and sorts by that.
};
Answer ask(Input& input, const HeapQuery& query);

/// Each object with its references, in order of address.
struct ObjectsQuery {
  std::optional<State> at;
  std::string classes = "*";  ///< A ClassPattern.
  Scope scope = Scope::everything;
};
Answer ask(Input& input, const ObjectsQuery& query);

/// Use and capacity by space.
struct SpacesQuery {
  std::optional<State> at;
};
Answer ask(Input& input, const SpacesQuery& query);

/// For an answer that is grouped by `chain`: adds the key `estimated`, and the caveat on samples.
void note_estimates(const Input& input, const Chain& chain, Answer& answer);

}  // namespace heapreel
