#include "runtime/launch/class_archive.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <set>
#include <sstream>
#include <string_view>

#include "runtime/launch/process_table.h"

namespace heapreel {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 4> archive_flags{
    "-XX:ArchiveClassesAtExit", "-XX:+AutoCreateSharedArchive", "-XX:+RecordDynamicDumpInfo", "-Xshare:dump"};
constexpr std::uintmax_t largest_file = 1 << 20;

/// The script or option file that a word names; otherwise empty.
std::string file_named_by(const std::string& word) {
  if (word.starts_with('@')) return word.substr(1);
  if (word.starts_with("-XX:VMOptionsFile=") || word.starts_with("-XX:Flags="))
    return word.substr(word.find('=') + 1);
  return word.ends_with(".sh") ? word : "";
}

fs::path in_search_path(const std::string& program) {
  const char* path = std::getenv("PATH");
  std::istringstream folders(path == nullptr || program.find('/') != std::string::npos ? "" : path);
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (access((fs::path(folder) / program).c_str(), X_OK) == 0) return fs::path(folder) / program;
  }
  return program;
}

class Search {
 public:
  void in_text(std::string text) {
    for (const std::string_view flag : archive_flags) {
      // A file behind -XX:Flags leaves out the prefix.
      if (text.find(flag.substr(flag.starts_with("-XX:") ? 4 : 0)) != std::string::npos) found = flag;
    }
    in_file(file_named_by(text));
    std::erase_if(text, [](char letter) { return letter == '"' || letter == '\''; });
    for (const std::string& word : words_of(text)) in_file(file_named_by(word));
  }

  void in_file(const fs::path& path) {
    std::error_code unreadable;
    if (fs::file_size(path, unreadable) > largest_file || !files_.insert(path).second) return;
    const std::string text = content_of(path);
    std::istringstream lines(text.find('\0') == std::string::npos ? text : "");
    for (std::string line; std::getline(lines, line);) {
      const std::size_t start = line.find_first_not_of(" \t");
      if (start != std::string::npos && line[start] != '#') in_text(line);
    }
  }

  std::optional<std::string> found;

 private:
  std::set<fs::path> files_;
};

}  // namespace

std::optional<std::string> class_archive_flag(const std::vector<std::string>& command) {
  Search search;
  search.in_file(in_search_path(command.at(0)));
  for (const std::string& word : command) search.in_text(word);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    search.in_text(std::string(variable.substr(variable.find('=') + 1)));
  }
  return search.found;
}

}  // namespace heapreel
