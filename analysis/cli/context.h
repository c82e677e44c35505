// What a running command has to work with.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "analysis/cli/arguments.h"
#include "analysis/cli/command.h"
#include "analysis/cli/console.h"
#include "analysis/output/output_file.h"
#include "analysis/query/answer.h"
#include "analysis/query/input.h"

namespace heapreel {

/// What the shell has open, and the state that it shows; none means the last.
struct View {
  Input* input = nullptr;
  std::optional<State> state;
};

class Context {
 public:
  const Arguments& arguments() const { return arguments_; }
  Console& console() const { return console_; }
  /// `TRACE`, or what the shell has open. It has been checked against the command's `reads`.
  Input& input() const { return *input_; }

  /// The state that a parameter names. If it was not given: the last, or where the shell stands. Empty for a
  /// dump.
  std::optional<State> state(const std::string& key = "--at") const;
  /// The heap at `state()`.
  std::shared_ptr<const Snapshot> snapshot(Identity identity) const {
    return input_->snapshot(state(), identity);
  }

  void warn(const std::string& text) const { console_.warn(text); }
  void warn(const std::optional<Caveat>& caveat) const { console_.warn(caveat); }
  Progress progress(std::string work) const { return console_.progress(std::move(work)); }

  /// Writes the answer as `--format`, `-n` and `-o` ask, and warns of its caveats. Returns the exit status,
  /// which tells of a problem only under `--check`.
  int show(Answer answer);
  template <typename Query>
  int answer(const Query& query) {
    return show(ask(*input_, query));
  }
  /// The same for a table that has no caveats but the input's.
  void print(Table table);
  const Rendering& rendering() const { return rendering_; }
  /// Gives `writer` the end of the file behind `-o`, or else the standard output.
  void write(const std::function<void(std::ostream&)>& writer);
  /// For a writer that needs a path: an empty file, which takes the name behind `-o` when the command
  /// returns.
  const std::filesystem::path& output_path() const { return output_->draft(); }

  /// Runs a command. It opens its own input unless `view` has one. Throws what the command throws.
  static int run(const Command& command, const Arguments& arguments, Console& console, View view = {});

 private:
  Context(const Command& command, const Arguments& arguments, Console& console, View view);

  void warn_of_own_input() const;

  const Arguments& arguments_;
  Console& console_;
  Rendering rendering_;
  std::unique_ptr<OutputFile> output_;
  std::unique_ptr<Input> own_input_;
  Input* input_;
  std::optional<State> in_view_;
};

}  // namespace heapreel
