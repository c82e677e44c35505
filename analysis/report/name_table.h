// Each name stands once in a report, and the rest refers to it by number.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <unordered_map>

#include "analysis/graph/structures.h"
#include "analysis/output/value.h"

namespace heapreel {

/// `text`, or its start and an ellipsis. A program may give a thread a name of any length.
inline std::string shortened(const std::string& text, std::size_t most_bytes = 300) {
  if (text.size() <= most_bytes) return text;
  const auto continues_a_letter = [](char byte) { return (byte & 0xc0) == 0x80; };
  while (most_bytes > 0 && continues_a_letter(text[most_bytes])) --most_bytes;
  return text.substr(0, most_bytes) + "…";
}

class NameTable {
 public:
  /// `structures` must outlive it.
  NameTable(const Catalog& catalog, const Structures& structures);

  std::uint64_t operator()(const std::string& name);
  // These two also note whether the name is platform code.
  /// `App`, or `class App` for its class object.
  std::uint64_t type(const std::string& name);
  /// `App.tick`, or `App.tick (App.java:7)`.
  std::uint64_t frame(const std::string& name);

  const List& names() const { return names_; }
  /// The numbers of the names that are platform code.
  List platform() const { return {platform_.begin(), platform_.end()}; }

 private:
  const Structures* structures_;
  std::set<std::string, std::less<>> platform_classes_;
  std::unordered_map<std::string, std::uint64_t> numbers_;
  List names_;
  std::set<std::uint64_t> platform_;
};

}  // namespace heapreel
