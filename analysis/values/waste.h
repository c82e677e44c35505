// Memory that the program could do without and still know all that it knows. docs/values.md has the rules.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/graph/holders.h"
#include "analysis/values/values.h"

namespace heapreel {

enum class WasteKind : std::uint8_t {
  duplicate_strings,
  duplicate_arrays,
  empty_collections,
  sparse_collections,
  boxed_numbers,
  duplicate_classes,
};

/// The enumerators' names, in their order.
const std::vector<std::string>& waste_kind_names();

/// The waste of one kind, among the objects of one class that have one holder.
struct Waste {
  WasteKind kind{};
  HolderId holder = HolderId::none;  ///< The nearest field of the program's own, or else the nearest holder.
  HolderId inside = HolderId::none;  ///< The platform's field that lies between that and the objects, if any.
  ClassId type = ClassId::none;
  Amount wasted;                    ///< The objects that waste something, and the bytes that they waste.
  ObjectIndex example = no_object;  ///< The one that wastes most; for duplicates, with its equals.
  Amount wasted_by_example;
};

/// Of what is strongly held, most bytes first. No byte is counted twice. Duplicate strings and arrays are
/// found only where the input has their contents. Takes 4 bytes an object, and 16 for each string or array.
std::vector<Waste> find_waste(const Values& values, const Holders& holders);

}  // namespace heapreel
