#include <fcntl.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "tests/cli/cli_fixture.h"

namespace heapreel::test {
namespace {

namespace fs = std::filesystem;

/// A shell that is given one command at a time.
class Dialogue {
 public:
  Dialogue(const Words& command, const RunOptions& options)
      : process(Words{"sh", "-c", "exec \"$@\" 2>&1", "sh"} + command, options) {
    say("");
  }

  /// A shell that is killed leaves its temporary trace behind.
  ~Dialogue() {
    if (!has_ended_) end();
  }

  void end() {
    has_ended_ = true;
    process.wait();
  }

  /// Both streams, up to the refusal of a command that marks the end.
  std::string say(const std::string& line) {
    process.write(line + "\nend-of-answer\n");
    std::string answer;
    while (const std::optional<std::string> next = process.read_line()) {
      if (has(*next, "end-of-answer")) return answer;
      answer += *next + "\n";
    }
    throw std::runtime_error("the shell ended: " + answer);
  }

  Json ask(const std::string& line) {
    const std::string answer = say(line + " --format json");
    const std::size_t start = answer.starts_with("heapreel:") ? answer.find('\n') + 1 : 0;
    Json json;
    std::istringstream stream(answer.substr(start));
    if (stream.peek() != '{' && stream.peek() != '[') throw std::runtime_error(line + ": " + answer);
    stream >> json;
    return json;
  }

  std::string id_of(const std::string& type) { return ask("objects --class " + type).at(0)["id"].dump(); }

  Process process;

 private:
  bool has_ended_ = false;
};

std::size_t count_where(const Json& rows, const Json& wanted) {
  return std::ranges::count_if(rows, [&](const Json& row) {
    return std::ranges::all_of(wanted.items(),
                               [&](const auto& member) { return row.at(member.key()) == member.value(); });
  });
}

using Shell = CliTest;

TEST_F(Shell, RunsAScriptAndGoesOnAfterMistakes) {
  record_replace();
  const RunResult result = heapreel(
      {"shell", "run.reel"},
      "\xef\xbb\xbf# saved on Windows\r\ndumpHaep\r\ndumpObject 0x10\r\nprint me\r\nnext\r\nrun Task\r\n"
      "GOTO first\r\nnext 2\r\nprev\r\ntime MEMSTAT\r\nhelp dumpheap");
  EXPECT_EQ(result.status, 0);
  for (const char* said : {"did you mean 'dumpHeap'?", "has the address 0x10", "'me' begins with no id",
                           "the last state is", "needs a running JVM"}) {
    EXPECT_TRUE(has(result.err, said));
  }
  for (const char* shown : {"before:0: young", "before:1: young", "after:0: young", "\neden ",
                            "Time elapsed: ", "usage: dumpHeap"})
    EXPECT_TRUE(has(result.out, shown));
  EXPECT_EQ(heapreel({"shell", "run.reel"}, "goto 999\n").status, 2);
  EXPECT_EQ(heapreel({"shell", "run.reel"}, "quit\ngoto 999\n").status, 0);
}

TEST_F(Shell, TravelsThroughATrace) {
  record_replace();
  Dialogue shell(program() + Words{"shell", "run.reel"}, options());
  shell.say("goto first");
  EXPECT_TRUE(has(shell.say("gc"), filled_ + ": full"));
  EXPECT_EQ(shell.ask("heap --by class,age"),
            ask({"heap", "run.reel", "--at", filled_, "--by", "class,age"}));
  const Json first_item = shell.ask("dumpObject " + shell.id_of("Replace$Item[]"))["refs"][0];
  EXPECT_TRUE(has(shell.say("captureHeapState it's full"), "heap state 1"));
  shell.say("keepObjectsAlive TRUE");
  EXPECT_TRUE(has(shell.say("gc"), replaced_ + ": full"));
  shell.say("captureHeapState");

  const Json difference = shell.ask("compareHeapState 1 2")["objects"];
  EXPECT_EQ(count_where(difference, {{"class", "Replace$Item"}, {"only_in", 1}, {"status", "collected"}}),
            400);
  EXPECT_EQ(count_where(difference, {{"class", "Replace$Item"}, {"only_in", 2}, {"status", "present"}}), 400);
  const Json captured = shell.ask("dumpHeapState 1 class")["objects"],
             array = shell.ask("objects --class Replace$Item[]")[0];
  EXPECT_EQ(count_where(captured, {{"class", "Replace$Item"}, {"status", "present"}}), 600);
  EXPECT_EQ(count_where(captured, {{"id", array["id"]}, {"address", array["address"]}}), 1);

  EXPECT_EQ(shell.ask("dumpObject " + first_item["id"].dump())["collected"], true);
  EXPECT_EQ(
      count_where(shell.ask("dumpHeap stats")["classes"], {{"class", "Replace$Item"}, {"instances", 1400}}),
      1);
  EXPECT_EQ(count_where(shell.ask("dumpHeap verbose")["objects"],
                        {{"class", "Replace$Passing"}, {"collected", true}}),
            250);
  shell.say("keepObjectsAlive false");
  EXPECT_TRUE(has(shell.say("dumpObject " + first_item["id"].dump()), "no object"));

  EXPECT_EQ(shell.ask("listHeapStates")[0]["comment"], "it's full");
  shell.say("releaseHeapState 1");
  EXPECT_TRUE(has(shell.say("compareHeapState 1 2"), "there is no heap state 1"));
  shell.say("releaseAllHeapStates");
  EXPECT_EQ(shell.ask("listHeapStates"), Json::array());
}

TEST_F(Shell, ShowsReferencesAndClassesOfATraceOrADump) {
  record_replace({"--no-final-gc"}, {"-XX:+HeapDumpAfterFullGC", "-XX:HeapDumpPath=dump"});
  for (const char* input : {"run.reel", "dump.1"}) {
    Dialogue shell(program() + Words{"shell", input}, options());
    const Json array = shell.ask("objects --class Replace$Item[]").at(0);
    EXPECT_EQ(count_where(shell.ask("dumpObjectReferences " + array["address"].get<std::string>()),
                          {{"slot", "Replace.items"}}),
              1);
    EXPECT_EQ(count_where(shell.ask("dumpClassReferences Replace$Item"), {{"id", array["id"]}}), 1000);
    EXPECT_GT(count_where(shell.ask("dumpClassReferences java.lang.Thread"), {{"class", "(root)"}}), 0);
    EXPECT_TRUE(has(shell.say("print " + array["id"].dump()), "Replace$Item[1000] #" + array["id"].dump()));
    EXPECT_EQ(shell.ask("print Replace.items[999]")["class"], "Replace$Item");
    EXPECT_TRUE(has(shell.say("dumpClassBlocks No.Such"), "not loaded"));
    const Json type =
        shell.ask("dumpClassBlock " + shell.ask("dumpClassBlocks Replace$Item").at(0)["id"].dump());
    EXPECT_EQ(type["superclass"], "java.lang.Object");
    EXPECT_EQ(type["instance_bytes"], 16);
    EXPECT_EQ(type["fields"][0]["field"], "Replace$Item.previous");
    const bool is_dump = std::string_view(input) == "dump.1";
    EXPECT_TRUE(has(shell.say("threads"), is_dump ? "at Replace.main(Replace.java:" : "\"main\"\n  holds "));
  }
}

using LiveShell = CliTestOnEachJvm;
HEAPREEL_ON_EACH_JVM(LiveShell);

TEST_P(LiveShell, FindsALeakAndLeavesTheJvmRunning) {
  const auto server = start_server();
  const std::string pid = std::to_string(server->pid());
  const RunResult result =
      heapreel({"shell", "--pid", pid},
               "gc\ncaptureHeapState\nrun Task leak 123\ngc\ncaptureHeapState\ncompareHeapState 1 2 --format "
               "json -o leak\n");
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_FALSE(has(result.out, "collects first"));
  EXPECT_EQ(count_where(Json::parse(read_file(folder_ / "leak"))["objects"],
                        {{"class", "Server$Leaked"}, {"only_in", 2}}),
            123);
  EXPECT_TRUE(answers(*server, "gc"));
  EXPECT_EQ(heapreel({"attach", pid, "--duration", "10ms"}).status, 0);
}

TEST_P(LiveShell, PrintsTheRightObjectWhereverItHasGone) {
  const auto server = start_server();
  Dialogue shell(program() + Words{"shell", "--pid", std::to_string(server->pid())}, options());
  const Json accounts = shell.ask("objects --class Server$Account");
  const auto names = [&] {
    return Words{shell.ask("print " + accounts[0]["address"].get<std::string>())["text"],
                 shell.ask("print " + accounts[1]["id"].dump())["text"]};
  };
  shell.say("disableGC");
  const Words before = names();
  EXPECT_EQ(std::set(before.begin(), before.end()), (std::set<std::string>{"<Größe 𝄞>", "<second>"}));
  shell.say("run Task churn");
  EXPECT_TRUE(has(shell.say("gc"), "The view stays"));
  shell.say("run Task swap");
  const std::string after_swap = shell.say("print " + accounts[0]["id"].dump());
  EXPECT_TRUE(has(after_swap, "the path to the object has changed"));
  EXPECT_TRUE(has(after_swap, before[0]));
  EXPECT_EQ(names(), before);
  shell.say("enableGC");

  const Json fields = shell.ask("print " + accounts[0]["id"].dump())["fields"];
  EXPECT_EQ(count_where(fields, {{"field", "balance"}, {"value", "-42"}}), 1);
  EXPECT_EQ(count_where(fields, {{"field", "years"}, {"value", "int[2]"}}), 1);
  EXPECT_TRUE(has(shell.say("print " + shell.id_of("Server$Local")), "<on the stack>"));
  EXPECT_TRUE(has(shell.say("print " + shell.id_of("Server$Touchy")),
                  "threw java.lang.IllegalStateException: not now"));
  EXPECT_TRUE(has(shell.say("print " + shell.id_of("Server$Soft")), "is unreachable"));
  EXPECT_TRUE(answers(*server));
}

TEST_F(Shell, PrintsACollectionThatIsBeingChanged) {
  Dialogue shell(program() + Words{"shell", "--"} + java({"-Xcheck:jni", "Changing"}), options());
  shell.say("run Changing wait");
  shell.say("gc");
  for (const auto& [type, entry] : {std::pair{"Changing$Hashed", "7=item 7"},
                                    {"Changing$Linked", "7=item 7"},
                                    {"Changing$Sorted", "7=item 7"},
                                    {"Changing$Listed", "item 7"},
                                    {"Changing$Owner", "the program kept changing it"}}) {
    const std::string answer = shell.say("print " + shell.id_of(type));
    EXPECT_TRUE(has(answer, entry));
    EXPECT_TRUE(has(answer, "changing it"));
    EXPECT_FALSE(has(answer, "Exception"));
    EXPECT_FALSE(has(answer, "WARNING"));
  }
}

TEST_P(LiveShell, PrintsOrRefusesAnObjectOfEveryClassWithoutHarm) {
  const auto server = start_server({"-Xcheck:jni"});
  Dialogue shell(program() + Words{"shell", "--pid", std::to_string(server->pid())}, options());
  std::map<std::string, std::string> one_of_each;
  std::istringstream objects(shell.say("objects --reachable --format csv"));
  for (std::string line; std::getline(objects, line);) {
    const std::size_t address = line.find(",0x"), type = line.find(',', address + 1) + 1;
    if (address != std::string::npos)
      one_of_each[line.substr(type, line.find(',', type) - type)] = line.substr(0, line.find(','));
  }
  std::size_t printed = 0;
  for (const auto& [type, id] : one_of_each) {
    const std::string answer = shell.say("print " + id);
    const bool is_printed = has(answer, " #" + id + ": ");
    ASSERT_TRUE(is_printed || has(answer, "JNI") || has(answer, "has been collected") ||
                has(answer, "no object") || has(answer, "is unreachable"))
        << type << ": " << answer;
    printed += is_printed ? 1 : 0;
  }
  EXPECT_GT(printed, one_of_each.size() * 3 / 4);
  shell.say("threads");
  shell.say("run Task leak 1");
  // Where JNI is misused, the JVM's output has a warning first.
  EXPECT_TRUE(answers(*server));
}

TEST_F(Shell, StartsAProgramAndOutlivesIt) {
  Dialogue shell(program() + Words{"shell", "-o", "kept.reel", "--"} + java({"Server", "stay"}), options());
  EXPECT_TRUE(has(shell.say("run Task wrong"), "Task.main threw java.lang.IllegalArgumentException: wrong"));
  EXPECT_TRUE(has(shell.say("run Missing"), "cannot load Missing"));
  EXPECT_TRUE(has(shell.say("bg Server$Soft"), "cannot call Server$Soft.main"));
  shell.say("run Task leak 5");
  EXPECT_TRUE(has(shell.say("captureHeapState"), "collects first"));
  std::string said = shell.say("bg Task sleep");
  while (!has(said, "asleep")) said += shell.say("");
  EXPECT_TRUE(has(shell.say("threads"), "  at Task.main (Task.java:1"));

  said = shell.say("run Task exit");
  while (!has(said, "the recording has ended")) said += shell.say("threads");
  EXPECT_EQ(group(shell.ask("heap"), {"Server$Leaked"})["objects"], 5);
  shell.end();
  EXPECT_EQ(ask({"info", "kept.reel"})["complete"], true);
}

TEST_F(Shell, EndsTheProgramThatItStarted) {
  const RunResult result =
      heapreel(Words{"shell", "--"} + java({"Server", "stay"}), "info --format json -o info\n");
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_FALSE(fs::exists("/proc/" + Json::parse(read_file(folder_ / "info"))["pid"].dump()));
}

/// The path of the Unix socket on which the process's agent listens, or empty.
std::string channel_of(pid_t pid) {
  std::istringstream sockets(read_file("/proc/net/unix"));
  std::set<std::string> open;
  std::error_code closed;
  for (const fs::path& entry : fs::directory_iterator("/proc/" + std::to_string(pid) + "/fd"))
    open.insert(fs::read_symlink(entry, closed));
  for (std::string line; std::getline(sockets, line);) {
    std::istringstream fields(line);
    const Words words(std::istream_iterator<std::string>(fields), {});
    if (words.back().ends_with("/channel") && open.contains("socket:[" + words[6] + "]")) return words.back();
  }
  return "";
}

TEST_F(Shell, WhenKilledLeavesTheJvmRunningAndNotRecording) {
  const auto server = start_server();
  Dialogue shell(program() + Words{"shell", "--pid", std::to_string(server->pid()), "-o", "kept.reel"},
                 options());
  const fs::path channel = channel_of(server->pid());
  EXPECT_EQ(fs::status(channel).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(fs::status(channel.parent_path()).permissions(), fs::perms::owner_all);
  shell.process.signal(SIGKILL);
  shell.end();
  while (ask({"info", "kept.reel"})["complete"] == false || fs::exists(channel))
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  EXPECT_TRUE(answers(*server, "gc"));
  if (channel.parent_path().filename().string().starts_with("heapreel-"))
    fs::remove_all(channel.parent_path());
}

/// A program whose three streams are a new terminal.
class AtTerminal {
 public:
  AtTerminal(const Words& command, RunOptions options)
      : screen_(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)) {
    if (screen_ < 0 || unlockpt(screen_) != 0) throw std::runtime_error("there is no terminal to be had");
    options.environment["TERM"] = "xterm";
    keyboard_ = open(ptsname(screen_), O_RDWR | O_NOCTTY | O_CLOEXEC);
    process.emplace(
        Words{"sh", "-c", R"(exec setsid --wait --ctty "$@" <>"$0" >&0 2>&0)", ptsname(screen_)} + command,
        options);
  }
  ~AtTerminal() {
    close(keyboard_);
    close(screen_);
  }

  /// Types, and reads the screen until it has shown `expected`.
  testing::AssertionResult shows(const std::string& keys, const std::string& expected) {
    if (write(screen_, keys.data(), keys.size()) < 0) return testing::AssertionFailure() << "cannot type";
    pollfd waiting{.fd = screen_, .events = POLLIN};
    std::string shown;
    for (char letter = 0;
         !shown.ends_with(expected) && poll(&waiting, 1, 60'000) > 0 && read(screen_, &letter, 1) == 1;)
      shown += letter;
    return has(shown, expected);
  }

  /// The same, for the line editor. That shows its prompt before it takes over the keyboard, and a Ctrl-D in
  /// between would be lost.
  testing::AssertionResult edits(const std::string& keys, const std::string& expected) {
    for (termios mode{}; tcgetattr(keyboard_, &mode) == 0 && (mode.c_lflag & ICANON) != 0;)
      std::this_thread::yield();
    return shows(keys, expected);
  }

  std::optional<Process> process;

 private:
  int screen_;
  int keyboard_;
};

TEST_F(Shell, EditsCompletesAndRemembersAtATerminal) {
  record_replace();
  const Words command = program() + Words{"shell", "run.reel"};
  {
    AtTerminal terminal(command, options());
    ASSERT_TRUE(terminal.shows("", "> "));
    ASSERT_TRUE(terminal.edits("goto f\t\n", "heapreel before:0> "));
    ASSERT_TRUE(terminal.edits("next\n", "heapreel after:0> "));
    ASSERT_TRUE(terminal.edits("\x10\n", "heapreel before:1> "));
    ASSERT_TRUE(terminal.edits("nonsense", "nonsense"));
    ASSERT_TRUE(terminal.edits("\x03", "heapreel before:1> "));
    ASSERT_TRUE(terminal.edits("dumpclassr\tReplace$It\t\n", "to 1,000 instances of Replace$Item"));
    ASSERT_TRUE(terminal.shows("", "heapreel before:1> "));
    ASSERT_TRUE(terminal.edits("\x04", "\n"));
    EXPECT_EQ(terminal.process->wait().status, 0);
  }
  AtTerminal again(command, options());
  ASSERT_TRUE(again.shows("", "> "));
  EXPECT_TRUE(again.edits("\x10", "dumpClassReferences Replace$Item"));
}

TEST_F(Shell, StopsWaitingOnCtrlC) {
  AtTerminal terminal(program() + Words{"shell", "--"} + java({"Server", "stay"}), options());
  ASSERT_TRUE(terminal.shows("", "heapreel live> "));
  ASSERT_TRUE(terminal.edits("run Task sleep\n", "asleep"));
  ASSERT_TRUE(terminal.shows("\x03", "interrupted"));
  ASSERT_TRUE(terminal.shows("", "heapreel live> "));
  ASSERT_TRUE(terminal.edits("gc\n", "full collection"));
  ASSERT_TRUE(terminal.shows("", "heapreel live> "));
  ASSERT_TRUE(terminal.edits("quit\n", "ending the program"));
  EXPECT_EQ(terminal.process->wait().status, 0);
}

}  // namespace
}  // namespace heapreel::test
