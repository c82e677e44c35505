// The lines of collections.txt and texts.txt, and which line serves each class.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "rebuild/heap/snapshot.h"

namespace heapreel {

using FieldNames = std::vector<std::string>;

/// collections.txt explains the members.
struct CollectionRule {
  enum class Form : std::uint8_t { array, pairs, columns, fields, nodes, via, keys };

  std::string class_name;
  Form form{};
  FieldNames fields;
  std::string size;
  std::string first;
  std::string null;
  FieldNames table;
  FieldNames key;
  FieldNames value;
  FieldNames before;
  FieldNames links;
  bool needs_key = false;
  bool needs_value = false;
};

/// texts.txt explains the members.
struct TextRule {
  struct Part {
    std::string before;
    std::string field;
    std::string after;
    std::size_t first_digit = 0;
    std::size_t digits = 0;  ///< 0 unless the field is shown in hexadecimal.
  };

  std::string class_name;
  std::vector<Part> parts;
};

// By ClassId; null where no line serves the class. The rules live as long as the program.
std::vector<const CollectionRule*> collection_rules_for(const Catalog& catalog);
std::vector<const TextRule*> text_rules_for(const Catalog& catalog);

inline constexpr std::uint32_t no_slot = no_object;

/// The slot of a reference field. If a subclass declares the name again, still the superclass's.
std::uint32_t slot_named(const ClassInfo& type, std::string_view field);
/// What the object holds in that slot; `no_object` also if it is null itself, or has no such field.
ObjectIndex target_named(const Snapshot& heap, ObjectIndex object, std::string_view field);
/// What the static field `declaring.Class.field` holds, in the first class of that name. Linear in the
/// classes.
ObjectIndex static_target(const Snapshot& heap, const std::string& field);

}  // namespace heapreel
