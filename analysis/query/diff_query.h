// How the heap, or one object, changed over time.
#pragma once

#include "analysis/classify/census.h"
#include "analysis/query/answer.h"
#include "analysis/query/input.h"

namespace heapreel {

/// What was born, died, survived, or came and went between two states of a trace.
struct DiffQuery {
  State from;
  State to;
  Chain by = chain_of({"class"});
  Scope scope = Scope::everything;
};
Answer ask(Input& input, const DiffQuery& query);

/// How each group's size differs from one heap dump to another. Dumps have no identity, so that is all.
struct DumpDiffQuery {
  Input& later;
  Chain by = chain_of({"class"});
  Scope scope = Scope::everything;
};
Answer ask(Input& input, const DumpDiffQuery& query);

/// One object's life: born, moved, promoted, unreachable, reclaimed.
struct HistoryQuery {
  ObjectId id{};
};
Answer ask(Input& input, const HistoryQuery& query);

}  // namespace heapreel
