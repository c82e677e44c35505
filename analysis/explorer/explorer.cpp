#include "analysis/explorer/explorer.h"

#include <fmt/core.h>

#include <chrono>
#include <map>

#include "analysis/explorer/answers.h"
#include "analysis/output/formats.h"
#include "analysis/query/naming.h"
#include "analysis/report/report.h"
#include "analysis/report/sections.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t objects_to_examine_live = 2'000'000;

const std::map<std::string, decltype(&answer_groups)> state_questions{{"groups", answer_groups},
                                                                      {"members", answer_members},
                                                                      {"object", answer_object},
                                                                      {"dominated", answer_dominated},
                                                                      {"retained", answer_retained},
                                                                      {"picture", answer_picture},
                                                                      {"show", answer_show},
                                                                      {"referrers", answer_referrers},
                                                                      {"why", answer_why},
                                                                      {"whatif", answer_whatif},
                                                                      {"threads", answer_threads},
                                                                      {"waste", answer_waste},
                                                                      {"sql", answer_sql}};

const std::map<std::string, decltype(&answer_diff)> trace_questions{{"diff", answer_diff},
                                                                    {"history", answer_history}};

std::unique_lock<std::timed_mutex> wait_for(std::timed_mutex& turn, const ProgressListener& listener) {
  std::unique_lock lock(turn, std::defer_lock);
  while (!lock.try_lock_for(200ms)) listener("waiting for another question", 0, 0);
  return lock;
}

List state_list(const Recording& recording) {
  List states;
  for (const CollectionInfo& info : recording.collections()) {
    states.emplace_back(List{recording.number_of(static_cast<GcIndex>(states.size())),
                             std::string(name_of(info.kind)), info.start_ns, !info.lacks_before});
  }
  return states;
}

}  // namespace

Explorer::Explorer(const std::filesystem::path& path, ExplorerOptions options)
    : path_(path), options_(std::move(options)), input_(path, input_options(state_listener_, false)) {
  if (!input_.is_dump()) recording_ = input_.recording();
}

InputOptions Explorer::input_options(const ProgressListener& listener, bool one_question) const {
  InputOptions options = options_.input;
  options.one_question = one_question;
  options.progress = [&listener](const std::string& work) -> Progress {
    return [&listener, work](std::size_t done, std::size_t total) { listener(work, done, total); };
  };
  return options;
}

OpenState& Explorer::state_for(const Question& question) {
  const std::string name = question.has("at") ? question.text("at") : "";
  if (open_ && name == open_name_) return *open_;
  open_.reset();
  input_.refresh();
  open_name_ = name;
  const std::optional<State> at =
      name.empty() ? std::nullopt : std::optional(state_named(input_.recording(), name));
  return open_.emplace(input_, at, options_.descriptions);
}

std::string Explorer::outline() {
  const std::scoped_lock lock(mutex_);
  if (recording_ && !recording_->complete()) recording_ = recording_->refreshed();
  return to_json(Record{{"name", name_without_folder(path_)},
                        {"is_dump", !recording_},
                        {"is_live", options_.is_live()},
                        {"may_grow", recording_ && !recording_->complete()},
                        {"collections", recording_ ? state_list(*recording_) : List()}});
}

std::string Explorer::overview(const ProgressListener& listener) {
  const bool is_live = options_.is_live();
  const auto [is_dump, key] = [&] {
    const std::scoped_lock lock(mutex_);
    return std::pair(!recording_, fmt::format("{} {}", is_live, recording_ ? recording_->file_bytes() : 0));
  }();
  const auto kept = [&, &key = key] {
    const std::scoped_lock lock(mutex_);
    return overview_key_ == key ? overview_ : std::string();
  };
  if (std::string json = kept(); !json.empty()) return json;
  const auto turn = wait_for(is_dump ? state_turn_ : trace_turn_, listener);
  if (std::string json = kept(); !json.empty()) return json;

  ReportOptions options{
      .quick = is_live, .descriptions = options_.descriptions, .is_served = true, .is_live = is_live};
  if (is_live) options.objects_to_examine = objects_to_examine_live;
  std::optional<Input> trace;
  if (is_dump) {
    state_listener_ = listener;
    listener("reading the dump", 0, 0);
    input_.dump();
    listener("looking for suspects", 0, 0);
  } else {
    trace.emplace(path_, input_options(listener, true));
  }
  std::string json = to_json(make_report(is_dump ? input_ : *trace, options).data);
  const std::scoped_lock lock(mutex_);
  overview_key_ = key;
  return overview_ = std::move(json);
}

std::string Explorer::answer(const Question& question, const ProgressListener& listener) {
  if (question.name == "outline") return outline();
  if (question.name == "overview") return overview(listener);
  if (const auto found = state_questions.find(question.name); found != state_questions.end()) {
    const auto turn = wait_for(state_turn_, listener);
    state_listener_ = listener;
    return to_json(found->second(state_for(question), question));
  }
  if (const auto found = trace_questions.find(question.name); found != trace_questions.end()) {
    const auto turn = wait_for(trace_turn_, listener);
    Input trace(path_, input_options(listener, true));
    return to_json(found->second(trace, options_.descriptions, question));
  }
  throw UsageError(fmt::format("there is no question '{}'", question.name));
}

}  // namespace heapreel
