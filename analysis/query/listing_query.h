// Lists of single objects that take more than one state into account.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "analysis/query/answer.h"
#include "analysis/query/input.h"

namespace heapreel {

enum class InventoryRows : std::uint8_t { none, objects, classes };

/// A state's objects, and with `since` those that were collected from then on.
struct InventoryQuery {
  InventoryRows rows = InventoryRows::none;
  std::optional<State> at;
  std::optional<State> since;
};
Answer ask(Input& input, const InventoryQuery& query);

/// A state that a user has marked.
struct Bookmark {
  std::uint64_t number = 0;
  std::optional<State> state;  ///< Empty for a dump.
  std::string comment;
};

/// The objects of a marked state, each with the address that it has at `at`.
struct BookmarkQuery {
  Bookmark bookmark;
  std::optional<State> at;
  bool by_class = false;  ///< Otherwise they are in order of address.
};
Answer ask(Input& input, const BookmarkQuery& query);

/// The objects that are in only one of two marked states, each with the address that it has at `at`.
struct BookmarkDiffQuery {
  Bookmark a;
  Bookmark b;
  std::optional<State> at;
};
Answer ask(Input& input, const BookmarkDiffQuery& query);

}  // namespace heapreel
