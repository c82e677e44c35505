// Numbers and names as people read them. The locale plays no part.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "analysis/output/value.h"

namespace heapreel {

/// `12,345`, `1.2 MiB`, `3.4 ms`, `0x7f001238`, `3 objects, 72 B`; a list with commas. Strings come back as
/// is.
std::string readable(const Value& value);

/// `1.2 MiB`.
std::string size_text(std::uint64_t bytes);

/// `3.4 ms`.
std::string duration_text(std::chrono::duration<double> time);

/// `1 row`, `1,200 rows`.
std::string counted(std::uint64_t count, std::string_view noun);

/// `12.5%`; `0%` of nothing.
std::string percent(std::uint64_t part, std::uint64_t whole);

/// Spells out, as `\u001b`, what a terminal would obey: control characters and changes of writing direction.
/// Bytes that are not UTF-8 become `\ufffd`.
std::string printable(std::string_view text);

/// Printable, and with an apostrophe in front if it begins like a spreadsheet's formula, or with
/// `other_sign`.
std::string inert_cell(std::string_view text, char other_sign = '=');

/// The terminal columns that printable text takes.
std::size_t display_width(std::string_view text);

/// As one word of a shell's command line, quoted if it must be.
std::string shell_word(std::string_view text);

}  // namespace heapreel
