#include "analysis/cli/context.h"

#include <fmt/core.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include <array>
#include "analysis/cli/parameters.h"
#include "analysis/output/standard_output.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

constexpr std::uint64_t most_jobs = 256;

int with_jobs(std::optional<std::uint64_t> jobs, const std::function<int()>& work) {
  if (!jobs) return work();
  if (*jobs == 0 || *jobs > most_jobs)
    throw UsageError(fmt::format("--jobs must be from 1 to {}", most_jobs));
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, *jobs);
  return tbb::task_arena(static_cast<int>(*jobs)).execute(work);
}

void refuse_to_replace(const std::filesystem::path& input, const std::filesystem::path& output) {
  std::error_code missing;
  if (std::filesystem::equivalent(input, output, missing)) {
    throw UsageError(fmt::format("{} is an input: give -o another name", output.string()));
  }
}

/// The parameters that name a file to be read, besides `TRACE`.
constexpr std::array further_inputs{"DUMP", "FROM", "NEW", "--against", "--structures"};

void refuse_to_replace_inputs(const Input* input, const Arguments& arguments) {
  const std::filesystem::path output = arguments.text("--output");
  if (input != nullptr) refuse_to_replace(input->path(), output);
  for (const char* key : further_inputs) {
    if (!arguments.has(key)) continue;
    for (const std::string& path : arguments.given.at(key)) refuse_to_replace(path, output);
  }
}

}  // namespace

Context::Context(const Command& command, const Arguments& arguments, Console& console, View view)
    : arguments_(arguments), console_(console), input_(view.input), in_view_(view.state) {
  if (command.writes == Writes::table) {
    rendering_.format = format_named(arguments.choice("--format", format_names())).value_or(Format::text);
    rendering_.limit = arguments.number("--limit");
    rendering_.colour = console.has_colour() && !arguments.has("--output");
  }
  if (command.reads != Reads::nothing && input_ == nullptr && arguments.has("TRACE")) {
    InputOptions options = input_options_from(arguments, console);
    options.one_question = true;
    own_input_ = std::make_unique<Input>(arguments.text("TRACE"), options);
    input_ = own_input_.get();
  }
  if (command.reads == Reads::trace && input_ != nullptr && input_->is_dump()) {
    throw InputError(fmt::format("{} is a heap dump, which holds one moment: {} needs a recorded trace",
                                 input_->path().string(), command.name));
  }
  if (command.writes != Writes::other && !is_standard_output(arguments.text("--output", "-"))) {
    refuse_to_replace_inputs(input_, arguments);
    output_ = std::make_unique<OutputFile>(arguments.text("--output"), arguments.has("--force"));
  }
  warn_of_own_input();
}

void Context::warn_of_own_input() const {
  if (own_input_) console_.warn(own_input_->caveats());
}

std::optional<State> Context::state(const std::string& key) const {
  if (!arguments_.has(key)) return input_->resolve(in_view_);
  if (!input_->is_dump()) return state_named(input_->recording(), arguments_.text(key));
  if (lower_case(trimmed(arguments_.text(key))) == "last") return std::nullopt;
  throw UsageError(
      fmt::format("{} is a heap dump, which has one state: leave out {}", input_->path().string(), key));
}

int Context::show(Answer answer) {
  const auto check_each_row = [this](Table& table) {
    table.row = [this, row = std::move(table.row)](std::size_t index) {
      console_.check();
      return row(index);
    };
  };
  check_each_row(answer.table);
  if (answer.as_text && rendering_.format == Format::text) {
    std::vector<Table> tables = answer.as_text(rendering_.limit);
    std::ranges::for_each(tables, check_each_row);
    answer.set_text(std::move(tables));
  }
  warn_of_own_input();
  Caveats untold;
  write([&](std::ostream& out) { untold = write_answer(answer, rendering_, out); });
  // The shell warns of its input's caveats once, when it opens it.
  const Caveats of_input = input_ == nullptr ? Caveats() : input_->caveats();
  std::erase_if(untold, [&](const Caveat& caveat) { return std::ranges::count(of_input, caveat) != 0; });
  console_.warn(untold);
  return answer.found_problem && arguments_.has("--check") ? exit_check_failed : exit_done;
}

void Context::print(Table table) {
  show({std::move(table), input_ == nullptr ? Caveats() : input_->caveats()});
}

void Context::write(const std::function<void(std::ostream&)>& writer) {
  if (!output_) return writer(console_.out());
  std::ofstream file(output_->draft(), std::ios::app);
  writer(file);
  file.close();
  if (!file)
    throw InputError(fmt::format("cannot write {}: {}", arguments_.text("--output"), std::strerror(errno)));
}

int Context::run(const Command& command, const Arguments& arguments, Console& console, View view) {
  return with_jobs(arguments.number("--jobs"), [&] {
    Context context(command, arguments, console, view);
    int status = exit_done;
    try {
      status = command.run(context);
    } catch (const UsageError&) {
      // A dump that is cut short may be why an object was not found.
      context.warn_of_own_input();
      throw;
    }
    context.warn_of_own_input();
    if (context.output_) context.output_->commit();
    if (const hprof::DumpInfo* dump = context.own_input_ ? context.input_->states().dump_info() : nullptr)
      console.say(hprof::describe_layout(*dump));
    return status;
  });
}

}  // namespace heapreel
