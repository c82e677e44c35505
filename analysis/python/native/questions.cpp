#include "analysis/python/native/questions.h"

#include <map>

#include "analysis/cli/parameters.h"
#include "analysis/query/audit_query.h"
#include "analysis/query/class_query.h"
#include "analysis/query/compare_query.h"
#include "analysis/query/diff_query.h"
#include "analysis/query/graph_query.h"
#include "analysis/query/heap_query.h"
#include "analysis/query/leaks_query.h"
#include "analysis/query/lifetimes_query.h"
#include "analysis/query/object_query.h"
#include "analysis/query/show_query.h"
#include "analysis/query/simulate_query.h"
#include "analysis/query/sql_query.h"
#include "analysis/query/stats_query.h"
#include "analysis/query/suspects_query.h"
#include "analysis/query/threads_query.h"
#include "analysis/query/trace_query.h"
#include "analysis/query/waste_query.h"
#include "tracing/format/errors.h"

namespace heapreel::python {
namespace {

/// What a query is made from.
struct Request {
  Input& input;
  const Arguments& options;

  std::optional<State> at() const { return state_from(input, options); }
  /// For further inputs, which serve this question alone.
  InputOptions other_options() const {
    const InputOptions& own = input.states().options();
    return {.dump = {.layout = own.dump.layout},
            .one_question = true,
            .progress = own.progress,
            .cache = own.cache};
  }
  Input other() const { return Input(options.text("--other"), other_options()); }
  std::optional<std::string> text(const std::string& key) const {
    return options.has(key) ? std::optional(options.text(key)) : std::nullopt;
  }
  ObjectRef object() const { return object_named(options.text("--object")); }
  std::variant<ObjectRef, std::string> object_or_class() const {
    const std::string typed = options.text("--object");
    if (const std::optional<ObjectRef> one = parse_object(typed)) return *one;
    return typed;
  }
  /// Each entry of a list, as `read` reads a single value.
  template <typename Read>
  auto each(const std::string& key, Read read) const {
    std::vector<typename std::invoke_result_t<Read, Arguments, std::string>::value_type> values;
    for (const std::string& entry : options.list(key))
      values.push_back(std::invoke(read, Arguments{.given = {{key, {entry}}}}, key).value());
    return values;
  }
};

Answer ask_diff(const Request& request) {
  const auto& [input, options] = request;
  if (options.has("--other")) {
    Input later = request.other();
    return ask(input, DumpDiffQuery{later, chain_from(options), scope_from(options)});
  }
  const Recording& recording = input.recording();
  return ask(input, DiffQuery{state_named(recording, options.text("--start")),
                              state_named(recording, options.text("--end")), chain_from(options),
                              scope_from(options)});
}

Answer ask_history(const Request& request) {
  const std::string typed = request.options.text("--object");
  const std::optional<ObjectId> id = parse_id(typed);
  if (!id) throw UsageError("'" + typed + "' is not an id");
  return ask(request.input, HistoryQuery{*id});
}

Answer ask_verify(const Request& request) {
  if (!request.options.has("--other")) return ask(request.input, VerifyQuery{});
  Input dump = request.other();
  return ask(request.input, VerifyAgainstQuery{dump, request.at()});
}

Answer ask_top(const Request& request) {
  TopQuery query{request.at()};
  if (request.options.has("--object")) query.under = request.object();
  return ask(request.input, query);
}

Answer ask_leaks_in_dumps(const Request& request) {
  const auto& [input, options] = request;
  if (options.has("--horizon"))
    throw UsageError("a horizon needs a trace: a dump does not give the heap's limit");
  const SuspectsQuery query{descriptions_from(options), options.has("--values")};
  if (!options.has("--other")) return ask(input, query);
  std::vector<std::filesystem::path> dumps{input.path()};
  for (const std::string& path : options.given.at("--other")) dumps.emplace_back(path);
  return judge_dumps(dumps, request.other_options(), query).answer;
}

Answer ask_leaks(const Request& request) {
  const auto& [input, options] = request;
  if (input.is_dump() || options.has("--other")) return ask_leaks_in_dumps(request);
  LeaksQuery query{.descriptions = descriptions_from(options), .values = options.has("--values")};
  if (const auto horizon = options.time("--horizon"))
    query.options.horizon_seconds = std::chrono::duration<double>(*horizon).count();
  return ask(input, query);
}

Answer ask_audit(const Request& request) {
  const auto& [input, options] = request;
  input.last_state();  // Refuses a trace without collections.
  AuditQuery query{.rows = choice_from<AuditList>(options, "--show", audit_list_names()),
                   .includes_startup = options.has("--include-startup")};
  if (options.has("--gc")) query.collection = collection_named(input.recording(), options.text("--gc"));
  return ask(input, query);
}

Answer ask_compare(const Request& request) {
  // Python has checked the numbers, and sends them in millionths, which read alike in every locale.
  const auto percent = [&](const std::string& key) {
    const std::optional<std::uint64_t> millionths = request.options.number(key);
    return millionths ? std::optional(static_cast<double>(*millionths) / 1e6) : std::nullopt;
  };
  Input newer = request.other();
  return ask(request.input, CompareQuery{newer, chain_from(request.options), percent("--max-allocated"),
                                         percent("--max-retained")});
}

Answer ask_show(const Request& request) {
  const std::string path(trimmed(request.options.text("--path")));
  const std::size_t steps = std::min(path.find_first_of(".["), path.size());
  const std::optional<ObjectRef> start = parse_object(path.substr(0, steps));
  return ask(request.input, ShowQuery{start, path.substr(start ? steps : 0), request.at(),
                                      request.options.number("--length")});
}

Answer ask_waste(const Request& request) {
  WasteQuery query{request.at(), {}, descriptions_from(request.options)};
  for (const std::string& kind : request.options.list("--kind"))
    query.kinds.push_back(
        choice_from<WasteKind>({.given = {{"--kind", {kind}}}}, "--kind", waste_kind_names()).value());
  return ask(request.input, query);
}

Answer ask_sql(const Request& request) {
  const auto& [input, options] = request;
  const auto should_stop = [step = input.progress("querying")] {
    step(0, 0);  // Throws if the call was stopped.
    return false;
  };
  return ask(input, SqlQuery{options.text("--statement"), request.at(), descriptions_from(options),
                             options.number("--limit").value_or(0), should_stop});
}

Answer ask_simulate(const Request& request) {
  const auto& [input, options] = request;
  SimulateQuery query{.young_bytes = request.each("--young", &Arguments::size),
                      .tenuring = request.each("--tenuring", &Arguments::number),
                      .heap_bytes = options.size("--heap")};
  for (const std::chrono::nanoseconds goal : request.each("--pause-goal", &Arguments::time))
    query.pause_goals_ns.push_back(goal.count());
  std::vector<std::string> names;
  for (const PolicyType& type : built_in_policies()) names.push_back(type.name);
  if (options.has("--policy")) query.policies.clear();
  for (const std::string& typed : options.list("--policy"))
    query.policies.push_back(
        *std::ranges::find(built_in_policies(), parse_choice("--policy", typed, names), &PolicyType::name));
  return ask(input, query);
}

/// For a question whose query is one expression.
template <typename MakeQuery>
auto asking(MakeQuery make_query) {
  return [make_query](const Request& request) { return ask(request.input, make_query(request)); };
}

const std::map<std::string, std::function<Answer(const Request&)>> questions{
    {"info", asking([](const Request&) { return InfoQuery{}; })},
    {"gcs", asking([](const Request&) { return CollectionsQuery{.with_cycles = true}; })},
    {"verify", ask_verify},
    {"heap", asking([](const Request& request) {
       return HeapQuery{request.at(), chain_from(request.options), scope_from(request.options),
                        request.options.has("--retained")};
     })},
    {"objects", asking([](const Request& request) {
       return ObjectsQuery{request.at(), request.options.text("--classes"), scope_from(request.options)};
     })},
    {"object", asking([](const Request& request) {
       return ObjectQuery{request.object(), request.at()};
     })},
    {"referrers", asking([](const Request& request) {
       return ReferrersQuery{request.object_or_class(), request.at()};
     })},
    {"classes", asking([](const Request& request) {
       return ClassesQuery{request.options.text("--classes"), request.at()};
     })},
    {"spaces", asking([](const Request& request) { return SpacesQuery{request.at()}; })},
    {"top", ask_top},
    {"why", asking([](const Request& request) {
       return WhyQuery{request.object_or_class(), request.at(), descriptions_from(request.options)};
     })},
    {"whatif", asking([](const Request& request) {
       return WhatIfQuery{request.options.list("--cut"), request.at(), descriptions_from(request.options)};
     })},
    {"diff", ask_diff},
    {"history", ask_history},
    {"leaks", ask_leaks},
    {"audit", ask_audit},
    {"stats", asking([](const Request& request) {
       return StatsQuery{request.at(), request.text("--classes"),
                         choice_from<StatsList>(request.options, "--show", stats_list_names())};
     })},
    {"lifetimes", asking([](const Request& request) {
       return LifetimesQuery{chain_from(request.options), request.text("--classes"),
                             request.options.has("--each-age")};
     })},
    {"compare", ask_compare},
    {"show", ask_show},
    {"waste", ask_waste},
    {"sql", ask_sql},
    {"threads", asking([](const Request& request) {
       return ThreadsQuery{request.at(), request.options.text("--name")};
     })},
    {"simulate", ask_simulate},
};

}  // namespace

Answer answer_to(const std::string& question, Input& input, const Arguments& options) {
  return questions.at(question)({input, options});
}

std::optional<State> state_from(const Input& input, const Arguments& options, const std::string& key) {
  const std::string typed = options.text(key, "last");
  if (lower_case(trimmed(typed)) == "last") return input.resolve({});
  return input.resolve(state_named(input.recording(), typed));
}

}  // namespace heapreel::python
