// The manual, held against the program's own help.
#include <gmock/gmock.h>

#include <map>
#include <regex>
#include <set>

#include "tests/research/study.h"

namespace heapreel::test {
namespace {

namespace fs = std::filesystem;

/// The first group of each match.
std::set<std::string> matches(const std::string& text, const char* pattern) {
  const std::regex expression(pattern);
  std::set<std::string> found;
  for (std::sregex_iterator match(text.begin(), text.end(), expression), end; match != end; ++match)
    found.insert((*match)[1]);
  return found;
}

std::set<std::string> options_in(const std::string& text) { return matches(text, "(--[a-z][a-z-]*)"); }

class Manual : public testing::Test {
 protected:
  Manual() {
    pages_[source_path("README.md")] = read_file(source_path("README.md"));
    for (const fs::directory_entry& file : fs::directory_iterator(source_path("docs"))) {
      if (file.path().extension() == ".md") pages_[file.path()] = read_file(file.path());
    }
    for (const auto& [path, text] : pages_) all_ += text;
    const std::string program = build_path("bin/heapreel");
    for (const std::string& command : matches(run({program, "--help"}).out, "\n  (?!heapreel)([a-z]+) "))
      help_[command] = run({program, command, "--help"}).out;
  }

  std::map<fs::path, std::string> pages_;
  std::string all_;
  std::map<std::string, std::string> help_;  ///< By command.
};

TEST_F(Manual, HasEveryCommandAndOption) {
  ASSERT_GT(help_.size(), 20U);
  const std::string reference = pages_[source_path("docs/commands.md")];
  const std::set<std::string> documented = options_in(all_);
  for (const auto& [command, help] : help_) {
    EXPECT_NE(reference.find("[`" + command + "`]"), std::string::npos) << command;
    for (const std::string& option : options_in(help))
      EXPECT_TRUE(documented.contains(option)) << command << " " << option;
  }
  const std::set<std::string> agent_options =
      matches(read_file(source_path("runtime/agent/options.cpp")), "key == \"([a-z-]+)\"");
  ASSERT_GT(agent_options.size(), 10U);
  for (const std::string& option : agent_options)
    EXPECT_NE(reference.find("`" + option + "="), std::string::npos) << option;
}

TEST_F(Manual, ShowsOnlyCommandsAndOptionsThatExist) {
  const std::set<std::string> shown =
      matches(all_, "(?:\n    (?:\\$ )?(?:build/bin/)?|`)heapreel ([a-z]+ [^\n`|]*)");
  ASSERT_GT(shown.size(), 30U);
  for (const std::string& line : shown) {
    const auto help = help_.find(line.substr(0, line.find(' ')));
    ASSERT_NE(help, help_.end()) << line;
    const std::set<std::string> known = options_in(help->second);
    for (const std::string& option : options_in(line.substr(0, line.find(" -- "))))
      EXPECT_TRUE(known.contains(option)) << line;
  }
}

// The commands that name another program's classes or fields, and those that wait for a user, are left out.
TEST_F(Manual, ItsCommandsOnATraceOrADumpWork) {
  const Study study(first_jvm("G1"), {dataset("cases/two_owners")});
  study.text({"export", "--as", "hprof", "-o", "app.hprof"});
  const std::regex needs_more("^(record|open|shell|sql|show) |Session|ManagerBase");
  std::size_t ran = 0;
  for (const std::string& line :
       matches(all_, R"(\n    (?:\$ )?heapreel ([a-z]+ (?:run\.reel|app\.hprof)(?= |\n)[^\n|&#]*))")) {
    if (std::regex_search(line, needs_more)) continue;
    const RunResult result =
        run({"sh", "-c", "\"$0\" " + line, build_path("bin/heapreel")}, {.folder = study.path("")});
    EXPECT_EQ(result.status, 0) << line << ": " << result.err;
    ++ran;
  }
  EXPECT_GT(ran, 15U);
}

TEST_F(Manual, HasNoBrokenLink) {
  for (const auto& [path, text] : pages_) {
    for (const std::string& link : matches(text, R"(\]\((?!https?:)([^) ]+)\))")) {
      const std::size_t mark = std::min(link.find('#'), link.size());
      const fs::path target = mark == 0 ? path : path.parent_path() / link.substr(0, mark);
      EXPECT_TRUE(fs::exists(target)) << path << ": " << link;
      if (mark == link.size() || !fs::exists(target)) continue;
      std::set<std::string> anchors;
      for (std::string heading : matches(read_file(target), "(?:^|\n)#+ ([^\n]+)")) {
        std::erase_if(heading, [](unsigned char letter) {
          return std::isalnum(letter) == 0 && letter != ' ' && letter != '-' && letter != '_';
        });
        for (char& letter : heading) letter = letter == ' ' ? '-' : static_cast<char>(std::tolower(letter));
        anchors.insert(heading);
      }
      EXPECT_TRUE(anchors.contains(link.substr(mark + 1))) << path << ": " << link;
    }
  }
}

}  // namespace
}  // namespace heapreel::test
