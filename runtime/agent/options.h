// The agent's options: `key=value`, joined by commas. In a value, `%2C` is a comma and `%25` a percent sign.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

#include "runtime/agent/observation_schedule.h"
#include "runtime/capture/capture_workers.h"
#include "runtime/detail/choice.h"
#include "tracing/format/description.h"

namespace heapreel::agent {

struct Options {
  std::filesystem::path output = "heapreel.reel";
  PointerMode pointers = PointerMode::all;
  SiteMode sites = SiteMode::sampled;
  std::optional<std::uint64_t> sample_interval;  ///< In bytes, with `sites=sampled`.
  std::optional<ObservationSchedule> observations;
  std::uint64_t max_size = 0;
  std::optional<std::chrono::nanoseconds> max_pause;
  bool final_gc = true;
  bool light = false;
  std::uint32_t value_length = 0;  ///< See RunInfo.
  detail::Choice detail;
  Shortcuts shortcuts = Shortcuts::where_quicker;

  // When to end the recording before the program ends.
  std::optional<std::uint64_t> collections;
  std::optional<std::chrono::nanoseconds> duration;
  std::optional<std::uint64_t> owner;  ///< A process, whose end ends the recording.
  bool stop = false;                   ///< End the recording that is under way.

  std::filesystem::path report;   ///< See Reporter.
  std::filesystem::path channel;  ///< The socket on which to serve the live shell.

  void make_light();

  /// The mean distance between two samples; 0 unless `sites=sampled`.
  std::uint64_t sample_interval_bytes() const {
    return sites == SiteMode::sampled ? sample_interval.value_or(256 << 10) : 0;
  }
};

/// Throws UsageError.
Options parse_options(std::string_view text);

}  // namespace heapreel::agent
