// A snapshot's objects as a Java programmer knows them: strings as text, boxes as numbers, enums by name and
// collections by their entries. What it returns is the program's own text, so an output must escape it.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "analysis/values/collections.h"

namespace heapreel {

/// How many characters of a string are shown where it is one value among many.
inline constexpr std::size_t brief_text_length = 100;

struct TextRule;

/// Immutable, so any number of threads may read it.
class Values {
 public:
  /// Without a source there are no values, but collections still have entries.
  explicit Values(std::shared_ptr<const Snapshot> heap, std::shared_ptr<const ValueSource> source = {});

  const Snapshot& heap() const { return *heap_; }
  const ValueSource& source() const { return *source_; }
  const Collections& collections() const { return collections_; }

  /// What the object stands for, without quotes: a string's characters, `42`, an enum constant's name, a
  /// class's name, a file's path. Empty for any other object, and where the source lacks the value.
  std::optional<Text> text(ObjectIndex object, std::size_t most = brief_text_length) const;
  /// One line: `"acme"`, `42`, `NEW`, `3 entries`, `[1, 2, 3]`, `null`. Empty if there is nothing to say.
  std::string brief(ObjectIndex object, std::size_t most = brief_text_length) const;
  /// The same, but any other object is given by its first fields: `{tenant="acme", order=17}`.
  std::string summary(ObjectIndex object, std::size_t most = brief_text_length) const;

 private:
  std::optional<Text> text_by_rule(ObjectIndex object, const TextRule& rule, std::size_t most) const;
  std::string elements_text(ObjectIndex array, std::size_t most) const;

  std::shared_ptr<const Snapshot> heap_;
  std::shared_ptr<const ValueSource> source_;
  Collections collections_;
  std::vector<const TextRule*> text_rules_;  ///< By ClassId.
};

/// `42`, `true`, `1.5`, `x`.
std::string to_string(const Scalar& value);
/// Empty unless it is a `byte`, a `short`, an `int` or a `long`.
std::optional<std::int64_t> integer_of(const std::optional<Scalar>& value);

}  // namespace heapreel
