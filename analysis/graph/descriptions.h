// Descriptions of classes: which are collections, which belong to the platform, which own native memory.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace heapreel {

/// One line of a file of descriptions.
struct Description {
  enum class Kind : std::uint8_t {
    collection,  ///< Its fields and nested classes are internals.
    base,        ///< It and its direct subclasses are collections.
    wrapper,     ///< Its fields are internals, but it counts as an element.
    keyed,       ///< What it has in one field is named after whoever holds the key in another.
    platform,    ///< A developer cannot change its fields.
    native,      ///< It and its subclasses stand for memory outside the heap.
    bounded,     ///< A field whose contents cannot pass a bound, however long they grow.
    ignore,      ///< A field whose growth is never to be called a leak.
    growable,    ///< A field whose array is replaced by a larger one when it is full.
  };

  Kind kind{};
  std::string pattern;             ///< A class or a field, in which `*` stands for any text.
  std::vector<std::string> words;  ///< For `keyed`, the two fields. For `native`, what the memory is.
  std::string reason;              ///< The comment at the end of its line.

  bool matches(const std::string& class_name) const;
};

using Descriptions = std::vector<Description>;

/// Those of structures.txt.
const Descriptions& built_in_descriptions();

/// The built-in ones and those of a user's file. Throws InputError, naming the line.
Descriptions read_descriptions(const std::filesystem::path& path);

}  // namespace heapreel
