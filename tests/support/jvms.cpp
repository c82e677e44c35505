#include "tests/support/jvms.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <sstream>

#include "tests/support/scratch_folder.h"

namespace heapreel::test {
namespace {

constexpr std::array collectors = {"Serial", "Parallel", "G1"};

}  // namespace

std::vector<std::string> Jvm::command(const std::vector<std::string>& arguments) const {
  // The JVM's warnings go to the standard output, and one comes by chance when two JVMs start together.
  return Words{tool("java"), "-XX:+Use" + collector + "GC", "-Xlog:disable"} +
         (collector == "Z" && major == 21 ? Words{"-XX:+ZGenerational"} : Words{}) + arguments;
}

bool tests_everything() { return std::getenv("HEAPREEL_TEST_ALL") != nullptr; }

std::vector<Jvm> jvms_with(const std::string& collector, int oldest) {
  const char* chosen = std::getenv("HEAPREEL_TEST_JDKS");
  std::istringstream homes(chosen != nullptr ? chosen : HEAPREEL_BUILD_JDK);
  std::vector<Jvm> jvms;
  for (std::string home; std::getline(homes, home, ':');) {
    const std::string release = read_file(home + "/release");
    const std::string key = "JAVA_VERSION=\"";
    const int major = std::stoi(release.substr(release.find(key) + key.size()));
    if (major >= oldest) jvms.push_back({home, major, collector});
  }
  return jvms;
}

std::vector<Jvm> every_jvm(int oldest) {
  std::vector<Jvm> jvms;
  for (const char* collector : collectors)
    std::ranges::copy(jvms_with(collector, oldest), std::back_inserter(jvms));
  return jvms;
}

std::vector<Jvm> concurrent_jvms(int oldest) {
  std::vector<Jvm> jvms = jvms_with("Shenandoah", oldest);
  std::ranges::copy(jvms_with("Z", std::max(oldest, 21)), std::back_inserter(jvms));
  return jvms;
}

std::vector<Jvm> some_jvms(unsigned turn, int oldest) {
  if (tests_everything()) return every_jvm(oldest);
  std::vector<Jvm> jvms;
  for (const char* collector : collectors) {
    const std::vector<Jvm> choice = jvms_with(collector, oldest);
    if (!choice.empty()) jvms.push_back(choice[turn++ % choice.size()]);
  }
  return jvms;
}

std::string agent_flag(const std::string& options) {
  const char* chosen = std::getenv("HEAPREEL_TEST_AGENT");
  return std::string("-agentpath:") + (chosen != nullptr ? chosen : HEAPREEL_AGENT) + "=" + options;
}

}  // namespace heapreel::test
