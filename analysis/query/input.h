// An opened trace or heap dump, which every query is asked of. It keeps states and results from one question
// to the next. One thread at a time may use it.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <typeindex>
#include <utility>

#include "analysis/query/caveats.h"
#include "analysis/query/state_store.h"

namespace heapreel {

class Input {
 public:
  /// The content says what `path` is. Throws InputError.
  explicit Input(const std::filesystem::path& path, InputOptions options = {});

  const std::filesystem::path& path() const { return path_; }
  bool is_dump() const { return !recording_; }
  const Catalog& catalog() { return is_dump() ? dump().snapshot.catalog() : *recording().catalog(); }
  /// What holds for every answer. A dump's caveats are known once it has been read.
  Caveats caveats() const;

  // These three throw InputError for a dump.
  const Recording& recording() const;
  /// Has identity, shows progress on a long seek, and stands wherever the last query left it.
  Replay& replay() { return states_.replay(recording()); }
  /// Also throws for a trace that has no collection.
  State last_state() const;

  /// Only for a dump. It is read on first use.
  const hprof::Dump& dump() { return states_.dump(path_); }

  /// `at`, or by default the last state. Empty for a dump, which throws UsageError if `at` is set.
  std::optional<State> resolve(std::optional<State> at) const;
  /// The heap at `resolve(at)`.
  std::shared_ptr<LoadedState> load(std::optional<State> at, Identity identity);
  std::shared_ptr<const Snapshot> snapshot(std::optional<State> at, Identity identity) {
    return load(at, identity)->shared_snapshot();
  }
  StateStore& states() { return states_; }

  /// The same object for as long as the descriptions and the catalog stay the same.
  std::shared_ptr<const Structures> structures(const Descriptions& descriptions = built_in_descriptions());

  /// Keeps what `compute` returns, and returns that again for as long as `key` and the trace stay the same.
  /// `key` spells out whatever the result depends on. One result of each type is kept.
  template <typename Compute, typename Result = std::invoke_result_t<Compute>>
  std::shared_ptr<const Result> kept(const std::string& key, Compute compute) {
    const auto found = kept_.find(typeid(Result));
    if (found != kept_.end() && found->second.first == key)
      return std::static_pointer_cast<const Result>(found->second.second);
    auto result = std::make_shared<const Result>(compute());
    kept_[typeid(Result)] = {key, result};
    return result;
  }

  /// For a long piece of work, such as `auditing`.
  Progress progress(const std::string& work) const { return states_.options().progress(work); }

  /// Takes in what a growing trace has gained. References from `recording` and `replay` end here.
  void refresh();

 private:
  std::filesystem::path path_;
  std::optional<Recording> recording_;
  StateStore states_;
  std::map<std::type_index, std::pair<std::string, std::shared_ptr<const void>>> kept_;
};

/// A key for `Input::kept`, for a result that depends on the descriptions.
std::string key_of(const Descriptions& descriptions);

}  // namespace heapreel
