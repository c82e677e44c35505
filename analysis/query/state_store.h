// Loads the states of one trace or heap dump, and keeps the last few with their results. Large ones are also
// kept in the disk cache, if there is one. One thread at a time
// may use it.
#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "analysis/query/loaded_state.h"
#include "rebuild/heap/progress.h"
#include "rebuild/hprof/reader.h"
#include "rebuild/replay/replay.h"

namespace heapreel {

/// Whether an answer has ids, ages or sites in it. Without them a state is rebuilt from the nearest keyframe.
enum class Identity : std::uint8_t { unused, needed };

struct InputOptions {
  hprof::ReadOptions dump;
  /// Set it if only one question will be asked. The replay then gives its memory up to the state that it
  /// builds, and work that only later questions would use is skipped.
  bool one_question = false;
  /// Gives each long piece of work its Progress, which may throw to cancel it. `work` is such as `replaying`.
  std::function<Progress(const std::string& work)> progress = [](const std::string&) { return Progress(); };
  /// Null to do without. See analysis/cache/disk_cache.h.
  std::shared_ptr<DiskCache> cache;
};

class StateStore {
 public:
  explicit StateStore(InputOptions options) : options_(std::move(options)) {}

  const InputOptions& options() const { return options_; }

  /// Has identity, and stands wherever it was last left. Every call must pass the same trace.
  Replay& replay(const Recording& recording);
  std::shared_ptr<LoadedState> load(const Recording& recording, State state, Identity identity);
  /// Goes on with a later opening of the trace.
  void extend(const Recording& longer);

  /// These two read the file on first use.
  const hprof::Dump& dump(const std::filesystem::path& path);
  std::shared_ptr<LoadedState> load_dump(const std::filesystem::path& path);
  /// Null until the dump has been read.
  const hprof::DumpInfo* dump_info() const { return dump_ ? &dump_->info : nullptr; }
  /// Spares a second pass over a dump, unless another question may follow.
  void skip_thread_names() { options_.dump.thread_names = !options_.one_question; }

 private:
  ReplayOptions replay_options(Identity identity) const;
  std::shared_ptr<LoadedState> fetch(const Recording& recording, State state, Identity identity);
  Snapshot rebuild(const Recording& recording, State state, Identity identity);

  InputOptions options_;
  std::optional<Replay> replay_;
  std::shared_ptr<const hprof::Dump> dump_;
  std::optional<Digest> dump_key_;
  std::deque<std::shared_ptr<LoadedState>> loaded_;  ///< The most recently used first.
};

}  // namespace heapreel
