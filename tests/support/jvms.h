// The JVMs that tests run on. HEAPREEL_TEST_JDKS names their homes; without it there is the build's own JDK.
#pragma once

#include <ostream>
#include <string>
#include <vector>

namespace heapreel::test {

using Words = std::vector<std::string>;

inline Words operator+(Words left, const Words& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

struct Jvm {
  std::string home;
  int major = 0;
  std::string collector;  ///< `Serial`, `Parallel`, `G1`, `Z` or `Shenandoah`.

  bool is_concurrent() const { return collector == "Z" || collector == "Shenandoah"; }
  std::string tool(const std::string& name) const { return home + "/bin/" + name; }
  /// `java`, the collector's flag, no log, and `arguments`.
  std::vector<std::string> command(const std::vector<std::string>& arguments) const;

  friend std::ostream& operator<<(std::ostream& out, const Jvm& jvm) {
    return out << "JDK " << jvm.major << " " << jvm.collector;
  }
};

/// HEAPREEL_TEST_ALL is set.
bool tests_everything();

/// Each JDK from `oldest` on with each collector.
std::vector<Jvm> every_jvm(int oldest = 0);
/// Each JDK and each collector at least once, in a pairing that `turn` chooses; all if `tests_everything`.
std::vector<Jvm> some_jvms(unsigned turn, int oldest = 0);
/// Each JDK from `oldest` on with each concurrent collector that the agent supports on it.
std::vector<Jvm> concurrent_jvms(int oldest = 0);
/// Each JDK from `oldest` on with this collector.
std::vector<Jvm> jvms_with(const std::string& collector, int oldest = 0);

/// `-agentpath:...=options`.
std::string agent_flag(const std::string& options);

}  // namespace heapreel::test
