#include "analysis/graph/structures.h"

#include <algorithm>
#include <boost/algorithm/string/join.hpp>
#include <map>
#include <set>

namespace heapreel {
namespace {

using Kind = Description::Kind;

/// `Main$$Lambda$14` in JDK 8, `Main$$Lambda$14/0x7f00` in 17 and `Main$$Lambda/0x7f00` all give
/// `Main$$Lambda`.
std::string stable_name(const std::string& name) {
  constexpr std::string_view numbered = "$$Lambda$";
  std::size_t suffix = name.find("/0x");
  if (const std::size_t lambda = name.rfind(numbered); lambda < suffix) suffix = lambda + numbered.size() - 1;
  return suffix == std::string::npos
             ? name
             : name.substr(0, suffix) + name.substr(std::min(name.find('['), name.size()));
}

const Description* find(const Descriptions& descriptions, Kind kind, const std::string& name) {
  const auto found = std::ranges::find_if(
      descriptions, [&](const Description& each) { return each.kind == kind && each.matches(name); });
  return found == descriptions.end() ? nullptr : &*found;
}

bool is_nested_in(const std::set<std::string>& outers, const std::string& name) {
  for (std::size_t end = name.find('$'); end != std::string::npos; end = name.find('$', end + 1)) {
    if (outers.contains(name.substr(0, end))) return true;
  }
  return false;
}

/// The role that the descriptions give to each class itself, whatever it inherits.
std::vector<Role> own_roles(const Catalog& catalog, const Descriptions& descriptions) {
  std::vector<Role> roles;
  std::set<std::string> collections;
  for (const ClassInfo& type : catalog.classes) {
    const auto is = [&](Kind kind, const ClassInfo& info) {
      return !type.is_array() && find(descriptions, kind, info.name) != nullptr;
    };
    const bool is_collection = is(Kind::collection, type) || is(Kind::base, type) ||
                               (type.super != ClassId::none && is(Kind::base, catalog[type.super]));
    if (is_collection) collections.insert(type.name);
    roles.push_back(is_collection ? Role::collection : is(Kind::wrapper, type) ? Role::wrapper : Role::plain);
  }
  for (std::size_t index = 0; index < roles.size(); ++index) {
    const std::string& name = catalog.classes[index].name;
    if (roles[index] == Role::plain && is_nested_in(collections, name)) roles[index] = Role::part;
  }
  return roles;
}

void set_key(ClassTraits& traits, const ClassInfo& type, const Description& keyed) {
  const auto value = std::ranges::find(type.fields, keyed.words[0], &FieldInfo::name);
  const auto key = std::ranges::find(type.fields, keyed.words[1], &FieldInfo::name);
  if (value == type.fields.end() || key == type.fields.end()) return;
  traits.keyed_slot = value - type.fields.begin();
  traits.key_slot = key - type.fields.begin();
}

/// The target's class is looked up only where it matters, since that misses the cache.
template <typename TargetClass>
Link link_from(const Structures& structures, const Catalog& catalog, ClassId source, std::uint32_t slot,
               const TargetClass& target_class) {
  if (slot >= vm_slot) return Link::field;
  const ClassInfo& type = catalog[source];
  if (slot >= type.fields.size()) return type.shape == Shape::class_object ? Link::field : Link::inside;
  if (slot == structures[source].keyed_slot) return Link::keyed;
  if (structures[source].inside[slot]) return Link::inside;
  for (ClassId each = target_class(); each != ClassId::none; each = catalog[each].super) {
    if (each == type.fields[slot].declared_by) return Link::chain;
  }
  return Link::field;
}

}  // namespace

Structures::Structures(const Catalog& catalog, const Descriptions& descriptions)
    : descriptions_(descriptions) {
  const std::vector<Role> roles = own_roles(catalog, descriptions);
  std::vector<const Description*> natives;
  natives.reserve(catalog.classes.size());
  for (const ClassInfo& type : catalog.classes) {
    natives.push_back(type.is_array() ? nullptr : find(descriptions, Kind::native, type.name));
  }
  std::map<std::string, std::uint32_t> packages;
  std::set<std::string> arrays_of_nodes;
  for (const ClassInfo& type : catalog.classes) {
    const auto id = static_cast<ClassId>(traits_.size());
    ClassTraits& traits = traits_.emplace_back(ClassTraits{stable_name(type.name)});
    traits.platform = type.is_array() || is_platform(type.name);
    traits.is_virtual_thread = type.name == "java.lang.VirtualThread";
    traits.package =
        packages.try_emplace(type.name.substr(0, type.name.rfind('.') + 1), packages.size()).first->second;
    for (ClassId each = id; each != ClassId::none; each = catalog[each].super) {
      if (traits.role == Role::plain) traits.role = roles[raw(each)];
      traits.is_thread |= catalog[each].name == "java.lang.Thread";
      traits.is_class_loader |= catalog[each].name == "java.lang.ClassLoader";
      if (traits.native.empty() && natives[raw(each)] != nullptr)
        traits.native = boost::join(natives[raw(each)]->words, " ");
    }
    for (const FieldInfo& field : type.fields)
      traits.inside.push_back(roles[raw(field.declared_by)] != Role::plain);
    for (const Description& keyed : descriptions) {
      if (keyed.kind == Kind::keyed && traits.keyed_slot == class_slot && keyed.matches(type.name))
        set_key(traits, type, keyed);
    }
    traits.is_node = !type.is_array() && traits.role == Role::part;
    if (traits.is_node) arrays_of_nodes.insert(type.name + "[]");
  }
  for (std::size_t type = 0; type < traits_.size(); ++type)
    traits_[type].is_array_of_nodes = arrays_of_nodes.contains(catalog.classes[type].name);
}

Link Structures::link(const Snapshot& snapshot, const Edge& edge) const {
  return link_from(*this, snapshot.catalog(), snapshot.class_id(edge.source), edge.slot,
                   [&] { return snapshot.class_id(edge.target); });
}

Link Structures::link(const Catalog& catalog, ClassId source, std::uint32_t slot, ClassId target) const {
  return link_from(*this, catalog, source, slot, [&] { return target; });
}

bool Structures::continues(const Catalog& catalog, ClassId source, std::uint32_t slot, ClassId target) const {
  if (source == ClassId::none) return false;
  const Link kind = link(catalog, source, slot, target);
  return kind == Link::inside || kind == Link::chain || catalog[target].shape == Shape::reference_array;
}

const Description* Structures::exemption(const std::string& field) const {
  const Description* ignored = find(descriptions_, Kind::ignore, field);
  return ignored != nullptr ? ignored : find(descriptions_, Kind::bounded, field);
}

bool Structures::is_growable(const std::string& field) const {
  return find(descriptions_, Kind::growable, field) != nullptr;
}

bool Structures::is_platform(const std::string& class_name) const {
  return find(descriptions_, Kind::platform, class_name) != nullptr;
}

bool Structures::is_container(const Snapshot& snapshot, ObjectIndex object) const {
  const Role role = of(snapshot, object).role;
  return role == Role::collection || role == Role::part ||
         snapshot.class_of(object).shape == Shape::reference_array;
}

std::string without_package(const std::string& class_name) {
  return class_name.substr(class_name.rfind('.') + 1);
}

}  // namespace heapreel
