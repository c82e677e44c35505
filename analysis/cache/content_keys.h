// Keys that follow from what an input holds, not from its name or its time. A copy has the same keys, and a
// file that was replaced has others.
#pragma once

#include <optional>

#include "analysis/cache/digest.h"
#include "rebuild/hprof/reader.h"
#include "rebuild/replay/recording.h"

namespace heapreel {

/// One for each collection: of the classes, and of the checksums of all chunks up to its own. It reads
/// nothing, and the keys stay the same while a trace grows without new classes.
std::vector<Digest> keys_of_collections(const Recording& recording);
Digest key_of_state(const Recording& recording, State state);

/// Of the whole file and the options. Empty if it is no regular file, or cannot be read.
std::optional<Digest> key_of_dump(const std::filesystem::path& path, const hprof::ReadOptions& options);

/// For a result that follows from what `source` stands for. `what` names it, with its options.
inline Digest key_of_result(Digest source, const std::string& what) { return digest_of(source, what); }

}  // namespace heapreel
