// What a trace says about the recorded process, beyond what HotSpot's tables do.
#pragma once

#include <jvmti.h>

#include <cstdint>
#include <string>

namespace heapreel::agent {

/// The class, jar, module or source file that was started, without its arguments. Empty if the JVM was not
/// started by the `java` launcher.
std::string main_class(jvmtiEnv& jvmti);

/// The lowest of the user's, the control group's and the kernel's limits on threads; 0 if none is known.
std::uint64_t thread_limit();

}  // namespace heapreel::agent
