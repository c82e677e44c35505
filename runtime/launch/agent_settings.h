// What the agent is told, and where it is.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tracing/format/description.h"

namespace heapreel {

struct AgentSettings {
  std::filesystem::path output;
  PointerMode pointers = PointerMode::all;
  SiteMode sites = SiteMode::sampled;
  std::optional<std::uint64_t> sample_interval;  ///< In bytes.
  std::string observe_every;  ///< `auto`, or a time such as `200ms`. Empty for no observations.
  std::optional<std::uint64_t> max_size;
  std::optional<std::chrono::nanoseconds> max_pause;
  bool final_gc = true;
  bool light = false;
  std::uint32_t value_length = 0;   ///< See RunInfo.
  std::vector<std::string> detail;  ///< `access`, `calls`.
  std::string include;              ///< A class pattern; empty for the agent's default.

  // For a recording that ends before the program does.
  std::optional<std::uint64_t> gcs;
  std::optional<std::chrono::nanoseconds> duration;
  std::optional<int> owner;       ///< The process whose death ends it.
  std::filesystem::path report;   ///< See AgentReport.
  std::filesystem::path channel;  ///< The socket for the live shell.
};

/// `output=/tmp/a%20b.reel,pointers=live,...`: what follows the agent's path. It has no space or quote in it.
std::string agent_options(const AgentSettings& settings);

/// The agent that was built or installed with this program, unless `HEAPREEL_AGENT` names another. Throws
/// InputError if it is not there.
std::filesystem::path find_agent();

}  // namespace heapreel
