#include "runtime/launch/agent_command.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/launch/child.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view tool_options = "JAVA_TOOL_OPTIONS=";

/// The JVM splits `JAVA_TOOL_OPTIONS` at spaces. It knows both kinds of quote, and no backslash.
std::string as_one_option(const std::string& option) {
  if (option.find_first_of(" \t\n\v\f\r'\"") == std::string::npos) return option;
  std::string quoted = "\"";
  for (const char letter : option) quoted += letter == '"' ? std::string(R"("'"'")") : std::string(1, letter);
  return quoted += '"';
}

}  // namespace

AgentCommand::AgentCommand(std::vector<std::string> command, const fs::path& agent,
                           const AgentSettings& settings)
    : words_(std::move(command)), environment_(own_environment()) {
  const std::string option =
      fmt::format("-agentpath:{}={}", loadable_path(agent).string(), agent_options(settings));
  if (fs::path(words_.at(0)).filename() == "java") {
    words_.insert(words_.begin() + 1, option);
    return;
  }
  const auto given = std::ranges::find_if(
      environment_, [](const std::string& entry) { return entry.starts_with(tool_options); });
  std::string& options =
      given == environment_.end() ? environment_.emplace_back(tool_options) : given->append(" ");
  options += as_one_option(option);
}

/// The JVM takes the first `=` as the end of the path, so such a path is reached through a link. The link is
/// to the folder, where the agent's own libraries may be too.
fs::path AgentCommand::loadable_path(const fs::path& agent) {
  if (agent.string().find('=') == std::string::npos) return agent;
  const fs::path link = link_folder_.emplace().path() / "lib";
  if ((link / agent.filename()).string().find('=') != std::string::npos) {
    throw InputError(fmt::format("a JVM cannot load {}, because of the '=' in its path", agent.string()));
  }
  fs::create_directory_symlink(agent.parent_path(), link);
  return link / agent.filename();
}

}  // namespace heapreel
