// The JDKs that the agent refuses, and that tests only take heap dumps from.
#pragma once

#include <cstdlib>
#include <optional>
#include <string>

#include "tests/support/jvms.h"

namespace heapreel::test {

/// The home of JDK 8 or 11, as HEAPREEL_TEST_JDK_8 or HEAPREEL_TEST_JDK_11 names it.
inline std::optional<std::string> old_jdk_home(int major) {
  const char* home = std::getenv(("HEAPREEL_TEST_JDK_" + std::to_string(major)).c_str());
  return home == nullptr || *home == '\0' ? std::nullopt : std::optional<std::string>(home);
}

/// The home of any JDK that the tests may use, old or not.
inline std::optional<std::string> jdk_home(int major) {
  for (const Jvm& jvm : jvms_with("Serial")) {
    if (jvm.major == major) return jvm.home;
  }
  return old_jdk_home(major);
}

}  // namespace heapreel::test
