// A command is a description and a function. The command line and the shell both run it, and both make
// their help from it. To add one, write a function like this and list it in commands.cpp:
//
//   Command count_command() {
//     return {.name = "count", .summary = "How many objects there are", .reads = Reads::trace_or_dump,
//             .parameters = {at_parameter()}, .run = [](Context& context) {
//               return context.answer(CountQuery{context.state()});
//             }};
//   }
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace heapreel {

class Context;

inline constexpr int exit_done = 0;
inline constexpr int exit_check_failed = 1;
inline constexpr int exit_wrong_usage = 2;
inline constexpr int exit_unusable_input = 3;

enum class Arity : std::uint8_t {
  flag,
  one,
  list,   ///< Joined by commas, or with the option repeated.
  words,  ///< One word or more.
};

struct Parameter {
  /// `--at`, `-o,--output`, or a positional such as `ID`. Arguments knows it by the part after the comma.
  std::string name;
  std::string value_name;  ///< For an option's help: `STATE`.
  std::string help;
  Arity arity = Arity::one;
  bool required = false;

  bool is_positional() const { return !name.starts_with('-'); }
  std::string key() const { return name.substr(name.find(',') + 1); }
};

inline Parameter flag(std::string name, std::string help) {
  return {std::move(name), "", std::move(help), Arity::flag};
}
inline Parameter positional(std::string name, std::string help) {
  return {std::move(name), "", std::move(help), Arity::one, true};
}
inline Parameter jobs_parameter() { return {"-j,--jobs", "N", "Use N threads; by default one a core"}; }

/// A command that reads gets `TRACE` as its first positional, except in the shell, and `-j`.
enum class Reads : std::uint8_t { nothing, trace, trace_or_dump };

enum class Writes : std::uint8_t {
  table,   ///< Through `Context::print`. It gets `--format`, `-n`, `-o` and `--force`.
  file,    ///< Through `Context::write`. It gets `-o`, which is required, and `--force`.
  stream,  ///< As `file`, but `-o` may be left out.
  other,
};

struct Command {
  std::string name;
  std::string summary;  ///< One line, without a full stop.
  Reads reads = Reads::trace;
  Writes writes = Writes::table;
  std::vector<Parameter> parameters;
  /// If set, such as to `-- COMMAND...`, words may follow the parameters and are kept as typed.
  std::string rest;
  std::string details;  ///< A paragraph at the end of its help.
  std::vector<std::string> examples;
  /// Returns the exit status, or throws UsageError or InputError.
  std::function<int(Context&)> run;
};

}  // namespace heapreel
