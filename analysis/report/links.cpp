#include "analysis/report/links.h"
#include "analysis/classify/ranking.h"

namespace heapreel {

std::vector<LinkTable> link_tables(LoadedState& state, const Classifier& holders) {
  const ClassifierType& by_class = classifier_named("class");
  const ClassifierType& by_site = classifier_named("site");
  const ClassifierType by_holder = made_already(classifier_named("holder"), holders);
  std::vector<Chain> chains{{by_class, by_holder}};
  if (state.snapshot().data().has_identity)
    chains.insert(chains.end(), {{by_class, by_site}, {by_holder, by_site}});
  const auto is_reachable = [&reach = state.reach()](ObjectIndex object) { return is_strong(reach[object]); };
  std::vector<LinkTable> tables;
  tables.reserve(chains.size());
  for (const Chain& chain : chains)
    tables.push_back({names_of(chain), largest_groups(state.snapshot(), chain, is_reachable)});
  return tables;
}

ClassifierType made_already(ClassifierType type, Classifier classifier) {
  type.make = [made = std::move(classifier)](const ClassifierContext& /*context*/) { return made; };
  return type;
}

}  // namespace heapreel
