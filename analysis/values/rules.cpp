#include "analysis/values/rules.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <sstream>
#include <stdexcept>

namespace heapreel {
namespace {

using Words = std::vector<std::string>;
template <typename Rule>
using RulesByClass = std::multimap<std::string, Rule>;

Words split(const std::string& text, char separator) {
  Words parts;
  std::istringstream in(text);
  for (std::string part; std::getline(in, part, separator);) {
    if (!part.empty()) parts.push_back(part);
  }
  return parts;
}

CollectionRule parse_collection(const Words& words) {
  constexpr std::array<std::string_view, 7> forms{"array", "pairs", "columns", "fields",
                                                  "nodes", "via",   "keys"};
  std::map<std::string, std::string> settings;
  for (std::size_t index = 3; index < words.size(); ++index) {
    const Words parts = split(words[index], '=');
    settings[parts.at(0)] = parts.at(1);
  }
  const auto take = [&](const char* name) {
    const auto setting = settings.extract(name);
    return setting.empty() ? std::string() : setting.mapped();
  };
  const auto take_list = [&](const char* name) { return split(take(name), ','); };
  const auto* form = std::ranges::find(forms, words.at(1));
  const Words needs = take_list("needs");
  CollectionRule rule{.class_name = words[0],
                      .form = static_cast<CollectionRule::Form>(form - forms.begin()),
                      .fields = split(words.at(2), ','),
                      .size = take("size"),
                      .first = take("first"),
                      .null = take("null"),
                      .table = take_list("table"),
                      .key = take_list("key"),
                      .value = take_list("value"),
                      .before = take_list("before"),
                      .links = take_list("links"),
                      .needs_key = std::ranges::count(needs, "key") != 0,
                      .needs_value = std::ranges::count(needs, "value") != 0};
  if (form == forms.end() || !settings.empty())
    throw std::logic_error("collections.txt has an unknown form or setting for " + words[0]);
  return rule;
}

TextRule parse_text(const Words& words) {
  TextRule rule{words[0]};
  for (std::size_t index = 1; index < words.size(); ++index) {
    const std::string& word = words[index];
    const std::size_t open = word.find('{');
    const std::size_t close = word.find('}');
    const Words inside = split(word.substr(open + 1, close - open - 1), ':');
    TextRule::Part& part =
        rule.parts.emplace_back(TextRule::Part{word.substr(0, open), inside.at(0), word.substr(close + 1)});
    if (inside.size() == 1) continue;
    const Words range = split(inside[1], '-');
    part.first_digit = std::stoul(range.at(0));
    part.digits = std::stoul(range.at(1)) + 1 - part.first_digit;
  }
  return rule;
}

template <typename Rule>
RulesByClass<Rule> parse_lines(const std::string& text, Rule (*parse)(const Words&)) {
  RulesByClass<Rule> rules;
  for (const std::string& line : split(text, '\n')) {
    Words words = split(line, ' ');
    words.erase(std::ranges::find(words, "#"), words.end());
    if (!words.empty()) rules.emplace(words[0], parse(words));
  }
  return rules;
}

/// Each class's first rule that `fits` it, or else its superclass's.
template <typename Rule, typename Fits>
std::vector<const Rule*> assign(const RulesByClass<Rule>& rules, const Catalog& catalog, Fits fits) {
  std::vector<const Rule*> own(catalog.classes.size());
  for (std::size_t type = 0; type < own.size(); ++type) {
    const auto [first, last] = rules.equal_range(catalog.classes[type].name);
    const auto found = std::find_if(
        first, last, [&](const auto& entry) { return fits(entry.second, catalog.classes[type]); });
    if (found != last) own[type] = &found->second;
  }
  std::vector<const Rule*> inherited(own.size());
  for (std::uint32_t type = 0; type < own.size(); ++type) {
    ClassId owner = catalog.classes[type].shape == Shape::instance ? ClassId{type} : ClassId::none;
    while (owner != ClassId::none && own[raw(owner)] == nullptr) owner = catalog[owner].super;
    if (owner != ClassId::none) inherited[type] = own[raw(owner)];
  }
  return inherited;
}

}  // namespace

std::vector<const CollectionRule*> collection_rules_for(const Catalog& catalog) {
  static const RulesByClass<CollectionRule> rules = parse_lines(
#include "collections.inc"
      , parse_collection);
  return assign(rules, catalog, [](const CollectionRule& rule, const ClassInfo& type) {
    return std::ranges::all_of(rule.fields,
                               [&](const std::string& field) { return slot_named(type, field) != no_slot; });
  });
}

std::vector<const TextRule*> text_rules_for(const Catalog& catalog) {
  static const RulesByClass<TextRule> rules = parse_lines(
#include "texts.inc"
      , parse_text);
  return assign(rules, catalog, [](const TextRule& /*rule*/, const ClassInfo& /*type*/) { return true; });
}

std::uint32_t slot_named(const ClassInfo& type, std::string_view field) {
  // Inherited fields come first.
  const auto found = std::ranges::find(type.fields, field, &FieldInfo::name);
  return found == type.fields.end() ? no_slot : static_cast<std::uint32_t>(found - type.fields.begin());
}

ObjectIndex target_named(const Snapshot& heap, ObjectIndex object, std::string_view field) {
  if (object == no_object) return no_object;
  const std::uint32_t slot = slot_named(heap.class_of(object), field);
  return slot < heap.slots(object).size() ? heap.slots(object)[slot] : no_object;
}

ObjectIndex static_target(const Snapshot& heap, const std::string& field) {
  const std::size_t dot = field.rfind('.');
  const std::vector<ClassInfo>& classes = heap.catalog().classes;
  const auto type = std::ranges::find(classes, field.substr(0, dot), &ClassInfo::name);
  const ObjectIndex object =
      type == classes.end() ? no_object : heap.data().class_objects[type - classes.begin()];
  for (std::uint32_t slot = 0; object != no_object && slot < heap.slots(object).size(); ++slot) {
    const FieldInfo* info = heap.field(object, slot);
    if (info != nullptr && heap.field_name(*info) == field) return heap.slots(object)[slot];
  }
  return no_object;
}

}  // namespace heapreel
