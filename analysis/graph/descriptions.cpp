#include "analysis/graph/descriptions.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <iterator>
#include <sstream>

#include "tracing/format/errors.h"

namespace heapreel {
namespace {

using Kind = Description::Kind;

constexpr std::array<std::string_view, 9> kind_names{
    "collection", "base", "wrapper", "keyed", "platform", "native", "bounded", "ignore", "growable"};
constexpr std::size_t max_file_bytes = std::size_t{1} << 20;
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

Description parse_line(const std::vector<std::string>& words, const std::string& place) {
  const auto* name = std::ranges::find(kind_names, boost::to_lower_copy(words[0]));
  if (name == kind_names.end()) {
    throw InputError(place +
                     ": a line begins with collection, base, wrapper, keyed, platform, native, bounded, "
                     "ignore or growable");
  }
  const auto kind = static_cast<Kind>(name - kind_names.begin());
  const std::string_view rest = kind == Kind::keyed    ? " VALUE_FIELD KEY_FIELD"
                                : kind == Kind::native ? " WHAT IT STANDS FOR"
                                                       : "";
  if (kind == Kind::native ? words.size() < 3 : words.size() != (kind == Kind::keyed ? 4 : 2)) {
    throw InputError(fmt::format("{}: expected '{} {}{}'", place, *name,
                                 kind >= Kind::bounded ? "CLASS.FIELD" : "CLASS", rest));
  }
  Description description{kind, words[1], {words.begin() + 2, words.end()}};
  std::ranges::replace(description.pattern, '/', '.');
  return description;
}

Descriptions parse(std::string_view text, const std::string& source) {
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  Descriptions descriptions;
  std::istringstream lines{
      boost::replace_all_copy(boost::replace_all_copy(std::string(text), "\r\n", "\n"), "\r", "\n")};
  std::size_t number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    std::istringstream in(line.substr(0, line.find('#')));
    const std::vector<std::string> words(std::istream_iterator<std::string>(in), {});
    if (words.empty()) continue;
    descriptions.push_back(parse_line(words, fmt::format("{}:{}", source, number)));
    if (const std::size_t comment = line.find('#'); comment != std::string::npos)
      descriptions.back().reason = boost::trim_copy(line.substr(comment + 1));
  }
  return descriptions;
}

}  // namespace

bool Description::matches(const std::string& class_name) const {
  return fnmatch(pattern.c_str(), class_name.c_str(), FNM_NOESCAPE) == 0;
}

const Descriptions& built_in_descriptions() {
  static const Descriptions descriptions = parse(
#include "structures.inc"
      , "structures.txt");
  return descriptions;
}

Descriptions read_descriptions(const std::filesystem::path& path) {
  std::ifstream file(path);
  std::string text(max_file_bytes + 1, '\0');
  file.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (!file.is_open() || file.bad())
    throw InputError(fmt::format("{}: {}", path.string(), std::strerror(errno)));
  if (!file.eof()) throw InputError(path.string() + ": a file of descriptions may have 1 MiB at most");
  text.resize(file.gcount());
  if (text.find('\0') != std::string::npos) throw InputError(path.string() + ": not UTF-8 text");
  Descriptions descriptions = parse(text, path.string());
  descriptions.insert(descriptions.end(), built_in_descriptions().begin(), built_in_descriptions().end());
  return descriptions;
}

}  // namespace heapreel
