// The state that the page is looking at, with all that makes a click within it quick.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/classify/census.h"
#include "analysis/explorer/question.h"
#include "analysis/query/input.h"
#include "analysis/report/examination.h"

namespace heapreel {

/// One thread at a time may use it.
class OpenState {
 public:
  /// Loads the state, and works out its dominators, its holders, its picture and its most wanted groups.
  /// `input` and `descriptions` must outlive it.
  OpenState(Input& input, std::optional<State> at, const Descriptions& descriptions);

  Input& input() const { return input_; }
  /// Empty for a dump.
  std::optional<State> at() const { return at_; }
  const Descriptions& descriptions() const { return descriptions_; }
  LoadedState& loaded() const { return *loaded_; }
  const Snapshot& heap() const { return loaded_->snapshot(); }
  const Structures& structures() const { return *structures_; }
  Holders& holders() const { return loaded_->holders(structures_); }
  const ExaminedState& picture() const { return picture_; }
  /// For a piece of work that has no steps. Throws Cancelled if the asker has gone.
  void announce(const std::string& work) const { input_.progress(work)(0, 0); }

  /// As `chain_of`, but `holder` and `root` do not search the heap again.
  Chain chain(const std::vector<std::string>& names);
  ObjectFilter filter(Scope scope) const;
  /// Most bytes first. The last few results are kept, and the reference ends at the next call.
  const std::vector<Group>& groups(const std::vector<std::string>& names, Scope scope);

 private:
  struct KeptGroups {
    std::vector<std::string> names;
    Scope scope{};
    std::vector<Group> groups;
  };

  std::vector<Group> count(const std::vector<std::string>& names, Scope scope);

  Input& input_;
  std::optional<State> at_;
  const Descriptions& descriptions_;
  std::shared_ptr<LoadedState> loaded_;
  std::shared_ptr<const Structures> structures_;
  ExaminedState picture_;
  std::map<std::string, Classifier> classifiers_;
  std::deque<KeptGroups> kept_;  ///< The most recently used first.
};

/// The question's `scope`: `all`, or else what is reachable.
Scope scope_of(const Question& question);

}  // namespace heapreel
