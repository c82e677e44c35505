#include "runtime/launch/trace_place.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "tracing/format/errors.h"

namespace heapreel {
namespace {

namespace fs = std::filesystem;

/// A dangling link counts: the agent would not write through it.
bool is_taken(const fs::path& path) {
  std::error_code unknown;
  return fs::exists(fs::symlink_status(path, unknown));
}

/// A folder must hold nothing but the segments of a trace, whose names are numbers.
bool is_replaceable(const fs::path& path) {
  if (!fs::is_directory(path)) return !fs::is_other(path);
  return std::all_of(
      fs::directory_iterator(path), fs::directory_iterator(), [](const fs::directory_entry& entry) {
        return entry.is_regular_file() && entry.path().extension() == ".reel" &&
               entry.path().stem().string().find_first_not_of("0123456789") == std::string::npos;
      });
}

/// Whether `name` is NAME.PID.reel for the trace called `first`.
bool is_further_trace(const fs::path& name, const fs::path& first) {
  const std::string pid = name.stem().extension().string();
  return name.extension() == ".reel" && pid.size() > 1 &&
         pid.find_first_not_of("0123456789-", 1) == std::string::npos &&
         (name.stem().stem() == first.stem() || name.stem().stem() == first);
}

}  // namespace

TracePlace::TracePlace(const fs::path& path, bool replace)
    : path_(path.has_filename() ? path : path.parent_path()) {
  if (path_.empty()) throw UsageError("the trace's name is empty");
  if (path_ == "-" || path_ == "/dev/stdout")
    throw UsageError("a trace cannot go to the standard output: name a file");
  further_traces_before_ = further_traces();
  if (!is_taken(path_)) return;
  if (!is_replaceable(path_)) {
    throw UsageError(
        fmt::format("{} is not a trace and will not be replaced: choose another name", path_.string()));
  }
  if (!replace) throw UsageError(fmt::format("{} exists: add --force to replace it", path_.string()));
  const fs::path aside = fmt::format("{}.{}.old", path_.string(), getpid());
  std::error_code error;
  fs::rename(path_, aside, error);
  if (error) throw InputError(fmt::format("cannot replace {}: {}", path_.string(), error.message()));
  aside_ = aside;
}

TracePlace::~TracePlace() {
  if (aside_.empty()) return;
  std::error_code ignored;
  if (has_new_trace()) {
    fs::remove_all(aside_, ignored);
  } else {
    fs::remove(path_, ignored);
    fs::rename(aside_, path_, ignored);
  }
}

bool TracePlace::has_new_trace() const {
  std::error_code missing;
  return !fs::is_empty(path_, missing) && !missing;
}

std::set<fs::path> TracePlace::further_traces() const {
  std::set<fs::path> traces;
  std::error_code unreadable;
  for (const fs::path& entry : fs::directory_iterator(fs::absolute(path_).parent_path(), unreadable)) {
    if (is_further_trace(entry.filename(), path_.filename()))
      traces.insert(path_.parent_path() / entry.filename());
  }
  return traces;
}

std::vector<fs::path> TracePlace::written() const {
  std::vector<fs::path> traces;
  if (has_new_trace()) traces.push_back(path_);
  std::ranges::set_difference(further_traces(), further_traces_before_, std::back_inserter(traces));
  return traces;
}

fs::path unused_trace_name() {
  fs::path name = "run.reel";
  for (int number = 2; is_taken(name); ++number) name = fmt::format("run-{}.reel", number);
  return name;
}

}  // namespace heapreel
