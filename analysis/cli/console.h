// A command's output: results to one stream; warnings, errors and progress to the other.
#pragma once

#include <functional>
#include <ostream>
#include <set>
#include <string>

#include "analysis/output/terminal.h"
#include "analysis/query/caveats.h"
#include "rebuild/heap/progress.h"

namespace heapreel {

class Console {
 public:
  Console(std::ostream& out, std::ostream& err, Terminal out_terminal = {}, Terminal err_terminal = {})
      : out_(out), err_(err), colour_(out_terminal.colour), progress_(err, err_terminal) {}

  /// For results. Takes the line of progress away.
  std::ostream& out();
  bool has_colour() const { return colour_; }

  /// `heapreel: text`, made printable, beside the results.
  void say(const std::string& text);
  /// The same warning is given once in an `attempt`.
  void warn(const std::string& text);
  void warn(const std::optional<Caveat>& caveat) {
    if (caveat) warn(caveat->text);
  }
  void warn(const Caveats& caveats) {
    for (const Caveat& caveat : caveats) warn(caveat.text);
  }
  /// Draws a bar, on a terminal, if the work lasts. `work` is such as `replaying`.
  Progress progress(std::string work);

  /// `check` is called at each step of progress and for each row, and may throw to break the work off.
  void check_at_each_step(std::function<void()> check) { check_ = std::move(check); }
  void check() const { check_(); }

  /// Returns the exit status of `work`. What it throws is said in one line, and decides the status.
  int attempt(const std::function<int()>& work);

 private:
  std::ostream& out_;
  std::ostream& err_;
  bool colour_;
  ProgressLine progress_;
  std::set<std::string> warnings_;
  std::function<void()> check_ = [] {};
};

}  // namespace heapreel
