#include "runtime/launch/agent_settings.h"

#include <fmt/core.h>

#include <cctype>
#include <cstdlib>

#include "tracing/format/errors.h"

namespace heapreel {
namespace {

namespace fs = std::filesystem;

std::string escaped(std::string_view value) {
  std::string text;
  for (const unsigned char byte : value) {
    const bool is_plain = std::isalnum(byte) != 0 || byte == '/' || byte == '.' || byte == '_' || byte == '-';
    text += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return text;
}

}  // namespace

std::string agent_options(const AgentSettings& settings) {
  std::string options = fmt::format("output={},pointers={},sites={},final-gc={}",
                                    escaped(fs::absolute(settings.output).string()),
                                    name_of(settings.pointers), name_of(settings.sites), settings.final_gc);
  if (settings.light) options += ",light=true";
  if (settings.value_length > 0) options += fmt::format(",values={}", settings.value_length);
  if (settings.sample_interval) options += fmt::format(",sample-interval={}", *settings.sample_interval);
  if (!settings.observe_every.empty()) options += ",observe-every=" + escaped(settings.observe_every);
  if (settings.max_size) options += fmt::format(",max-size={}", *settings.max_size);
  if (settings.max_pause) options += fmt::format(",max-pause={}ns", settings.max_pause->count());
  for (const std::string& detail : settings.detail) {
    options.append(&detail == settings.detail.data() ? ",detail=" : "+").append(escaped(detail));
  }
  if (!settings.include.empty()) options += ",include=" + escaped(settings.include);
  if (settings.gcs) options += fmt::format(",gcs={}", *settings.gcs);
  if (settings.duration) options += fmt::format(",duration={}ns", settings.duration->count());
  if (settings.owner) options += fmt::format(",owner={}", *settings.owner);
  if (!settings.report.empty()) options += ",report=" + escaped(settings.report.string());
  if (!settings.channel.empty()) options += ",channel=" + escaped(settings.channel.string());
  return options;
}

fs::path find_agent() {
  const char* chosen = std::getenv("HEAPREEL_AGENT");
  const bool is_chosen = chosen != nullptr && *chosen != '\0';
  const fs::path prefix = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
  const fs::path installed = prefix / "lib/heapreel/libheapreel.so";
  const fs::path own = fs::exists(installed) ? installed : prefix / "lib/libheapreel.so";
  const fs::path agent = is_chosen ? fs::path(chosen) : own;
  if (!fs::is_regular_file(agent)) {
    throw InputError(fmt::format("the agent is not at {}: set HEAPREEL_AGENT to the path of libheapreel.so",
                                 agent.string()));
  }
  return fs::absolute(agent);
}

}  // namespace heapreel
