#include "analysis/values/collections.h"

#include <algorithm>
#include <limits>
#include <mutex>
#include <unordered_map>

#include "analysis/values/node_walk.h"
#include "analysis/values/values.h"

namespace heapreel {
namespace {

using Form = CollectionRule::Form;

/// More than real programs nest, and an end to wrappers that wrap each other.
constexpr int most_wrappers = 64;

/// A collection with fewer entries and slots is quicker to count again than to remember.
constexpr std::uint64_t least_remembered = 64;

bool is_map(const CollectionRule& rule) {
  return rule.form == Form::pairs || rule.form == Form::columns || !rule.value.empty();
}

}  // namespace

/// The collection that has the entries, behind any wrappers.
struct Collections::Resolved {
  ObjectIndex object = no_object;
  const CollectionRule& rule;
  bool keys_only = false;
  ObjectIndex null_marker = no_object;
};

/// A listing gives a collection's size beside each object that refers to it, and millions may refer to one.
struct Collections::CountedSizes {
  std::mutex mutex;
  std::unordered_map<ObjectIndex, std::uint64_t> by_object;
};

Collections::Collections(const Snapshot& heap, const ValueSource& source)
    : heap_(heap),
      source_(source),
      rules_(collection_rules_for(heap.catalog())),
      counted_(std::make_shared<CountedSizes>()) {
  for (const CollectionRule* rule : rules_) {
    if (rule != nullptr && !rule->null.empty() && !null_markers_.contains(rule))
      null_markers_[rule] = static_target(heap, rule->null);
  }
}

ObjectIndex Collections::wrapped(ObjectIndex object) const {
  const CollectionRule* rule = rules_[raw(heap_.class_id(object))];
  const bool is_wrapper = rule != nullptr && (rule->form == Form::via || rule->form == Form::keys);
  return is_wrapper ? target_named(heap_, object, rule->fields[0]) : no_object;
}

std::optional<Collections::Resolved> Collections::resolve(ObjectIndex object) const {
  bool keys_only = false;
  for (int wrappers = 0; wrappers < most_wrappers && object != no_object; ++wrappers) {
    const CollectionRule* rule = rules_[raw(heap_.class_id(object))];
    if (rule == nullptr) break;
    if (rule->form != Form::via && rule->form != Form::keys)
      return Resolved{object, *rule, keys_only, rule->null.empty() ? no_object : null_markers_.at(rule)};
    keys_only |= rule->form == Form::keys;
    object = wrapped(object);
  }
  return std::nullopt;
}

std::span<const ObjectIndex> Collections::elements(ObjectIndex array) const {
  if (array == no_object || heap_.class_of(array).shape != Shape::reference_array) return {};
  return heap_.slots(array);
}

std::optional<std::uint64_t> Collections::size_field(const Resolved& collection) const {
  const CollectionRule& rule = collection.rule;
  if (rule.size.empty()) return std::nullopt;
  const std::size_t length = elements(target_named(heap_, collection.object, rule.fields[0])).size();
  if (rule.size == "all") return length;
  const std::optional<std::int64_t> size = integer_of(source_.primitive_field(collection.object, rule.size));
  if (!size || *size < 0) return std::nullopt;
  return rule.form == Form::array ? std::min<std::uint64_t>(*size, length) : *size;
}

std::uint64_t Collections::count_entries(const Resolved& collection) const {
  const auto count_up_to = [&](std::uint64_t most) {
    std::uint64_t size = 0;
    walk(collection, [&](const CollectionEntry& /*entry*/) { return ++size < most; });
    return size;
  };
  std::uint64_t slots = 0;
  for (const std::string& field : collection.rule.fields)
    slots += elements(target_named(heap_, collection.object, field)).size();
  const std::uint64_t few = slots < least_remembered ? count_up_to(least_remembered) : least_remembered;
  if (few < least_remembered) return few;
  const std::scoped_lock lock(counted_->mutex);
  const auto [known, is_new] = counted_->by_object.try_emplace(collection.object);
  if (is_new) known->second = count_up_to(std::numeric_limits<std::uint64_t>::max());
  return known->second;
}

std::optional<CollectionFacts> Collections::info(ObjectIndex object) const {
  const std::optional<Resolved> collection = resolve(object);
  if (!collection) return std::nullopt;
  const CollectionRule& rule = collection->rule;
  CollectionFacts info{.is_map = is_map(rule) && !collection->keys_only,
                       .slots_per_entry = rule.form == Form::pairs ? 2U : 1U};
  const std::optional<std::uint64_t> size = size_field(*collection);
  info.size = size ? *size : count_entries(*collection);
  if (rule.form == Form::fields) return info;
  const std::string& field =
      !rule.table.empty() ? rule.table[0] : rule.fields[rule.form == Form::columns ? 1 : 0];
  const ObjectIndex array = target_named(heap_, collection->object, field);
  // The JDK's collections share one empty array until they need their own.
  if (!elements(array).empty()) info.array = array;
  return info;
}

void Collections::walk_array(const Resolved& collection, const Visit& visit) const {
  const CollectionRule& rule = collection.rule;
  const std::span<const ObjectIndex> all = elements(target_named(heap_, collection.object, rule.fields[0]));
  const std::optional<std::uint64_t> size = size_field(collection);
  const std::uint64_t first =
      rule.first.empty() ? 0 : integer_of(source_.primitive_field(collection.object, rule.first)).value_or(0);
  for (std::uint64_t index = 0; index < size.value_or(all.size()); ++index) {
    const ObjectIndex element = all[(first + index) % all.size()];
    if ((size || element != no_object) && !visit({element})) return;
  }
}

void Collections::walk(const Resolved& collection, const Visit& visit) const {
  const CollectionRule& rule = collection.rule;
  if (rule.fields.empty()) return;
  const auto field = [&](const std::string& name) { return target_named(heap_, collection.object, name); };
  const std::span<const ObjectIndex> array = elements(field(rule.fields[0]));
  switch (rule.form) {
    case Form::array: return walk_array(collection, visit);
    case Form::nodes: return walk_nodes(heap_, collection.object, rule, visit);
    case Form::pairs:
      for (std::size_t index = 0; index + 1 < array.size(); index += 2) {
        if (array[index] != no_object && !visit({array[index], array[index + 1]})) return;
      }
      return;
    case Form::columns: {
      const std::span<const ObjectIndex> values = elements(field(rule.fields[1]));
      for (std::size_t index = 0; index < std::min(array.size(), values.size()); ++index) {
        if (values[index] != no_object && !visit({array[index], values[index]})) return;
      }
      return;
    }
    default:
      // The first field is an element even if it is null.
      for (const std::string& name : rule.fields) {
        const ObjectIndex element = field(name);
        if (name != rule.fields[0] && (element == no_object || element == collection.null_marker)) return;
        if (!visit({element, rule.value.empty() ? no_object : field(rule.value[0])})) return;
      }
  }
}

void Collections::for_each(ObjectIndex object, const Visit& visit) const {
  for (const ObjectIndex element : elements(object)) {
    if (!visit({element})) return;
  }
  const std::optional<Resolved> collection = resolve(object);
  if (!collection) return;
  const auto unmasked = [&](ObjectIndex stored) {
    return stored == collection->null_marker ? no_object : stored;
  };
  walk(*collection, [&](const CollectionEntry& entry) {
    return visit({unmasked(entry.key), collection->keys_only ? no_object : unmasked(entry.value)});
  });
}

std::vector<CollectionEntry> Collections::sample(ObjectIndex object, std::size_t count) const {
  const std::optional<CollectionFacts> found = info(object);
  const std::uint64_t size = found ? found->size : elements(object).size();
  std::vector<CollectionEntry> entries;
  std::uint64_t index = 0;
  count = std::min<std::uint64_t>(count, size);
  if (count == 0) return entries;
  for_each(object, [&](const CollectionEntry& entry) {
    if (index++ == entries.size() * size / count) entries.push_back(entry);
    return entries.size() < count;
  });
  return entries;
}

}  // namespace heapreel
