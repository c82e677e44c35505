// An answer's rows as columns.
#pragma once

#include <cstddef>
#include <functional>

#include "analysis/output/table.h"
#include "analysis/python/native/arrow_column.h"

namespace heapreel::python {

/// The first `rows` rows, in the columns that CSV has. A table has no types of its own, so each row is made
/// twice: once to find a type that suits all of a column's values, and once to store it. Where values of
/// different kinds meet, the column is text. `check` is called for each row, and may throw.
Batch columns_of(const Table& table, std::size_t rows, const std::function<void()>& check);

}  // namespace heapreel::python
