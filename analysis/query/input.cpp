#include "analysis/query/input.h"

#include <fmt/format.h>

#include "analysis/query/light_trace.h"
#include "tracing/format/errors.h"

namespace heapreel {

Input::Input(const std::filesystem::path& path, InputOptions options)
    : path_(path), states_(std::move(options)) {
  if (!hprof::is_hprof(path)) recording_.emplace(path);
  const hprof::ReadOptions& for_dump = states_.options().dump;
  if (recording_ && (for_dump.layout || for_dump.dump != 0))
    throw UsageError(fmt::format("{} is a trace: --layout and --dump are for heap dumps", path.string()));
}

Caveats Input::caveats() const {
  if (recording_) return coverage_caveats(*recording_);
  Caveats caveats;
  if (const hprof::DumpInfo* info = states_.dump_info()) {
    for (const std::string& warning : info->warnings) caveats.push_back({CaveatKind::dump, warning});
  }
  return caveats;
}

const Recording& Input::recording() const {
  if (!recording_)
    throw InputError(fmt::format("{} is a heap dump, and this needs a recorded trace", path_.string()));
  return *recording_;
}

State Input::last_state() const {
  const std::size_t collections = recording().collections().size();
  if (collections == 0)
    throw InputError(fmt::format("{} holds no collection, so it has no state of the heap", path_.string()));
  return State::at_ordinal(collections * 2 - 1);
}

std::optional<State> Input::resolve(std::optional<State> at) const {
  if (at && !is_dump()) refuse_if_missing(recording(), *at);
  if (!is_dump()) return at ? *at : last_state();
  if (at) throw UsageError(fmt::format("{} is a heap dump, which has one state", path_.string()));
  return std::nullopt;
}

std::shared_ptr<LoadedState> Input::load(std::optional<State> at, Identity identity) {
  const std::optional<State> state = resolve(at);
  return state ? states_.load(recording(), *state, identity) : states_.load_dump(path_);
}

std::shared_ptr<const Structures> Input::structures(const Descriptions& descriptions) {
  return kept(key_of(descriptions), [&] { return Structures(catalog(), descriptions); });
}

void Input::refresh() {
  if (is_dump() || recording().complete()) return;
  Recording longer = recording().refreshed();
  // A new recording may have taken the trace's name, and dropping a segment shifts every GcIndex.
  const bool has_only_grown = longer.run().start_unix_ns == recording().run().start_unix_ns &&
                              longer.dropped_collections() == recording().dropped_collections() &&
                              longer.collections().size() >= recording().collections().size();
  if (!has_only_grown) {
    kept_.clear();
    states_ = StateStore(states_.options());
  } else {
    if (longer.file_bytes() != recording().file_bytes()) kept_.clear();
    states_.extend(longer);
  }
  recording_ = std::move(longer);
}

std::string key_of(const Descriptions& descriptions) {
  std::string key;
  for (const Description& line : descriptions)
    key += fmt::format("{} {} {}\n", raw(line.kind), line.pattern, fmt::join(line.words, " "));
  return key;
}

}  // namespace heapreel
