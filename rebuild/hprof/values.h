// Fetches one field from a dump, without making a snapshot. Each call reads the whole file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string_view>

#include "tracing/format/ids.h"

namespace heapreel::hprof {

/// The bits of one field in each instance of a class, subclasses left out. Throws UsageError if a class of
/// that name has instances but no such field.
std::map<Address, std::uint64_t> read_field_values(const std::filesystem::path& path,
                                                   std::string_view class_name, std::string_view field,
                                                   std::uint32_t dump = 0);

}  // namespace heapreel::hprof
