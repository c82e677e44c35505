#include "analysis/explorer/open_state.h"

#include <algorithm>

#include "analysis/classify/by_age.h"
#include "analysis/classify/by_owner.h"
#include "analysis/query/value_cells.h"
#include "analysis/report/links.h"

namespace heapreel {
namespace {

constexpr std::size_t most_kept_groupings = 12;

}  // namespace

OpenState::OpenState(Input& input, std::optional<State> at, const Descriptions& descriptions)
    : input_(input), at_(input.resolve(at)), descriptions_(descriptions) {
  announce(input.is_dump() ? "reading the dump" : "rebuilding the heap");
  loaded_ = input.load(at_, Identity::needed);
  structures_ = input.structures(descriptions);
  announce("finding what is reachable");
  loaded_->reach();
  announce("finding dominators");
  loaded_->dominators();
  announce("finding holders");
  groups({"class", "holder"}, Scope::reachable);
  announce("counting objects");
  if (!input.is_dump()) {
    groups({"class", "site"}, Scope::reachable);
    groups({"holder", "site"}, Scope::reachable);
  }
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

const std::vector<Group>& OpenState::groups(const std::vector<std::string>& names, Scope scope) {
  const auto found = std::ranges::find_if(
      kept_, [&](const KeptGroups& each) { return each.names == names && each.scope == scope; });
  if (found != kept_.end()) {
    std::rotate(kept_.begin(), found, found + 1);
  } else {
    kept_.push_front({names, scope, largest_groups(heap(), chain(names), filter(scope))});
    if (kept_.size() > most_kept_groupings) kept_.pop_back();
  }
  return kept_.front().groups;
}

Scope scope_of(const Question& question) {
  return question.has("scope") && question.text("scope") == "all" ? Scope::everything : Scope::reachable;
}

}  // namespace heapreel
