#include <algorithm>

#include "analysis/classify/by_owner.h"
#include "analysis/explorer/answers.h"
#include "analysis/query/diff_query.h"
#include "analysis/query/graph_query.h"
#include "analysis/query/object_query.h"
#include "analysis/query/show_query.h"
#include "analysis/query/sql_query.h"
#include "analysis/query/threads_query.h"
#include "analysis/query/waste_query.h"
#include "analysis/report/sections.h"

namespace heapreel {
namespace {

/// The page has told of the input's caveats at its top.
template <typename Query>
Answer ask_quietly(Input& input, const Query& query) {
  Answer answer = ask(input, query);
  const Caveats told = input.caveats();
  std::erase_if(answer.caveats, [&](const Caveat& caveat) { return std::ranges::count(told, caveat) != 0; });
  return answer;
}

}  // namespace

Record answer_picture(OpenState& state, const Question& /*question*/) {
  NameTable names(state.heap().catalog(), state.structures());
  Record picture = picture_section(state.picture(), state.heap().catalog(), names);
  return {{"picture", std::move(picture)}, {"names", names.names()}, {"platform", names.platform()}};
}

Record answer_show(OpenState& state, const Question& question) {
  // One entry more tells the page that there are more.
  const ShowQuery query{
      .object = question.id(), .at = state.at(), .most_entries = question.offset() + question.limit() + 1};
  return page_of(ask_quietly(state.input(), query), question);
}

Record answer_referrers(OpenState& state, const Question& question) {
  return page_of(ask_quietly(state.input(), ReferrersQuery{ObjectRef(question.id()), state.at()}), question);
}

Record answer_why(OpenState& state, const Question& question) {
  return page_of(
      ask_quietly(state.input(), WhyQuery{ObjectRef(question.id()), state.at(), state.descriptions()}),
      question);
}

Record answer_whatif(OpenState& state, const Question& question) {
  state.announce("searching the heap without those fields");
  return page_of(
      ask_quietly(state.input(), WhatIfQuery{question.list("fields"), state.at(), state.descriptions()}),
      question);
}

Record answer_threads(OpenState& state, const Question& question) {
  state.announce("measuring each thread");
  return page_of(ask_quietly(state.input(), ThreadsQuery{.at = state.at()}), question);
}

Record answer_waste(OpenState& state, const Question& question) {
  state.announce("looking for waste");
  return page_of(
      ask_quietly(state.input(), WasteQuery{.at = state.at(), .descriptions = state.descriptions()}),
      question);
}

Record answer_sql(OpenState& state, const Question& question) {
  // Nothing may be thrown through SQLite.
  const auto should_stop = [&] {
    try {
      state.announce("running the statement");
      return false;
    } catch (const Cancelled&) {
      return true;
    }
  };
  const Answer answer = ask_quietly(state.input(), SqlQuery{.statement = question.text("statement"),
                                                            .at = state.at(),
                                                            .descriptions = state.descriptions(),
                                                            .most_rows = question.limit(),
                                                            .should_stop = should_stop});
  // Rows are lists here, because two columns may have one name.
  List columns;
  for (const TableColumn& column : answer.table.columns) columns.emplace_back(column.key);
  List rows;
  for (std::size_t index = 0; index < answer.table.row_count; ++index)
    rows.emplace_back(answer.table.row(index));
  return {{"columns", columns}, {"rows", rows}, {"caveats", records_of(answer.caveats)}};
}

Record answer_diff(Input& trace, const Descriptions& descriptions, const Question& question) {
  const Recording& recording = trace.recording();
  return page_of(
      ask_quietly(trace, DiffQuery{state_named(recording, question.text("from")),
                                   state_named(recording, question.text("to")),
                                   chain_of(question.list("by"), descriptions), scope_of(question)}),
      question);
}

Record answer_history(Input& trace, const Descriptions& /*descriptions*/, const Question& question) {
  return page_of(ask_quietly(trace, HistoryQuery{question.id()}), question);
}

}  // namespace heapreel
