// One function for each question of the page. analysis/report/page/answers/questions.ts describes what they
// return.
#pragma once

#include "analysis/explorer/open_state.h"

namespace heapreel {

// In group_answers.cpp.
/// Groups as the answer of `heap` has them.
Answer groups_answer(const OpenState& state, std::vector<Group> groups);
/// The objects that meet the conditions, in groups.
Record answer_groups(OpenState& state, const Question& question);
/// The same objects one by one, those that retain most first.
Record answer_members(OpenState& state, const Question& question);

// In object_answers.cpp.
Record answer_object(OpenState& state, const Question& question);
/// What an object dominates directly, or without an `id` the top of the dominator tree.
Record answer_dominated(OpenState& state, const Question& question);
/// All that an object retains, by class.
Record answer_retained(OpenState& state, const Question& question);
/// Objects as every list of the page shows them.
List object_records(OpenState& state, std::span<const ObjectIndex> objects);

// In query_answers.cpp: those that a command or the report answers too.
Record answer_picture(OpenState& state, const Question& question);
Record answer_show(OpenState& state, const Question& question);
Record answer_referrers(OpenState& state, const Question& question);
Record answer_why(OpenState& state, const Question& question);
Record answer_whatif(OpenState& state, const Question& question);
Record answer_threads(OpenState& state, const Question& question);
Record answer_waste(OpenState& state, const Question& question);
Record answer_sql(OpenState& state, const Question& question);
Record answer_diff(Input& trace, const Descriptions& descriptions, const Question& question);
Record answer_history(Input& trace, const Descriptions& descriptions, const Question& question);

}  // namespace heapreel
