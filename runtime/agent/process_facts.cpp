#include "runtime/agent/process_facts.h"

#include <sys/resource.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <vector>

#include "runtime/agent/memory_room.h"
#include "runtime/detail/jvmti_text.h"

namespace heapreel::agent {
namespace {

std::string property(jvmtiEnv& jvmti, const char* name) {
  char* value = nullptr;
  jvmti.GetSystemProperty(name, &value);
  return take_text(jvmti, value);
}

}  // namespace

std::string main_class(jvmtiEnv& jvmti) {
  const std::string command = property(jvmti, "sun.java.command");
  // With -jar, the class path is the jar, whose name may have spaces in it.
  std::string jar = property(jvmti, "java.class.path");
  if (!jar.empty() && (command + ' ').starts_with(jar + ' ')) return jar;
  std::istringstream words(command);
  std::string name;
  words >> name;
  if (name.starts_with("jdk.compiler/com.sun.tools.javac.launcher.")) words >> name;
  return name;
}

std::uint64_t thread_limit() {
  rlimit user{};
  // Root is exempt.
  const bool has_user_limit =
      getuid() != 0 && getrlimit(RLIMIT_NPROC, &user) == 0 && user.rlim_cur != RLIM_INFINITY;
  std::uint64_t lowest = has_user_limit ? user.rlim_cur : 0;
  std::vector<std::filesystem::path> files = control_groups("pids");
  for (std::filesystem::path& file : files) file /= "pids.max";
  files.insert(files.end(), {"/proc/sys/kernel/threads-max", "/proc/sys/kernel/pid_max"});
  for (const std::filesystem::path& file : files) {
    std::uint64_t limit = 0;
    if (std::ifstream(file) >> limit && (lowest == 0 || limit < lowest)) lowest = limit;
  }
  return lowest;
}

}  // namespace heapreel::agent
