#include "analysis/report/records.h"

#include <algorithm>

#include "analysis/report/name_table.h"

namespace heapreel {
namespace {

constexpr std::size_t most_entries = 1000;
constexpr std::size_t most_text_bytes = 1000;

void bound(Value& value) {
  if (auto* text = std::get_if<std::string>(&value)) *text = shortened(*text, most_text_bytes);
  if (auto* list = std::get_if<List>(&value)) {
    list->resize(std::min(list->size(), most_entries));
    std::ranges::for_each(*list, bound);
  }
  if (auto* record = std::get_if<Record>(&value)) std::ranges::for_each(*record, bound, &Member::value);
}

}  // namespace

Record bounded(Record record) {
  std::ranges::for_each(record, bound, &Member::value);
  return record;
}

Record pick(Record record, std::initializer_list<std::string_view> keys) {
  std::erase_if(record, [&](const Member& member) { return std::ranges::count(keys, member.key) == 0; });
  return bounded(std::move(record));
}

Record record_at(const Table& table, std::size_t index, std::initializer_list<std::string_view> keys) {
  return pick(record_of(table, index), keys);
}

}  // namespace heapreel
