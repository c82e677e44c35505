// Each way of installing the default build, tried outside the checkout in a path with a space. The scripts
// beside this file test the other builds.
#include <gmock/gmock.h>

#include <filesystem>
#include <set>
#include <sstream>

#include "tests/support/process.h"
#include "tests/support/scratch_folder.h"

namespace heapreel::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

constexpr const char* leaking_program = "@" BUILD_FOLDER "/datasets/cases/listener.args";
constexpr const char* consumer_project = SOURCE_FOLDER "/tests/install/consumer";

Words split(const std::string& text, char separator) {
  Words parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

std::string output_of(const Words& command, const RunOptions& options = {}) {
  const RunResult result = run(command, options);
  if (result.status != 0)
    throw std::runtime_error(testing::PrintToString(command) + " failed:\n" + result.out + result.err);
  return result.out;
}

class Install : public testing::Test {
 protected:
  Install() { fs::create_directory(folder_); }

  /// Installs in one place and moves the tree to another.
  void install() const {
    output_of({CMAKE, "--install", BUILD_FOLDER, "--prefix", folder_ / "first place"});
    fs::rename(folder_ / "first place", tree_);
  }

  fs::path make_deb() const {
    output_of({CPACK, "--config", std::string(BUILD_FOLDER) + "/CPackConfig.cmake", "-B", folder_});
    for (const fs::path& file : fs::directory_iterator(folder_)) {
      if (file.extension() == ".deb") return file;
    }
    throw std::runtime_error("CPack made no .deb");
  }

  void record(const std::string& heapreel) const {
    output_of({heapreel, "record", "-o", trace_, "--", "java", "-Dflatout=true", leaking_program},
              {.folder = folder_});
  }

  void expect_to_find_the_leak(const std::string& heapreel) const {
    record(heapreel);
    const RunResult leaks = run({heapreel, "leaks", trace_, "--check"});
    EXPECT_EQ(leaks.status, 1) << leaks.err;
    EXPECT_THAT(leaks.out, HasSubstr("Client.observers"));
  }

  /// Builds the consumer project, and has it count the objects that the program leaked.
  void expect_consumer_to_work(Words settings) const {
    settings.insert(settings.begin(), {CMAKE, "-S", folder_ / "consumer", "-B", build_, "-G", "Ninja"});
    fs::copy(consumer_project, folder_ / "consumer");
    output_of(settings);
    output_of({CMAKE, "--build", build_, "--parallel", "2"});
    record(BUILD_FOLDER "/bin/heapreel");
    EXPECT_EQ(output_of({build_ / "count_class", trace_, "Watch"}), "3000\n");
  }

  /// What the installed completion offers for the last of `words`.
  Words completions(const Words& words) const {
    Words command{"bash", "-c",
                  R"(source "$0"; COMP_WORDS=(heapreel "$@"); COMP_CWORD=$#; _heapreel
                     for word in "${COMPREPLY[@]}"; do echo "$word"; done)",
                  tree_ / "share/bash-completion/completions/heapreel"};
    command.insert(command.end(), words.begin(), words.end());
    return split(output_of(command), '\n');
  }

  const ScratchFolder scratch_;
  const fs::path folder_ = scratch_.path() / "with space";
  const fs::path tree_ = folder_ / "heap reel";
  const fs::path build_ = folder_ / "build";
  const std::string heapreel_ = tree_ / "bin/heapreel";
  const std::string trace_ = folder_ / "a run.reel";
};

TEST_F(Install, AMovedTreeFindsALeak) {
  install();
  EXPECT_THAT(output_of({heapreel_, "--version"}),
              testing::MatchesRegex("heapreel [0-9.]+ \\(trace format [0-9]+\\)\n"));
  EXPECT_TRUE(fs::exists(tree_ / "share/heapreel/trace.capnp"));
  expect_to_find_the_leak(heapreel_);

  // It is this tree's agent that was loaded, not the build's.
  fs::remove(tree_ / "lib/heapreel/libheapreel.so");
  EXPECT_THAT(run({heapreel_, "record", "--", "java", "-version"}, {.folder = folder_}).err,
              HasSubstr("the agent is not at"));
}

TEST_F(Install, NoLibraryIsLoadedFromTheWorkingFolder) {
  install();
  const fs::path built = BUILD_FOLDER;
  write_file(folder_ / "libz.so.1", "");
  write_file(folder_ / "libzstd.so.1", "");
  for (const fs::path& file : {built / "bin/heapreel", built / "lib/libheapreel.so", tree_ / "bin/heapreel",
                               tree_ / "lib/heapreel/libheapreel.so"}) {
    std::size_t entries = 0;
    for (const std::string& line : split(output_of({"objdump", "-p", file}), '\n')) {
      if (!line.starts_with("  RPATH") && !line.starts_with("  RUNPATH")) continue;
      // The added colon keeps an empty last entry.
      for (const std::string& entry : split(line.substr(line.rfind("  ") + 2) + ":", ':')) {
        EXPECT_TRUE(entry.starts_with('/') || entry.starts_with("$ORIGIN")) << file << line;
        ++entries;
      }
    }
    EXPECT_GT(entries, 0U) << file;
    EXPECT_EQ(run({"ldd", file}, {.folder = folder_}).status, 0) << file;
  }
}

TEST_F(Install, TheManPageAndTheCompletionKnowEveryCommandAndOption) {
  install();
  const RunResult man = run({"man", "--warnings", "-E", "ascii", "-l", tree_ / "share/man/man1/heapreel.1"},
                            {.environment = {{"MANWIDTH", "200"}, {"LC_ALL", "C"}}});
  EXPECT_EQ(man.err, "");
  std::size_t commands = 0;
  for (const std::string& line : split(output_of({heapreel_, "--help"}), '\n')) {
    if (!line.starts_with("  ") || line.starts_with("  heapreel ")) continue;
    const std::string command = split(line.substr(2), ' ').at(0);
    ++commands;
    EXPECT_THAT(man.out, HasSubstr("heapreel " + command + " "));
    EXPECT_THAT(completions({command}), Contains(command));
    const std::string help = output_of({heapreel_, command, "--help"});
    for (const std::string& option : completions({command, "--"})) {
      EXPECT_THAT(help, HasSubstr(option));
      EXPECT_THAT(man.out, HasSubstr(option));
    }
  }
  EXPECT_GE(commands, 9U);
  EXPECT_THAT(completions({"heap", "run.reel", "--rea"}), ElementsAre("--reachable"));
  EXPECT_THAT(completions({"heap", "run.reel", "--by", "class,thr"}), ElementsAre("class,thread"));
  EXPECT_THAT(completions({"record", "--pointers", ""}), ElementsAre("all", "live"));
  EXPECT_THAT(completions({"record", "--", "java", "--"}), ElementsAre());
  EXPECT_THAT(completions({"info", "ru"}), ElementsAre());
}

TEST_F(Install, TheDebNamesItsDependenciesAndFindsALeak) {
  const fs::path deb = make_deb();
  EXPECT_THAT(output_of({"dpkg-deb", "--field", deb, "Depends"}),
              AllOf(HasSubstr("libcapnp-"), HasSubstr("libtbb"), HasSubstr("libzstd"), HasSubstr("libxxhash"),
                    HasSubstr("libfmt"), Not(HasSubstr("-dev"))));
  output_of({"dpkg-deb", "--extract", deb, tree_});
  EXPECT_TRUE(fs::exists(tree_ / "usr/lib/cmake/heapreel/heapreel-config.cmake"));
  const std::string heapreel = tree_ / "usr/bin/heapreel";
  expect_to_find_the_leak(heapreel);

  // Attaching needs no other program, so it works with nothing on PATH.
  Process jvm({"java", "-Dstops=1", leaking_program});
  ASSERT_EQ(jvm.read_line(), "at 1");
  const std::string attached = folder_ / "attached.reel";
  output_of({heapreel, "attach", std::to_string(jvm.pid()), "--duration", "1s", "-o", attached},
            {.environment = {{"PATH", folder_}}});
  EXPECT_THAT(output_of({heapreel, "heap", attached, "--format", "csv"}), HasSubstr("Product,50000,"));
}

TEST_F(Install, AnotherProjectFindsThePackageAndCompilesAgainstEachPublicHeader) {
  install();
  std::string headers;
  std::set<std::string> named_targets;
  for (const std::string& word : split(read_file(SOURCE_FOLDER "/docs/install.md"), '`')) {
    if (word.find_first_of(" \n") != std::string::npos) continue;
    if (word.ends_with(".h") && word.find('/') != std::string::npos) headers += word + ";";
    if (word.starts_with("heapreel::")) named_targets.insert(word);
  }
  EXPECT_THAT(headers, HasSubstr("heapreel/query.h;"));
  for (const std::string& released :
       split(read_file(SOURCE_FOLDER "/analysis/api/released_headers.txt"), '\n'))
    EXPECT_THAT(headers, HasSubstr(released + ";"));
  std::string targets;
  for (const std::string& target : named_targets) targets += target + ";";
  expect_consumer_to_work(
      {"-DCMAKE_PREFIX_PATH=" + tree_.string(), "-DEVERY_TARGET=" + targets, "-DEVERY_HEADER=" + headers});
  EXPECT_FALSE(fs::exists(tree_ / "include/heapreel/rebuild/replay/matcher.h"));
  EXPECT_THAT(read_file(build_ / "build.ninja"), Not(HasSubstr(BUILD_FOLDER)));
}

TEST_F(Install, AnotherProjectFetchesTheSourceAndBuildsOnlyWhatItLinks) {
  fs::create_directory(tree_);
  for (const std::string name : {"CMakeLists.txt", "tracing", "runtime", "rebuild", "analysis"})
    fs::copy(SOURCE_FOLDER "/" + name, tree_ / name, fs::copy_options::recursive);
  const RunOptions in_tree{.environment = {{"GIT_CONFIG_GLOBAL", "/dev/null"}}, .folder = tree_};
  output_of({"git", "init", "--initial-branch=main"}, in_tree);
  output_of({"git", "add", "."}, in_tree);
  output_of({"git", "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", "All"},
            in_tree);

  expect_consumer_to_work({"-DHEAPREEL_URL=file://" + tree_.string()});
  std::set<std::string> built;
  for (const fs::path& file : fs::recursive_directory_iterator(build_)) {
    if (file.filename().string().starts_with("libheapreel")) built.insert(file.filename());
  }
  EXPECT_THAT(built, ElementsAre("libheapreel_format.a", "libheapreel_heap.a", "libheapreel_read.a",
                                 "libheapreel_replay.a"));
}

}  // namespace
}  // namespace heapreel::test
