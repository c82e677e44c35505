// Takes parts of an answer for the page, with their keys, and bounded in size.
#pragma once

#include <initializer_list>
#include <string_view>

#include "analysis/output/table.h"

namespace heapreel {

/// Cuts every text, and every list within it, to a size that a page can hold.
Record bounded(Record record);

/// The members with these keys, bounded.
Record pick(Record record, std::initializer_list<std::string_view> keys);
/// The same for one row of a table.
Record record_at(const Table& table, std::size_t index, std::initializer_list<std::string_view> keys);

}  // namespace heapreel
