#include "analysis/python/native/session.h"

#include <fmt/core.h>
#include <tbb/task_arena.h>

#include <sstream>

#include "analysis/cli/parameters.h"
#include "analysis/output/formats.h"
#include "analysis/python/native/answer_columns.h"
#include "analysis/python/native/peak_heap.h"
#include "analysis/python/native/questions.h"
#include "analysis/python/native/run_tables.h"
#include "analysis/python/native/state_tables.h"
#include "analysis/query/light_trace.h"
#include "tracing/format/errors.h"

namespace heapreel::python {
namespace {

constexpr std::uint64_t most_threads = 256;
constexpr std::size_t most_rows_in_text = 100;

struct Stopped : std::exception {};

int threads_from(const Arguments& options) {
  const std::optional<std::uint64_t> jobs = options.number("--jobs");
  if (!jobs) return tbb::task_arena::automatic;
  if (*jobs == 0 || *jobs > most_threads)
    throw UsageError(fmt::format("jobs must be from 1 to {}", most_threads));
  return static_cast<int>(*jobs);
}

std::string json_of(const Record& summary, const Caveats& caveats, bool found_problem = false) {
  return to_json(
      Record{{"summary", summary}, {"caveats", records_of(caveats)}, {"found_problem", found_problem}});
}

}  // namespace

Session::Session(const Call& call)
    : threads_(threads_from(call.options)),
      input_(call.options.text("--path"), input_options_from(call.options, console_)) {}

Reply Session::run(const Call& call, const std::function<Reply()>& work) {
  console_.check_at_each_step([&call] {
    if (call.is_stopped) throw Stopped();
  });
  console_.check();
  return tbb::task_arena(threads_).execute(work);
}

Reply Session::ask(const Call& call, const std::string& question) {
  return run(call, [&] {
    const std::optional<std::uint64_t> limit = call.options.number("--limit");
    const Answer answer = answer_to(question, input_, call.options);
    const std::size_t rows = limit.value_or(0) == 0 ? answer.table.row_count : *limit;
    std::ostringstream text;
    Rendering rendering;
    if (answer.table.default_limit == 0 && rows > most_rows_in_text) rendering.limit = most_rows_in_text;
    write_answer(answer, rendering, text);
    return Reply{columns_of(answer.table, rows, [this] { console_.check(); }),
                 json_of(answer.table.summary, answer.caveats, answer.found_problem), text.str()};
  });
}

Reply Session::state(const Call& call) {
  return run(call, [&] {
    const auto heap = input_.snapshot(state_from(input_, call.options), Identity::needed);
    Answer answer{.caveats = input_.caveats()};
    answer.add(pointers_caveat(*heap));
    return Reply{borrowed_columns(heap), json_of({{"state", state_value(input_, *heap)}}, answer.caveats)};
  });
}

Reply Session::stream(const Call& call, const std::string& table, const BatchSink& sink) {
  const auto checked_sink = [&](Batch batch) {
    console_.check();
    sink(std::move(batch));
  };
  return run(call,
             [&] { return Reply{.json = json_of({}, write_table(call.options, table, checked_sink))}; });
}

Caveats Session::write_table(const Arguments& options, const std::string& table, const BatchSink& sink) {
  // Every table reads it, so that an export refuses a wrong state before its long part.
  const std::optional<State> at = options.has("--at") ? state_from(input_, options) : std::nullopt;
  const auto state = [&] { return input_.load(at, Identity::needed); };
  if (table == "objects" || table == "samples") refuse_if_light(input_.recording(), "a table of " + table);
  Answer answer;
  if (table == "objects") {
    answer.add(unidentified_caveat(write_objects(input_, sink), "their earlier selves count as reclaimed"));
    answer.add(gap_caveat(input_.recording()));
  } else if (table == "samples") {
    write_samples(input_, sink);
    if (input_.recording().run().sites == SiteMode::off) answer.add(sampling_caveat(input_.recording()));
  } else if (table == "references") {
    write_references(*state(), sink);
    answer.add(pointers_caveat(state()->snapshot()));
  } else if (table == "classes" || table == "frames") {
    (table == "classes" ? write_classes : write_frames)(input_.catalog(), sink);
  } else {
    const std::map<std::string, void (*)(LoadedState&, const BatchSink&)> others{
        {"heap", write_heap}, {"retained", write_retained}, {"roots", write_roots}};
    others.at(table)(*state(), sink);
  }
  for (const Caveat& caveat : input_.caveats()) answer.add(caveat);
  return answer.caveats;
}

void Session::refresh(const Call& call) {
  run(call, [&] {
    input_.refresh();
    return Reply{};
  });
}

Reply Session::peak(const Call& call) {
  return run(call, [&] {
    const Amount most = peak_heap(input_.recording(), input_.progress("measuring"));
    return Reply{.json = json_of({{"objects", Count{most.objects}}, {"bytes", ByteCount{most.bytes}}}, {})};
  });
}

}  // namespace heapreel::python
