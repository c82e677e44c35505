#include "analysis/query/state_store.h"

#include <algorithm>

#include "analysis/cache/cached_states.h"

namespace heapreel {
namespace {

constexpr std::size_t most_loaded_states = 4;
/// A state with its results takes about 100 bytes an object. Earlier states are kept only up to so many.
constexpr std::uint64_t most_earlier_objects = 20'000'000;

std::uint64_t objects_in(const std::deque<std::shared_ptr<LoadedState>>& states) {
  std::uint64_t objects = 0;
  for (const auto& state : states) objects += state->snapshot().size();
  return objects;
}

}  // namespace

ReplayOptions StateStore::replay_options(Identity identity) const {
  // A query that steps from state to state shows its own progress.
  return {identity == Identity::needed,
          [show = options_.progress("replaying")](std::size_t done, std::size_t total) {
            if (show && total > 2) show(done, total);
          },
          options_.cache ? keyframes_in(options_.cache) : nullptr};
}

Replay& StateStore::replay(const Recording& recording) {
  if (!replay_) replay_.emplace(recording, replay_options(Identity::needed));
  return *replay_;
}

Snapshot StateStore::rebuild(const Recording& recording, State state, Identity identity) {
  std::optional<Replay> from_keyframe;
  Replay& source = identity == Identity::needed ? replay(recording)
                                                : from_keyframe.emplace(recording, replay_options(identity));
  source.seek(state);
  return options_.one_question ? source.take_snapshot() : source.snapshot();
}

std::shared_ptr<LoadedState> StateStore::fetch(const Recording& recording, State state, Identity identity) {
  const auto rebuilt = [&] { return std::make_shared<const Snapshot>(rebuild(recording, state, identity)); };
  if (!options_.cache) return std::make_shared<LoadedState>(rebuilt());
  std::optional<CachedState> cached =
      load_state(*options_.cache, recording, state, identity == Identity::needed);
  if (!cached) cached = store_state(*options_.cache, recording, rebuilt());
  return std::make_shared<LoadedState>(cached->snapshot, options_.cache, cached->key);
}

std::shared_ptr<LoadedState> StateStore::load(const Recording& recording, State state, Identity identity) {
  // For many questions, one replay that goes on is cheaper than a new one for each.
  if (!options_.one_question) identity = Identity::needed;
  const auto found = std::ranges::find_if(loaded_, [&](const std::shared_ptr<LoadedState>& loaded) {
    const SnapshotData& data = loaded->snapshot().data();
    return data.state == state && (data.has_identity || identity == Identity::unused);
  });
  if (found != loaded_.end()) {
    std::rotate(loaded_.begin(), found, found + 1);
  } else {
    while (loaded_.size() == most_loaded_states || objects_in(loaded_) > most_earlier_objects)
      loaded_.pop_back();
    loaded_.push_front(fetch(recording, state, identity));
  }
  return loaded_.front();
}

void StateStore::extend(const Recording& longer) {
  if (replay_) replay_->extend(longer);
}

const hprof::Dump& StateStore::dump(const std::filesystem::path& path) {
  if (!dump_ && options_.cache) {
    const CachedDump cached = read_dump_through(*options_.cache, path, options_.dump);
    dump_ = cached.dump;
    dump_key_ = cached.key;
  }
  if (!dump_) dump_ = std::make_shared<const hprof::Dump>(hprof::read_dump(path, options_.dump));
  return *dump_;
}

std::shared_ptr<LoadedState> StateStore::load_dump(const std::filesystem::path& path) {
  const Snapshot& heap = dump(path).snapshot;
  if (loaded_.empty())
    loaded_.push_back(std::make_shared<LoadedState>(std::shared_ptr<const Snapshot>(dump_, &heap),
                                                    options_.cache, dump_key_));
  return loaded_.front();
}

}  // namespace heapreel
