// Sends a JVM one request through its attach socket, as `jcmd` does.
//
// A request is five strings that each end in a zero byte: the protocol's version, the command and three
// arguments. The JVM answers with a status on the first line and then the command's output, and hangs up.
#pragma once

#include <array>
#include <functional>
#include <string>

#include "runtime/launch/target_jvm.h"

namespace heapreel {

struct AttachAnswer {
  bool succeeded = false;
  std::string text;  ///< The JVM's words on one line, or why there are none.
};

/// The JVM's socket must be open. `while_waiting` is called now and then, and may throw to stop waiting.
AttachAnswer request_of_jvm(const TargetJvm& jvm, const std::string& command,
                            const std::array<std::string, 3>& arguments,
                            const std::function<void()>& while_waiting);

}  // namespace heapreel
