#include "runtime/launch/agent_report.h"

#include <utility>

#include "tracing/format/file.h"

namespace heapreel {

AgentReport::AgentReport(const std::filesystem::path& path, Notes notes) : notes_(std::move(notes)) {
  File::create(path);
  file_.open(path);
}

void AgentReport::read() {
  file_.clear();
  for (char letter = 0; file_.get(letter);) {
    if (letter != '\n') {
      line_ += letter;
      continue;
    }
    const std::string word = line_.substr(0, line_.find(' '));
    const std::string text = line_.substr(std::min(word.size() + 1, line_.size()));
    line_.clear();
    if (word == "started") started_ = true;
    if (word == "note") notes_(text);
    if (word == "stopped") stopped_ = text;
    if (word == "refused" && !started_) throw AgentRefused("the agent did not start: " + text);
  }
}

}  // namespace heapreel
