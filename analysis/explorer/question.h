// What the page asks, and the form of its answers. analysis/report/page/answers/questions.ts lists them all.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/query/answer.h"

namespace heapreel {

/// A parameter that is missing or cannot be read throws UsageError.
struct Question {
  std::string name;
  std::map<std::string, std::string> parameters;

  bool has(const std::string& key) const { return parameters.contains(key); }
  const std::string& text(const std::string& key) const;
  /// A list's entries are joined by commas. Empty if it was not given.
  std::vector<std::string> list(const std::string& key) const;
  std::uint64_t number(const std::string& key) const;

  ObjectId id() const { return ObjectId{number("id")}; }
  /// How many rows to skip, and how many to give.
  std::size_t offset() const { return has("offset") ? number("offset") : 0; }
  std::size_t limit() const;
  /// The parameters `where.CLASSIFIER`: the label that an object must have, by the classifier's name.
  std::map<std::string, std::string> conditions() const;
};

/// Tells the asker what is being done, and how far it is; `total` is 0 where that is unknown. Throws
/// Cancelled if the asker has gone.
using ProgressListener = std::function<void(const std::string& work, std::size_t done, std::size_t total)>;

struct Cancelled {};

/// The answer as a command's JSON has it, but with only the rows from the question's `offset` on, up to its
/// `limit`. `row_count` says how many there are in all.
Record page_of(const Answer& answer, const Question& question);

}  // namespace heapreel
