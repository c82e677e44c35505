// An opened trace or dump, as Python calls it. Nothing here touches Python, so all of it runs without the
// GIL. One thread at a time may use a Session.
#pragma once

#include <atomic>
#include <map>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "analysis/cli/arguments.h"
#include "analysis/cli/console.h"
#include "analysis/python/native/arrow_column.h"
#include "analysis/query/input.h"

namespace heapreel::python {

/// One call's options, spelled as on the command line. Any thread may stop the call: it then throws at its
/// next step, and the session stays usable.
struct Call {
  explicit Call(std::map<std::string, std::vector<std::string>> given) : options{std::move(given)} {}

  Arguments options;
  std::atomic<bool> is_stopped = false;
};

struct Reply {
  Batch columns;
  std::string json;  ///< `{summary, caveats, found_problem}`.
  std::string text;  ///< As the command line prints it.
};

class Session {
 public:
  /// Takes `--path`, `--jobs`, `--no-cache`, `--layout` and `--dump`.
  explicit Session(const Call& call);

  bool is_dump() const { return input_.is_dump(); }
  bool is_light() const { return !is_dump() && input_.recording().run().light; }

  /// See `answer_to`. `--limit` bounds the rows.
  Reply ask(const Call& call, const std::string& question);
  /// The state `--at`: see `borrowed_columns`. The summary has its name.
  Reply state(const Call& call);
  /// Gives one of the tables of run_tables.h and state_tables.h to `sink`. The reply has only caveats.
  Reply stream(const Call& call, const std::string& table, const BatchSink& sink);
  /// The summary has the `objects` and `bytes` of `peak_heap`.
  Reply peak(const Call& call);
  void refresh(const Call& call);

 private:
  Reply run(const Call& call, const std::function<Reply()>& work);
  Caveats write_table(const Arguments& options, const std::string& table, const BatchSink& sink);

  std::ostream nowhere_{nullptr};
  Console console_{nowhere_, nowhere_};
  int threads_;
  Input input_;
};

}  // namespace heapreel::python
