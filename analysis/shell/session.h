// What the shell keeps from one command to the next.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "analysis/cli/context.h"
#include "analysis/query/listing_query.h"
#include "analysis/shell/live_jvm.h"

namespace heapreel::shell {

using Heap = std::shared_ptr<const Snapshot>;

struct CapturedState {
  Bookmark bookmark;
  std::string name;  ///< `after:7`.
  Amount size;
};

class Session {
 public:
  /// `jvm` is null where the arguments name a trace or a dump.
  Session(const Arguments& arguments, LiveJvm* jvm, Console& console);

  Input& input() { return *input_; }
  /// The state in view.
  Heap heap() { return input_->snapshot(chosen, Identity::needed); }
  /// Throws InputError for a dump.
  State state() const { return chosen ? *chosen : input_->last_state(); }

  bool is_live() { return jvm_ != nullptr && jvm_->is_recording(); }
  /// Throws UsageError if the shell has no JVM.
  LiveClient connect();
  /// Has the JVM collect, and waits for that to reach the trace.
  void collect();
  /// Returns the state after so many collections, once the trace has it.
  State await(std::uint64_t collections);

  /// The state that the user has gone to. Without one, the view follows the last state.
  std::optional<State> chosen;
  std::map<std::uint64_t, CapturedState> captured;
  std::uint64_t last_capture = 0;
  /// Set while `keepObjectsAlive` is on: the state that was in view then.
  std::optional<State> keeping_since;
  bool is_gc_disabled = false;
  /// Nothing has been run in the JVM, and the user has done nothing else, since `gc`.
  bool has_just_collected = false;
  /// For the long listings; 0 is none.
  std::size_t row_limit = 0;

 private:
  LiveJvm* jvm_;
  std::unique_ptr<Input> input_;
};

}  // namespace heapreel::shell
