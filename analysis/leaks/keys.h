// Says what a holder's entries are, in the program's own words: a few keys, and what they have in common.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rebuild/heap/value_source.h"

namespace heapreel {

/// Objects whose text may tell the entries apart. It holds no program data.
struct KeySource {
  std::string name;              ///< `keys`, `elements`, or a field of those: `com.example.Order.id`.
  bool is_entry = false;         ///< They are the keys or the elements themselves.
  std::vector<Address> objects;  ///< The oldest entry's first.
};

struct Keys {
  std::string source;                ///< See KeySource.
  std::vector<std::string> samples;  ///< Different ones, from the first to the last.
  std::string pattern;               ///< `acme/order-*`; empty if they have no word in common.
  std::uint32_t read = 0;            ///< How many were read.
  std::uint32_t matching = 0;        ///< How many of those fit the pattern.
};

/// How many characters of a key are read. A longer one ends in `...`.
inline constexpr std::size_t key_length = 200;

/// An object's text; empty if it has none, or it is unknown.
using TextAt = std::function<std::optional<Text>(Address)>;

/// From the source that tells the entries apart best. Empty if no source has any text.
std::optional<Keys> choose_keys(std::span<const KeySource> sources, const TextAt& text_at);

struct TextPattern {
  std::string text;
  std::uint32_t matching = 0;
};

/// The words and signs that at least four fifths of the texts share, with `*` for whatever differs. Quadratic
/// in a text's length.
TextPattern common_pattern(std::span<const std::string> texts);

}  // namespace heapreel
