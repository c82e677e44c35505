#include "runtime/launch/jattach.h"

#include <sstream>

namespace heapreel {

Captured run_jattach(const TargetJvm& jvm, const std::filesystem::path& agent,
                     std::vector<std::string> request, const std::function<void()>& while_waiting) {
  const std::filesystem::path carried = agent.parent_path() / "jattach";
  request.insert(request.begin(), {std::filesystem::exists(carried) ? carried.string() : "jattach",
                                   std::to_string(jvm.pid())});
  return capture_child(request, while_waiting);
}

std::string reason_in(const std::string& output) {
  if (output.find("Unexpected EOF") != std::string::npos) return "it exited before it answered";
  std::istringstream lines(output);
  std::string reason;
  for (std::string line; std::getline(lines, line);) {
    if (line.empty() || line.starts_with("Connected to") || line.starts_with("JVM response code")) continue;
    reason += (reason.empty() ? "" : " ") + line;
  }
  return reason.empty() ? "it gave no reason" : reason;
}

}  // namespace heapreel
