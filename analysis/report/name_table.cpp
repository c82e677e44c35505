#include "analysis/report/name_table.h"

namespace heapreel {

NameTable::NameTable(const Catalog& catalog, const Structures& structures) : structures_(&structures) {
  for (std::uint32_t id = 0; id < catalog.classes.size(); ++id) {
    if (structures[ClassId{id}].platform) platform_classes_.insert(catalog.classes[id].name);
  }
}

std::uint64_t NameTable::operator()(const std::string& name) {
  const auto [entry, added] = numbers_.try_emplace(name, names_.size());
  if (added) names_.emplace_back(shortened(name));
  return entry->second;
}

std::uint64_t NameTable::type(const std::string& name) {
  const std::uint64_t number = (*this)(name);
  if (platform_classes_.contains(std::string_view(name).substr(name.rfind(' ') + 1)))
    platform_.insert(number);
  return number;
}

std::uint64_t NameTable::frame(const std::string& name) {
  const bool is_new = !numbers_.contains(name);
  const std::uint64_t number = (*this)(name);
  if (is_new && structures_->is_platform(name.substr(0, name.rfind('.', name.find(" (")))))
    platform_.insert(number);
  return number;
}

}  // namespace heapreel
