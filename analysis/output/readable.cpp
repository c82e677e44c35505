#include "analysis/output/readable.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <clocale>
#include <cwchar>
#include <cwctype>

namespace heapreel {
namespace {

std::string with_commas(std::uint64_t number) {
  std::string digits = std::to_string(number);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string time_text(std::uint64_t nanoseconds) {
  const double milliseconds = static_cast<double>(nanoseconds) / 1e6;
  if (milliseconds < 0.995) return fmt::format("{:.2f} ms", milliseconds);
  if (milliseconds < 999.95) return fmt::format("{:.1f} ms", milliseconds);
  if (milliseconds < 600'000) return fmt::format("{:.2f} s", milliseconds / 1000);
  const std::uint64_t seconds = nanoseconds / 1'000'000'000;
  return fmt::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

std::string signed_text(std::int64_t change, std::string (*magnitude)(std::uint64_t)) {
  if (change == 0) return "0";
  const auto bits = static_cast<std::uint64_t>(change);
  return change > 0 ? "+" + magnitude(bits) : "-" + magnitude(0 - bits);
}

template <typename Entries, typename Text>
std::string joined(const Entries& entries, std::string_view separator, Text text_of) {
  std::string text;
  for (const auto& entry : entries)
    text.append(&entry == entries.data() ? "" : separator).append(text_of(entry));
  return text;
}

bool is_plain_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char letter) { return letter >= ' ' && letter <= '~'; });
}

bool changes_direction(wchar_t letter) {
  return (letter >= 0x202a && letter <= 0x202e) || (letter >= 0x2066 && letter <= 0x2069);
}

/// Calls `visit(letter, bytes)` for each character, in a UTF-8 locale. `bytes` is empty for an invalid byte.
template <typename Visit>
void for_each_character(std::string_view text, Visit visit) {
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = uselocale(utf8);
  while (!text.empty()) {
    std::mbstate_t state{};
    wchar_t letter = 0;
    const std::size_t length =
        std::max<std::size_t>(std::mbrtowc(&letter, text.data(), text.size(), &state), 1);
    const bool valid = length <= text.size();
    visit(valid ? letter : L'\ufffd', text.substr(0, valid ? length : 0));
    text.remove_prefix(valid ? length : 1);
  }
  uselocale(previous);
}

}  // namespace

std::string size_text(std::uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double size = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; size >= 1023.95; ++unit) size /= 1024;
  return fmt::format("{:.1f} {}", size, units.at(unit));
}

std::string duration_text(std::chrono::duration<double> time) {
  return readable(static_cast<Nanoseconds>(std::chrono::round<std::chrono::nanoseconds>(time).count()));
}

std::string readable(const Value& value) {
  return value.match(
      [](std::monostate) { return std::string(); },
      [](bool flag) { return std::string(flag ? "yes" : "no"); },
      [](std::uint64_t number) { return std::to_string(number); },
      [](double number) { return fmt::format("{:.2f}", number); },
      [](Count count) { return with_commas(raw(count)); },
      [](ByteCount bytes) { return size_text(raw(bytes)); },
      [](Nanoseconds time) { return time_text(raw(time)); },
      [](CountChange change) { return signed_text(raw(change), with_commas); },
      [](BytesChange change) { return signed_text(raw(change), size_text); },
      [](Address address) { return fmt::format("{:#x}", raw(address)); },
      [](const Amount& amount) { return counted(amount.objects, "object") + ", " + size_text(amount.bytes); },
      [](const std::string& text) { return text; },
      [](const List& list) { return joined(list, ", ", readable); },
      [](const Record& record) {
        return joined(record, ": ", [](const Member& member) { return readable(member.value); });
      });
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string percent(std::uint64_t part, std::uint64_t whole) {
  if (whole == 0) return "0%";
  return fmt::format("{:.1f}%", 100.0 * static_cast<double>(part) / static_cast<double>(whole));
}

std::string printable(std::string_view text) {
  if (is_plain_ascii(text)) return std::string(text);
  std::string safe;
  for_each_character(text, [&](wchar_t letter, std::string_view bytes) {
    if (bytes.empty() || std::iswcntrl(letter) != 0 || changes_direction(letter)) {
      safe += fmt::format("\\u{:04x}", static_cast<std::uint32_t>(letter));
    } else {
      safe += bytes;
    }
  });
  return safe;
}

std::string inert_cell(std::string_view text, char other_sign) {
  const std::string cell = printable(text);
  const std::size_t first = cell.find_first_not_of(' ');
  const bool is_formula =
      first != std::string::npos && cell.find_first_of(std::string("=+-@") + other_sign) == first;
  return is_formula ? "'" + cell : cell;
}

std::size_t display_width(std::string_view text) {
  if (is_plain_ascii(text)) return text.size();
  std::size_t width = 0;
  for_each_character(
      text, [&](wchar_t letter, std::string_view /*bytes*/) { width += std::max(wcwidth(letter), 0); });
  return width;
}

std::string shell_word(std::string_view text) {
  const auto is_safe = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-+./:,@%=").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_safe)) return std::string(text);
  std::string quoted = "'";
  for (const char letter : text) quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return quoted += '\'';
}

}  // namespace heapreel
