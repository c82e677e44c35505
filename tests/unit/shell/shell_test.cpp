#include <gtest/gtest.h>

#include <sstream>

#include "analysis/cli/commands.h"
#include "analysis/cli/parser.h"
#include "analysis/shell/completion.h"
#include "analysis/shell/strong_path.h"
#include "analysis/shell/words.h"
#include "tests/support/heap_builder.h"
#include "tracing/format/errors.h"

namespace heapreel::test {
namespace {

using Words = std::vector<std::string>;

TEST(Words, AreSplitAsPeopleTypeThem) {
  EXPECT_EQ(shell::split_words("\xef\xbb\xbf  run\tA 'b c' --x=\"d e\" '' Map$Node\r"),
            (Words{"run", "A", "b c", "--x=d e", "", "Map$Node"}));
  EXPECT_EQ(shell::split_words("captureHeapState it's Bob's # a note"),
            (Words{"captureHeapState", "it's", "Bob's"}));
  EXPECT_EQ(shell::split_words("print #17"), (Words{"print", "#17"}));
  EXPECT_EQ(shell::split_words("#!/usr/bin/env heapreel"), Words{});
}

TEST(Arguments, LeaveTheProgramsWordsAlone) {
  const Words program{"java", "-o", "[a,b]", "", "--", "%%", "--help"};
  for (Words words : {Words{"-o", "x", "--force", "--"}, Words{"--force", "--output=x"}, Words{"-o", "x"}}) {
    words.insert(words.end(), program.begin(), program.end());
    const Arguments arguments = parse_arguments(record_command(), words, Face::command_line);
    EXPECT_EQ(arguments.program, program);
    EXPECT_EQ(arguments.text("--output"), "x");
  }
}

TEST(Arguments, TakeListsAndOptionsAnywhere) {
  const Arguments arguments = parse_arguments(
      diff_command(), {"--by", "class, site", "a.reel", "after:-2", "--by=age", "last", "-n5"},
      Face::command_line);
  EXPECT_EQ(arguments.list("--by"), (Words{"class", "site", "age"}));
  EXPECT_EQ(arguments.text("TRACE"), "a.reel");
  EXPECT_EQ(arguments.text("FROM"), "after:-2");
  EXPECT_EQ(arguments.number("--limit"), 5);
  EXPECT_EQ(parse_arguments(objects_command(), {"--class", "[B"}, Face::shell).text("--class"), "[B");
}

TEST(Arguments, ReadNumbersAsOutputsShowThem) {
  EXPECT_EQ(parse_id("#1,234,567"), ObjectId{1234567});
  EXPECT_EQ(parse_address("0X7F"), Address{127});
  for (const char* text : {"", "-1", "1,23", "1.5", "99999999999999999999"})
    EXPECT_FALSE(parse_number(text)) << text;
}

TEST(Help, FitsAHundredColumnsAndKeepsItsExplanationsNear) {
  for (const Command& command : all_commands()) {
    std::istringstream help(help_text(command, Face::command_line));
    for (std::string line; std::getline(help, line);) {
      EXPECT_LE(line.size(), 100U) << line;
      EXPECT_TRUE(!line.starts_with("  -h,") || line.find("Show") <= 30) << command.name;
    }
  }
}

TEST(Completion, KnowsWhatComesNext) {
  const Catalog catalog{.classes = {{"java.util.HashMap"}, {"java.util.HashSet"}, {"app.Order"}}};
  const std::vector<Command> commands{heap_command(), history_command(), objects_command(), stats_command()};
  const auto complete = [&](const std::string& line) { return shell::completions(line, commands, catalog); };
  EXPECT_EQ(complete("H"), (Words{"heap", "history"}));
  EXPECT_EQ(complete("time heap --rea"), Words{"--reachable"});
  EXPECT_EQ(complete("heap --by class,sp"), Words{"class,space"});
  EXPECT_EQ(complete("heap --at l"), Words{"last"});
  EXPECT_EQ(complete("heap --at a"), Words{"after:"});
  EXPECT_EQ(complete("heap --format j"), (Words{"json", "jsonl"}));
  EXPECT_EQ(complete("stats --show in"), Words{"in_degrees"});
  EXPECT_EQ(complete("objects --class java.util.H"), (Words{"java.util.HashMap", "java.util.HashSet"}));
  EXPECT_EQ(complete("objects --class Ord"), Words{"app.Order"});
}

/// `App.list.next.0`, or `none`.
std::string path_to(const Snapshot& heap, ObjectIndex target) {
  const HeapGraph graph(heap);
  const std::optional<LivePath> path = shell::strong_path(graph, reachability(graph), target);
  if (!path) return "none";
  std::string text = (path->starts_at_class ? "" : "a ") + path->class_name;
  for (const LivePath::Step& step : path->steps) text += "." + step.name;
  return text;
}

TEST(StrongPath, PrefersAStaticFieldAndNeverTakesAWeakReference) {
  HeapBuilder heap;
  const ObjectIndex shared = heap.object("Item"), local = heap.object("Item"), weak = heap.object("Item");
  heap.set_static("App", "list", heap.object("Node", {{"items", heap.array({no_object, shared})}}));
  heap.set_static("App", "cache", heap.reference(Strength::weak, weak));
  heap.stack_root(shared, "main");
  heap.stack_root(heap.object("Box", {{"item", local}}), "main");
  const Snapshot snapshot = heap.build();
  EXPECT_EQ(path_to(snapshot, shared), "App.list.items.1");
  EXPECT_EQ(path_to(snapshot, local), "a Box.item");
  EXPECT_EQ(path_to(snapshot, weak), "none");
}

}  // namespace
}  // namespace heapreel::test
