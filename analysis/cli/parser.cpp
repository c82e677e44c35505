#include "analysis/cli/parser.h"

#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "analysis/classify/classifier.h"
#include "analysis/cli/parameters.h"
#include "analysis/output/table.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

using Words = std::vector<std::string>;

constexpr std::size_t help_width = 100;
constexpr std::size_t widest_entry = 26;

std::string help_hint(const std::string& name, Face face) {
  if (face == Face::shell) return fmt::format(" (see 'help{}{}')", name.empty() ? "" : " ", name);
  return fmt::format(" (see 'heapreel {}{}--help')", name, name.empty() ? "" : " ");
}

/// Takes the program off the end of `words`. It is kept from the parser, so that it stays exactly as typed.
/// The `--` may be left out where no positional could be meant.
Words take_program(Words& words, const std::vector<Parameter>& parameters) {
  const bool has_positional = std::ranges::any_of(parameters, &Parameter::is_positional);
  auto word = words.begin();
  while (word != words.end() && *word != "--" && (has_positional || word->starts_with('-'))) {
    const bool has_value = std::ranges::any_of(parameters, [&](const Parameter& parameter) {
      return parameter.arity != Arity::flag &&
             (parameter.key() == *word || parameter.name.starts_with(*word + ","));
    });
    word += has_value && word + 1 != words.end() ? 2 : 1;
  }
  Words program(word + (word != words.end() && *word == "--" ? 1 : 0), words.end());
  words.erase(word, words.end());
  return program;
}

/// `-- run.reel` only ends the options, since that is nothing to run.
bool is_one_data_file(const Words& program) {
  std::error_code unknown;
  return program.size() == 1 && std::filesystem::exists(program[0], unknown) &&
         (program[0].ends_with(".reel") || std::filesystem::is_directory(program[0], unknown) ||
          access(program[0].c_str(), X_OK) != 0);
}

/// A flag that names a value may be given with that one word: `--check=strict`.
bool has_optional_value(const Parameter& parameter) {
  return parameter.arity == Arity::flag && !parameter.value_name.empty();
}

/// Reads `--check strict` as `--check=strict`.
void join_optional_values(Words& words, const std::vector<Parameter>& parameters) {
  for (const Parameter& parameter : parameters) {
    const Words apart{parameter.key(), parameter.value_name};
    const auto found = std::search(words.begin(), words.end(), apart.begin(), apart.end());
    if (!has_optional_value(parameter) || found == words.end()) continue;
    *found += "=" + parameter.value_name;
    words.erase(found + 1);
  }
}

CLI::Option* declare(CLI::App& app, const Parameter& parameter) {
  if (parameter.arity == Arity::flag)
    return app.add_flag(parameter.name)->disable_flag_override(parameter.value_name.empty());
  // CLI11 is strict about the letters in a positional's name, and no message of its own shows that name.
  const std::string name =
      parameter.is_positional() ? fmt::format("p{}", app.get_options().size()) : parameter.name;
  CLI::Option* option = app.add_option(name)->type_name(parameter.value_name)->take_all();
  if (parameter.arity == Arity::list) option->delimiter(',');
  if (parameter.arity == Arity::words) option->expected(1, -1)->allow_extra_args();
  return option;
}

void refuse_extras(const Words& extras, const std::vector<Parameter>& parameters, const std::string& hint) {
  for (const std::string& word : extras) {
    if (word == "--") continue;
    if (!word.starts_with('-')) throw UsageError(fmt::format("unexpected argument '{}'{}", word, hint));
    Words keys(parameters.size());
    std::ranges::transform(parameters, keys.begin(), &Parameter::key);
    const std::string name = word.substr(0, word.find('='));
    const std::string likely = name.starts_with("--") ? suggestion(name, keys) : "";
    throw UsageError(fmt::format("unknown option '{}'{}", name, likely.empty() ? hint : likely));
  }
}

/// Breaks `text` at spaces. It begins in column `indent`, as do its further lines.
std::string wrapped(const std::string& text, std::size_t indent) {
  std::string lines;
  std::size_t column = indent;
  for (const std::string& word : CLI::detail::split(text, ' ')) {
    if (!lines.empty()) {
      const bool fits = column + 1 + word.size() <= help_width;
      lines += fits ? " " : "\n" + std::string(indent, ' ');
      column = fits ? column + 1 : indent;
    }
    lines += word;
    column += word.size();
  }
  return lines + "\n";
}

/// A very long entry on the left gets a line to itself.
std::string two_columns(const std::vector<std::pair<std::string, std::string>>& lines) {
  std::size_t width = 0;
  for (const auto& [left, right] : lines)
    width = left.size() > widest_entry ? width : std::max(width, left.size());
  std::string text;
  for (const auto& [left, right] : lines) {
    const bool stands_alone = left.size() > width;
    if (stands_alone) text += fmt::format("  {}\n", left);
    text += fmt::format("  {:<{}}  {}", stands_alone ? "" : left, width, wrapped(right, width + 4));
  }
  return text;
}

}  // namespace

std::vector<Parameter> all_parameters(const Command& command, Face face) {
  std::vector<Parameter> all;
  if (command.reads != Reads::nothing && face == Face::command_line) {
    all.push_back(positional("TRACE", command.reads == Reads::trace
                                          ? "A .reel file or a folder of segments"
                                          : "A .reel file, a folder of segments or an HPROF dump"));
    // A program or a running JVM to record may stand in its place.
    all.back().required =
        command.rest.empty() && std::ranges::count(command.parameters, "--pid", &Parameter::name) == 0;
  }
  all.insert(all.end(), command.parameters.begin(), command.parameters.end());
  if (command.reads == Reads::trace_or_dump && face == Face::command_line)
    std::ranges::copy(dump_parameters(), std::back_inserter(all));
  if (command.writes == Writes::table) {
    all.push_back({"--format", "FORMAT", "text (the default), json, jsonl or csv"});
    all.push_back({"-n,--limit", "N", "At most N rows; 0 for all. Only text has a limit by default"});
  }
  if (command.writes != Writes::other) {
    all.push_back({"-o,--output", "FILE", "Write to this file; - is the standard output", Arity::one,
                   command.writes == Writes::file});
    all.push_back(flag("--force", "Replace the file if it exists"));
  }
  if (command.reads != Reads::nothing) all.push_back(jobs_parameter());
  if (command.reads != Reads::nothing && face == Face::command_line) all.push_back(no_cache_parameter());
  all.push_back(flag("-h,--help", "Show this help"));
  return all;
}

Words words_for(const Parameter& parameter) {
  const std::string& value = parameter.is_positional() ? parameter.name : parameter.value_name;
  if (has_optional_value(parameter)) return {};
  if (value == "STATE" || value == "FROM") return {"first", "last"};
  if (value == "FORMAT") return format_names();
  if (value == "KEY") return names_of(built_in_classifiers());
  return value.empty() || value != lower_case(value) ? Words() : CLI::detail::split(value, '|');
}

std::string spelling(const Parameter& parameter) {
  std::string text = parameter.name;
  if (const std::size_t comma = text.find(','); comma != std::string::npos) text.insert(comma + 1, " ");
  if (has_optional_value(parameter)) return text + "[=" + parameter.value_name + "]";
  if (!parameter.value_name.empty()) text += " " + parameter.value_name;
  if (text.ends_with("...")) return text;
  return text + (parameter.arity == Arity::list ? ",..." : parameter.arity == Arity::words ? "..." : "");
}

Arguments parse_arguments(const Command& command, Words words, Face face) {
  const std::vector<Parameter> parameters = all_parameters(command, face);
  const std::string hint = help_hint(command.name, face);
  Arguments arguments;
  if (!command.rest.empty()) arguments.program = take_program(words, parameters);
  if (command.reads != Reads::nothing && face == Face::command_line && is_one_data_file(arguments.program)) {
    words.insert(words.end(), {"--", arguments.program[0]});
    arguments.program.clear();
  }
  join_optional_values(words, parameters);

  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  std::vector<CLI::Option*> options(parameters.size());
  std::ranges::transform(parameters, options.begin(),
                         [&](const Parameter& each) { return declare(app, each); });
  try {
    app.parse(Words(words.rbegin(), words.rend()));
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what() + hint);
  }
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    if (options[index]->count() != 0) arguments.given[parameters[index].key()] = options[index]->results();
  }
  if (arguments.has("--help")) return {{{"--help", {}}}};
  refuse_extras(app.remaining(), parameters, hint);
  for (const Parameter& parameter : parameters) {
    if (parameter.required && !arguments.has(parameter.key())) {
      throw UsageError(fmt::format("{} needs {}{}", command.name, spelling(parameter), hint));
    }
  }
  return arguments;
}

std::string usage_line(const Command& command, Face face) {
  std::string usage = (face == Face::shell ? "" : "heapreel ") + command.name;
  for (const Parameter& parameter : all_parameters(command, face)) {
    if (parameter.required) {
      usage += " " + spelling({parameter.key(), parameter.value_name, "", parameter.arity});
    } else if (parameter.is_positional()) {
      usage += " [" + spelling(parameter) + "]";
    }
  }
  return usage + " [OPTIONS]" + (command.rest.empty() ? "" : " " + command.rest);
}

std::string help_text(const Command& command, Face face) {
  std::vector<std::pair<std::string, std::string>> lines;
  for (const Parameter& parameter : all_parameters(command, face))
    lines.emplace_back(spelling(parameter), parameter.help);
  std::string text =
      fmt::format("{}.\n\nusage: {}\n\n{}", command.summary, usage_line(command, face), two_columns(lines));
  if (!command.details.empty()) text += "\n" + wrapped(command.details, 0);
  if (!command.examples.empty() && face == Face::command_line)
    text += fmt::format("\nexamples:\n  {}\n", fmt::join(command.examples, "\n  "));
  return text;
}

std::string command_list(const std::vector<Command>& commands) {
  std::vector<std::pair<std::string, std::string>> lines;
  lines.reserve(commands.size());
  for (const Command& command : commands) lines.emplace_back(command.name, command.summary);
  return two_columns(lines);
}

const Command& command_named(const std::vector<Command>& commands, const std::string& name, Face face) {
  Words names;
  for (const Command& command : commands) {
    if (lower_case(command.name) == lower_case(name)) return command;
    names.push_back(command.name);
  }
  const std::string likely = suggestion(name, names);
  throw UsageError(fmt::format("unknown {} '{}'{}", name.starts_with('-') ? "option" : "command", name,
                               likely.empty() ? help_hint("", face) : likely));
}

}  // namespace heapreel
