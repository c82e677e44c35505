// Survival and lifetimes by site, class, holder, or any other chain of classifiers.
#pragma once

#include <optional>
#include <string>

#include "analysis/classify/classifier.h"
#include "analysis/query/answer.h"
#include "analysis/query/input.h"

namespace heapreel {

/// One row for each group, most bytes first. Each has its survival curve under `survival`.
struct LifetimesQuery {
  Chain by = chain_of({"site"});
  std::optional<std::string> classes;  ///< A ClassPattern, for the objects that count.
  bool row_for_each_age = false;       ///< The rows are the steps of the groups' curves instead.
};
Answer ask(Input& input, const LifetimesQuery& query);

}  // namespace heapreel
