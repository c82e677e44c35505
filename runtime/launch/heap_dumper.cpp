#include "runtime/launch/heap_dumper.h"

#include <fmt/core.h>
#include <unistd.h>

#include <fstream>

#include "runtime/launch/attach_request.h"

namespace heapreel {

namespace fs = std::filesystem;

std::uint64_t resident_bytes(const TargetJvm& jvm) {
  std::uint64_t mapped = 0;
  std::uint64_t resident = 0;
  std::uint64_t of_files = 0;
  std::ifstream(fmt::format("/proc/{}/statm", jvm.pid())) >> mapped >> resident >> of_files;
  return (resident - of_files) * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

void dump_heap(const TargetJvm& jvm, const fs::path& file, const std::function<void()>& while_waiting) {
  const fs::path folder = fs::absolute(file).parent_path();
  jvm.must_share_folder(folder);
  jvm.open_socket(while_waiting);
  const AttachAnswer answer =
      request_of_jvm(jvm, "dumpheap", {fs::canonical(folder) / file.filename(), "-live"}, while_waiting);
  // A JVM that cannot write the file reports success all the same, but in other words.
  if (!answer.succeeded || answer.text.find("Heap dump file created") == std::string::npos)
    throw InputError(fmt::format("JVM {} did not write {}: {}", jvm.pid(), file.string(), answer.text));
}

}  // namespace heapreel
