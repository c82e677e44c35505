// Opens the file that a user named as a trace, or says what it is instead.
#pragma once

#include <filesystem>

#include "tracing/format/file.h"

namespace heapreel {

/// A trace in gzip or zstd is unpacked into a temporary file, since a trace is not read front to back.
/// Throws InputError, with what to do, for a pipe and for a format that is easily taken for a trace or a
/// heap dump. Any other file is left for TraceReader to judge. Throws std::system_error as File does.
File open_trace_file(const std::filesystem::path& path);

}  // namespace heapreel
