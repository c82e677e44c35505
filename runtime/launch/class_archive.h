// HotSpot refuses to start with a native agent if it is to write a class data sharing (CDS) archive. It
// checks that before it loads the agent, so only whoever starts it can know.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace heapreel {

/// The flag, such as `-XX:ArchiveClassesAtExit`, that would have a JVM of this command write an archive. It
/// is looked for in the command's words, the environment, and the scripts and option files that those name.
std::optional<std::string> class_archive_flag(const std::vector<std::string>& command);

}  // namespace heapreel
