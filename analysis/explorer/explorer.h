// Answers the page's questions about one trace or heap dump. It reads no other file but the cache.
//
// Questions about one state share an Input, which keeps the state. Questions that replay the whole trace get
// an Input each, so that they neither hold up the others nor keep their memory. Within each of the two kinds,
// one question is answered at a time.
#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <string>

#include "analysis/explorer/open_state.h"

namespace heapreel {

struct ExplorerOptions {
  InputOptions input;  ///< Its `progress` and `one_question` are not used.
  Descriptions descriptions = built_in_descriptions();
  /// Whether a JVM is being recorded into the trace right now. The overview is then made quickly, since it is
  /// made again and again beside that JVM.
  std::function<bool()> is_live = [] { return false; };
};

class Explorer {
 public:
  /// Throws InputError if `path` cannot be opened.
  Explorer(const std::filesystem::path& path, ExplorerOptions options);

  /// Returns JSON. Any number of threads may ask at once. Throws UsageError, InputError or Cancelled.
  std::string answer(const Question& question, const ProgressListener& listener);

 private:
  InputOptions input_options(const ProgressListener& listener, bool one_question) const;
  OpenState& state_for(const Question& question);
  std::string outline();
  std::string overview(const ProgressListener& listener);

  std::filesystem::path path_;
  ExplorerOptions options_;

  std::timed_mutex state_turn_;  ///< Guards the next four.
  ProgressListener state_listener_;
  Input input_;
  std::optional<OpenState> open_;
  std::string open_name_;

  std::timed_mutex trace_turn_;

  std::mutex mutex_;                    ///< Guards the rest, and is never held for long.
  std::optional<Recording> recording_;  ///< The trace as it was last seen. Empty for a dump.
  std::string overview_;
  std::string overview_key_;
};

}  // namespace heapreel
