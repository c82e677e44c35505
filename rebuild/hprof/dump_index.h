// Where a dump keeps what a snapshot leaves out. Making the index is one pass over the file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "rebuild/hprof/stack_table.h"

namespace heapreel::hprof {

/// The primitive fields that one class declares itself.
struct DeclaredFields {
  struct Field {
    std::string name;
    Type type{};
    std::uint32_t offset = 0;  ///< Of an instance field, from the start of this class's part of a record.
    std::uint64_t bits = 0;    ///< Of a static field.
  };

  std::vector<Field> fields;
  std::vector<Field> statics;
  std::uint32_t bytes = 0;  ///< Of its part of a record, references included. Its superclass's part follows.
};

struct DumpIndex {
  /// For an object that is in the file, but has neither primitive fields nor primitive elements there.
  static constexpr std::uint64_t no_contents = 1;

  Column<std::uint64_t> offsets;        ///< By object: where its fields or elements begin.
  std::vector<DeclaredFields> classes;  ///< By ClassId.
  Stacks stacks;
  bool is_export = false;  ///< `write_dump` made the file, so it has zeros in place of values.
};

/// `heap` is what `read_dump` gave for this dump. Empty if the file no longer has all of its objects.
std::optional<DumpIndex> index_dump(const std::filesystem::path& path, const Snapshot& heap,
                                    std::uint32_t dump);

}  // namespace heapreel::hprof
