#include "analysis/explorer/question.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <charconv>

#include "tracing/format/errors.h"

namespace heapreel {
namespace {

constexpr std::uint64_t usual_rows = 100;
constexpr std::uint64_t most_rows = 10'000;

}  // namespace

const std::string& Question::text(const std::string& key) const {
  const auto found = parameters.find(key);
  if (found == parameters.end()) throw UsageError(fmt::format("the question '{}' needs '{}'", name, key));
  return found->second;
}

std::vector<std::string> Question::list(const std::string& key) const {
  std::vector<std::string> entries;
  if (has(key)) boost::split(entries, text(key), [](char letter) { return letter == ','; });
  std::erase(entries, "");
  return entries;
}

std::uint64_t Question::number(const std::string& key) const {
  const std::string& digits = text(key);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc() || end != digits.data() + digits.size())
    throw UsageError(fmt::format("{} must be a whole number, and '{}' is not", key, digits));
  return value;
}

std::size_t Question::limit() const {
  return has("limit") ? std::clamp<std::uint64_t>(number("limit"), 1, most_rows) : usual_rows;
}

std::map<std::string, std::string> Question::conditions() const {
  constexpr std::string_view prefix = "where.";
  std::map<std::string, std::string> labels;
  for (const auto& [key, label] : parameters) {
    if (key.starts_with(prefix)) labels[key.substr(prefix.size())] = label;
  }
  return labels;
}

Record page_of(const Answer& answer, const Question& question) {
  const Table& all = answer.table;
  const std::size_t offset = std::min(question.offset(), all.row_count);
  Table page = all;
  page.row_count = std::min(all.row_count - offset, question.limit());
  page.row = [&](std::size_t index) { return all.row(offset + index); };
  Record record = all.summary;
  record.insert(record.end(), {{all.rows_key, records_of(page)},
                               {"row_count", all.row_count},
                               {"caveats", records_of(answer.caveats)}});
  return record;
}

}  // namespace heapreel
