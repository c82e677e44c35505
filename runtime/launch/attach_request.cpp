#include "runtime/launch/attach_request.h"

#include <sstream>
#include <system_error>

#include "runtime/live/connection.h"

namespace heapreel {
namespace {

AttachAnswer answer_in(const std::string& reply) {
  std::istringstream lines(reply);
  std::string status;
  if (!std::getline(lines, status)) return {false, "it exited before it answered"};
  std::string text;
  for (std::string line; std::getline(lines, line);) {
    if (!line.empty()) text += (text.empty() ? "" : " ") + line;
  }
  return {status == "0", text.empty() ? "it gave no reason" : text};
}

}  // namespace

AttachAnswer request_of_jvm(const TargetJvm& jvm, const std::string& command,
                            const std::array<std::string, 3>& arguments,
                            const std::function<void()>& while_waiting) {
  std::string request = std::string("1") + '\0' + command + '\0';
  for (const std::string& argument : arguments) request += argument + '\0';
  std::optional<live::Connection> connection;
  try {
    connection.emplace(jvm.attach_socket());
    if (!connection->is_from_own_user()) return {false, "its attach socket belongs to another user"};
    connection->send_bytes(request);
  } catch (const std::system_error& error) {
    return {false, "its attach socket cannot be reached: " + error.code().message()};
  }
  std::string reply;
  for (char letter = 0;; reply += letter) {
    while (!connection->is_ready(50)) while_waiting();
    if (!connection->read(&letter, 1)) return answer_in(reply);
  }
}

}  // namespace heapreel
