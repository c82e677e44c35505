#include "analysis/leaks/leaked_class.h"

#include <tsl/robin_map.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <map>

namespace heapreel {
namespace {

struct Coverage {
  std::string name;
  double objects = 0;
  double bytes = 0;  ///< Of these objects and of all that hangs below them.
};

/// Gives an object its name if it is a candidate, and an empty one otherwise.
using Candidates = std::function<std::string(ObjectIndex)>;

class Chooser {
 public:
  Chooser(const OwnerTree& tree, std::span<const ObjectIndex> added) : tree_(tree), added_(added) {
    tsl::robin_pg_map<ObjectIndex, std::uint32_t> places(2 * added.size());
    for (const ObjectIndex object : added) {
      const auto parent = places.find(tree.parent(object));
      parents_.push_back(parent == places.end() ? no_object : parent->second);
      if (!tree.snapshot().slots(object).empty()) places.emplace(object, parents_.size() - 1);
      total_bytes += static_cast<double>(tree.snapshot().bytes(object));
    }
  }

  /// Each object counts for the outermost candidate above it. One or two objects of a class are a container.
  Coverage best(const Candidates& name_of) const {
    constexpr double fewest = 2;
    std::map<std::string, Coverage> by_name;
    std::vector<Coverage*> own(added_.size());
    double most = 0;
    for (std::size_t index = 0; index < added_.size(); ++index) {
      const std::string name = name_of(added_[index]);
      if (name.empty()) continue;
      own[index] = &by_name.try_emplace(name, Coverage{name}).first->second;
      most = std::max(most, ++own[index]->objects);
    }
    for (std::size_t index = 0; index < added_.size(); ++index) {
      if (own[index] != nullptr && own[index]->objects < std::min(fewest, most)) own[index] = nullptr;
      if (parents_[index] != no_object && own[parents_[index]] != nullptr) own[index] = own[parents_[index]];
      if (own[index] != nullptr)
        own[index]->bytes += static_cast<double>(tree_.snapshot().bytes(added_[index]));
    }
    const auto found =
        std::ranges::max_element(by_name, {}, [](const auto& entry) { return entry.second.bytes; });
    return found == by_name.end() ? Coverage{} : found->second;
  }

  double total_bytes = 0;

 private:
  const OwnerTree& tree_;
  std::span<const ObjectIndex> added_;
  std::vector<std::uint32_t> parents_;  ///< Places in `added_`.
};

std::string stem_of_class(const OwnerTree& tree, ObjectIndex object) {
  if (tree.snapshot().class_of(object).shape != Shape::class_object) return {};
  const ClassId type = tree.snapshot().class_stood_for(object);
  return type == ClassId::none ? std::string() : stem_of(tree.structures()[type].name);
}

}  // namespace

std::string stem_of(const std::string& name, const std::string& mark) {
  std::string stem;
  for (std::size_t begin = 0, end = 0; begin < name.size(); begin = end) {
    while (end < name.size() && std::isalnum(static_cast<unsigned char>(name[end])) != 0) ++end;
    const std::string word = name.substr(begin, end - begin);
    const std::size_t letters = word.find_last_not_of("0123456789") + 1;
    const bool is_hash = word.find_first_not_of("0123456789abcdef") == std::string::npos &&
                         word.find_first_of("0123456789") != std::string::npos;
    // A number in a package or a short name, as in org.h2, is the same for all.
    const bool is_package = (end < name.size() && name[end] == '.') || (letters == 1 && word.size() == 2);
    stem += is_package || (!is_hash && letters == word.size()) ? word
                                                               : word.substr(0, is_hash ? 0 : letters) + mark;
    if (end < name.size()) stem += name[end++];
  }
  return stem;
}

bool LeakedClass::includes(const OwnerTree& tree, ObjectIndex object) const {
  return name ==
         (is_of_classes ? stem_of_class(tree, object) : tree.structures().of(tree.snapshot(), object).name);
}

std::uint64_t LeakedClass::loaded_classes(const OwnerTree& tree) const {
  return std::ranges::count_if(tree.snapshot().data().class_objects, [&](ObjectIndex object) {
    return object != no_object && includes(tree, object);
  });
}

LeakedClass leaked_class(const OwnerTree& tree, std::span<const ObjectIndex> added) {
  const Snapshot& snapshot = tree.snapshot();
  const Structures& structures = tree.structures();
  const Chooser chooser(tree, added);
  const auto where = [&](const std::function<bool(ObjectIndex, const ClassTraits&)>& accepts) {
    return chooser.best([&](ObjectIndex object) {
      const ClassTraits& traits = structures.of(snapshot, object);
      return accepts(object, traits) ? traits.name : std::string();
    });
  };
  const auto is_element = [&](ObjectIndex object) {
    return !structures.is_container(snapshot, object) && snapshot.class_of(object).shape == Shape::instance;
  };
  const double enough = chooser.total_bytes / 3;

  const Coverage loaders =
      where([](ObjectIndex, const ClassTraits& traits) { return traits.is_class_loader; });
  if (loaders.bytes >= enough) return {loaders.name};
  const Coverage classes = chooser.best([&](ObjectIndex object) { return stem_of_class(tree, object); });
  if (classes.bytes >= enough) return {classes.name, true};

  const Coverage outer = where(
      [&](ObjectIndex object, const ClassTraits& traits) { return !traits.platform && is_element(object); });
  if (outer.bytes >= enough) {
    // Many small handles may lead to a few objects that have all the bytes.
    const Coverage inner = where([&](ObjectIndex object, const ClassTraits& traits) {
      return !traits.platform && is_element(object) && traits.name != outer.name;
    });
    return {inner.bytes >= 0.9 * outer.bytes && inner.objects < 0.75 * outer.objects ? inner.name
                                                                                     : outer.name};
  }
  const Coverage any = where([&](ObjectIndex object, const ClassTraits&) { return is_element(object); });
  const Coverage rest = any.bytes >= enough ? any : where([&](ObjectIndex object, const ClassTraits&) {
    return !structures.is_container(snapshot, object);
  });
  // A container may hold the program's objects side by side with what they hold.
  if (outer.objects > 0 && 2 * outer.objects >= rest.objects) return {outer.name};
  return {rest.name.empty() ? where([](ObjectIndex, const ClassTraits&) { return true; }).name : rest.name};
}

}  // namespace heapreel
