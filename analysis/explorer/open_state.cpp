#include "analysis/explorer/open_state.h"

#include <algorithm>

#include "analysis/classify/by_age.h"
#include "analysis/classify/by_owner.h"
#include "analysis/classify/ranking.h"
#include "analysis/query/value_cells.h"
#include "analysis/report/links.h"

namespace heapreel {
namespace {

constexpr std::size_t most_kept_groupings = 12;
constexpr ObjectIndex lookups_that_make_an_index = 32;

}  // namespace

OpenState::OpenState(Input& input, std::optional<State> at, const Descriptions& descriptions)
    : input_(input), at_(input.resolve(at)), descriptions_(descriptions) {
  announce(input.is_dump() ? "reading the dump" : "rebuilding the heap");
  loaded_ = input.load(at_, Identity::needed);
  structures_ = input.structures(descriptions);
  announce("finding what is reachable");
  loaded_->reach();
  loaded_->dominators(input.progress("finding dominators"));
  loaded_->holders(structures_, input.progress("finding holders"));
  loaded_->owner_index(structures_);
  groups({"class", "holder"}, Scope::reachable);
  if (!input.is_dump()) {
    groups({"class", "site"}, Scope::reachable);
    groups({"holder", "site"}, Scope::reachable);
  }
  announce("drawing the heap");
  picture_ = examine_state(*loaded_, HolderNames(holders()),
                           at_ ? cell_size_at(input.recording(), at_->collection) : 0);
  // A snapshot makes its index of ids once it has been asked often enough. That should not fall on a click.
  for (ObjectIndex object = 0; object < std::min(heap().size(), lookups_that_make_an_index); ++object)
    heap().find(heap().id(object));
  announce("finding values");
  Caveats told_when_asked;
  values_if_readable(input, loaded_->shared_snapshot(), told_when_asked);
}

Chain OpenState::chain(const std::vector<std::string>& names) {
  Chain types = chain_of(names, descriptions_);
  for (ClassifierType& type : types) {
    if (type.needs != Needs::snapshot) continue;
    if (!classifiers_.contains(type.name))
      classifiers_[type.name] = type.name == "root" ? root_groups(holders()) : holder_groups(holders());
    type = made_already(type, classifiers_[type.name]);
  }
  return input_.is_dump() ? types : ignoring_observations(types, input_.recording().collections());
}

ObjectFilter OpenState::filter(Scope scope) const {
  if (scope == Scope::everything) return filter_for(heap(), scope);
  return [&reach = loaded_->reach()](ObjectIndex object) { return is_strong(reach[object]); };
}

std::vector<Group> OpenState::count(const std::vector<std::string>& names, Scope scope) {
  // Finer groups add up to these without a pass over the heap, unless they are estimates.
  for (const KeptGroups& finer : kept_) {
    const std::size_t place =
        std::ranges::find(finer.names, names.size() == 1 ? names[0] : "") - finer.names.begin();
    if (place == finer.names.size() || finer.scope != scope || is_estimated(chain_of(finer.names))) continue;
    Groups sums;
    for (const Group& group : finer.groups) sums[{group.key[place]}] += group.amount;
    return largest_first(sums);
  }
  announce("counting objects");
  return largest_groups(heap(), chain(names), filter(scope));
}

const std::vector<Group>& OpenState::groups(const std::vector<std::string>& names, Scope scope) {
  const auto found = std::ranges::find_if(
      kept_, [&](const KeptGroups& each) { return each.names == names && each.scope == scope; });
  if (found != kept_.end()) {
    std::rotate(kept_.begin(), found, found + 1);
  } else {
    kept_.push_front({names, scope, count(names, scope)});
    if (kept_.size() > most_kept_groupings) kept_.pop_back();
  }
  return kept_.front().groups;
}

Scope scope_of(const Question& question) {
  return question.has("scope") && question.text("scope") == "all" ? Scope::everything : Scope::reachable;
}

}  // namespace heapreel
