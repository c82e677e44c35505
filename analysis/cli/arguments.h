// What was typed for a command's parameters. A value that cannot be read throws UsageError, naming its
// option.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tracing/format/ids.h"
#include "tracing/format/typed_text.h"

namespace heapreel {

/// Parameters go by their key: `--at`, `ID`.
struct Arguments {
  std::map<std::string, std::vector<std::string>> given;
  std::vector<std::string> program;  ///< See `Command::rest`.

  bool has(const std::string& key) const { return given.contains(key); }
  /// As typed; the last one if it was repeated.
  std::string text(const std::string& key, const std::string& fallback = {}) const;
  /// Without blank entries and the spaces around each.
  std::vector<std::string> list(const std::string& key, std::vector<std::string> fallback = {}) const;
  std::optional<std::uint64_t> number(const std::string& key) const;
  std::optional<std::uint64_t> size(const std::string& key) const;
  std::optional<std::chrono::nanoseconds> time(const std::string& key) const;
  /// One of `choices`, typed in any letter case. The first is the default.
  std::string choice(const std::string& key, const std::vector<std::string>& choices) const;
};

/// Reads `1234`, `1,234` or `1_234`. Empty for anything else.
std::optional<std::uint64_t> parse_number(std::string_view text);

/// Reads an id as outputs show it: `1234` or `#1234`. Empty for anything else.
std::optional<ObjectId> parse_id(std::string_view text);

/// Reads `0x7f001238`. Empty for anything else.
std::optional<Address> parse_address(std::string_view text);

/// The entry of `choices` that `text` spells in any letter case. Throws UsageError, which begins with `what`.
std::string parse_choice(const std::string& what, std::string_view text,
                         const std::vector<std::string>& choices);

/// `: did you mean 'heap'?` if one of `names` is within one or two typing mistakes of `typed`; otherwise
/// empty.
std::string suggestion(std::string_view typed, const std::vector<std::string>& names);

}  // namespace heapreel
