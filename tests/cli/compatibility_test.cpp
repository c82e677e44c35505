// A stored trace gives the answers that it gave when it was stored, and those agree with its program's truth.
#include <algorithm>
#include <filesystem>
#include <sstream>

#include "tests/cli/cli_fixture.h"

namespace heapreel::test {
namespace {

namespace fs = std::filesystem;

/// Later releases may add keys, and nothing else.
void expect_within(const Json& expected, const Json& answer, const std::string& place) {
  if (!expected.is_structured()) {
    EXPECT_EQ(answer, expected) << place;
    return;
  }
  ASSERT_EQ(answer.type(), expected.type()) << place;
  if (expected.is_array()) {
    ASSERT_EQ(answer.size(), expected.size()) << place;
    for (std::size_t index = 0; index < expected.size(); ++index) {
      expect_within(expected[index], answer[index], place + "/" + std::to_string(index));
    }
  } else {
    for (const auto& item : expected.items()) {
      ASSERT_TRUE(answer.contains(item.key())) << place << " lacks " << item.key();
      expect_within(item.value(), answer[item.key()], place + "/" + item.key());
    }
  }
}

/// A program knows only some of an answer's keys, and only some of its rows, in any order.
bool agrees(const Json& truth, const Json& answer) {
  if (!truth.is_structured() || answer.type() != truth.type()) return answer == truth;
  for (const auto& item : truth.items()) {
    const auto fits = [&](const Json& part) { return agrees(item.value(), part); };
    const bool is_found = truth.is_array() ? std::any_of(answer.begin(), answer.end(), fits)
                                           : answer.contains(item.key()) && fits(answer[item.key()]);
    if (!is_found) return false;
  }
  return true;
}

/// Each line is a command with its answer.
std::vector<Json> lines_beside(fs::path trace, const std::string& extension) {
  std::istringstream text(read_file(trace.replace_extension(extension)));
  std::vector<Json> lines;
  for (std::string line; std::getline(text, line);) lines.push_back(Json::parse(line));
  EXPECT_FALSE(lines.empty()) << trace;
  return lines;
}

std::vector<fs::path> stored_traces() {
  std::vector<fs::path> traces;
  for (const fs::path& file : fs::directory_iterator(HEAPREEL_TRACES)) {
    if (file.extension() == ".reel") traces.push_back(file);
  }
  EXPECT_FALSE(traces.empty());
  return traces;
}

void expect_true_answers(const fs::path& trace) {
  const std::vector<Json> answers = lines_beside(trace, ".jsonl");
  for (const Json& truth : lines_beside(trace, ".truth.jsonl")) {
    const auto stored =
        std::ranges::find_if(answers, [&](const Json& each) { return each["command"] == truth["command"]; });
    ASSERT_NE(stored, answers.end()) << trace << " has no answer to " << truth["command"];
    EXPECT_TRUE(agrees(truth["answer"], (*stored)["answer"])) << trace << ": the program says\n"
                                                              << truth << "\nand heapreel\n"
                                                              << *stored;
  }
}

class Compatibility : public CliTest {};

TEST_F(Compatibility, EveryStoredTraceGivesItsAnswers) {
  for (const fs::path& trace : stored_traces()) {
    SCOPED_TRACE(trace.string());
    fs::copy_file(trace, folder_ / "run.reel", fs::copy_options::overwrite_existing);
    for (const Json& known : lines_beside(trace, ".jsonl"))
      expect_within(known["answer"], ask(known["command"]), known["command"].dump());
  }
}

TEST_F(Compatibility, TheStoredAnswersAgreeWithWhatTheirProgramKnew) {
  std::size_t traces = 0;
  for (const fs::path& trace : stored_traces()) {
    if (!fs::exists(fs::path(trace).replace_extension(".truth.jsonl"))) continue;
    expect_true_answers(trace);
    ++traces;
  }
  EXPECT_GE(traces, 2U);
}

TEST_F(Compatibility, ATruthThatDiffersIsNoticed) {
  const Json answer = Json::parse(R"({"total": 3, "rows": [{"key": "a", "n": 1}, {"key": "b", "n": 2}]})");
  EXPECT_TRUE(agrees(Json::parse(R"({"rows": [{"key": "b", "n": 2}]})"), answer));
  for (const char* wrong :
       {R"({"total": 4})", R"({"sum": 3})", R"({"total": []})", R"({"rows": [{"key": "a", "n": 2}]})"})
    EXPECT_FALSE(agrees(Json::parse(wrong), answer)) << wrong;
}

TEST_F(Compatibility, AnotherTraceCanBeAdded) {
  const fs::path build = fs::path(program().front()).parent_path().parent_path();
  const std::string script = HEAPREEL_TRACES "/add_trace.mjs";
  const RunResult added =
      run({"node", script, folder_ / "new", "--light", "--", "-XX:+UseSerialGC", "-Xmn8m"},
          {.environment = {{"HEAPREEL_BUILD", build}, {"JAVA_HOME", jvm_.home}}});
  ASSERT_EQ(added.status, 0) << added.err;
  expect_true_answers(folder_ / "new.reel");
}

}  // namespace
}  // namespace heapreel::test
