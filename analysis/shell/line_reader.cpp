#include "analysis/shell/line_reader.h"

#include <editline/readline.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cwchar>
#include <memory>

#include "analysis/cli/arguments.h"
#include "analysis/output/readable.h"
#include "analysis/shell/interruption.h"

namespace heapreel::shell {
namespace {

constexpr int history_lines = 1000;

// libedit's callbacks take no argument of ours.
LineReader::Completer current_completer;

/// The first entry replaces the word; the others are the choices. libedit frees them.
char** complete(const char* word, int /*start*/, int end) {
  rl_attempted_completion_over = 1;
  std::vector<std::string> choices = current_completer(std::string(rl_line_buffer).substr(0, end));
  std::erase_if(choices, [](const std::string& choice) { return printable(choice) != choice; });
  if (choices.empty()) return nullptr;
  std::string shared = choices.front();
  shared.erase(std::ranges::mismatch(shared, choices.back()).in1, shared.end());
  choices.insert(choices.begin(),
                 choices.size() == 1 || lower_case(shared).starts_with(lower_case(word)) ? shared : word);
  rl_completion_append_character = shared.ends_with(':') ? 0 : int{' '};

  auto** entries = static_cast<char**>(std::calloc(choices.size() + 1, sizeof(char*)));
  for (std::size_t index = 0; entries != nullptr && index < choices.size(); ++index)
    entries[index] = strdup(choices[index].c_str());
  return entries;
}

/// The next character, or EOF. libedit's own reader misses a signal that comes between two of its reads.
int read_key(FILE* /*stream*/) {
  std::mbstate_t state{};
  for (pollfd keyboard{.fd = STDIN_FILENO, .events = POLLIN}; !is_signalled();) {
    if (poll(&keyboard, 1, 100) <= 0) continue;
    char byte = 0;
    if (read(STDIN_FILENO, &byte, 1) != 1) break;
    wchar_t letter = 0;
    const auto length = static_cast<std::ptrdiff_t>(std::mbrtowc(&letter, &byte, 1, &state));
    if (length >= 0) return letter;
    if (length == -1) state = {};
  }
  return EOF;
}

std::filesystem::path history_file() {
  const char* state = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  if (state != nullptr && *state != '\0') return std::filesystem::path(state) / "heapreel/history";
  return home == nullptr ? "" : std::filesystem::path(home) / ".local/state/heapreel/history";
}

std::optional<std::string> script_line() {
  std::string line;
  int letter = 0;
  while ((letter = std::getchar()) != EOF && letter != '\n' && letter != '\r')
    line += static_cast<char>(letter);
  // A line that a signal cut off is not run.
  if (letter == EOF && (line.empty() || std::ferror(stdin) != 0)) return std::nullopt;
  return line;
}

}  // namespace

LineReader::LineReader(Completer completer) : is_interactive_(isatty(STDIN_FILENO) != 0) {
  if (!is_interactive_) return;
  std::setlocale(LC_CTYPE, "");
  current_completer = std::move(completer);
  rl_readline_name = "heapreel";
  rl_outstream = isatty(STDOUT_FILENO) != 0 ? stdout : stderr;
  rl_attempted_completion_function = complete;
  rl_basic_word_break_characters = " ";
  rl_catch_signals = 0;
  rl_getc_function = read_key;
  using_history();
  stifle_history(history_lines);
  history_ = history_file();
  std::error_code ignored;
  std::filesystem::create_directories(history_.parent_path(), ignored);
  read_history(history_.c_str());
}

LineReader::~LineReader() {
  if (is_interactive_) write_history(history_.c_str());
  current_completer = {};
}

std::optional<std::string> LineReader::next(const std::string& prompt) {
  if (!is_interactive_) return script_line();
  const std::unique_ptr<char, void (*)(void*)> line(readline(prompt.c_str()), std::free);
  if (line) {
    if (!trimmed(line.get()).empty()) add_history(line.get());
    return line.get();
  }
  std::fputc('\n', rl_outstream);
  return take_interruption() ? std::optional<std::string>("") : std::nullopt;
}

}  // namespace heapreel::shell
