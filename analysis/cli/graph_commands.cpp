// The commands that ask what keeps what alive.
#include <sstream>

#include "analysis/cli/commands.h"
#include "analysis/cli/context.h"
#include "analysis/cli/parameters.h"
#include "analysis/query/graph_query.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

int run_top(Context& context) {
  TopQuery query{context.state()};
  if (context.arguments().has("--under")) query.under = object_named(context.arguments().text("--under"));
  return context.answer(query);
}

int run_why(Context& context) {
  const std::string typed = context.arguments().text("ID|CLASS");
  WhyQuery query{typed, context.state(), descriptions_from(context.arguments())};
  if (const std::optional<ObjectRef> object = parse_object(typed)) query.objects = *object;
  return context.answer(query);
}

int run_whatif(Context& context) {
  std::vector<std::string> fields;
  for (const std::string& word : context.arguments().list("--cut")) {
    std::istringstream parts(word);
    for (std::string field; std::getline(parts, field, ',');) {
      if (!trimmed(field).empty() && field != "static") fields.push_back(field);
    }
  }
  if (fields.empty()) throw UsageError("--cut needs a field, such as com.example.Cache.entries");
  return context.answer(WhatIfQuery{fields, context.state(), descriptions_from(context.arguments())});
}

}  // namespace

Command top_command() {
  return {
      .name = "top",
      .summary = "Objects by retained size",
      .reads = Reads::trace_or_dump,
      .parameters = {at_parameter(), {"--under", "ID", "Only the objects that this one dominates directly"}},
      .details = "An object retains itself and all that only it keeps strongly alive.",
      .run = run_top};
}

Command why_command() {
  return {.name = "why",
          .summary = "Every owner of an object or a class's objects, with a path from a root for each",
          .reads = Reads::trace_or_dump,
          .parameters = {positional("ID|CLASS", "An id, an address or a class; * stands for anything"),
                         at_parameter(), structures_parameter()},
          .examples = {"heapreel why run.reel com.example.Session"},
          .run = run_why};
}

Command whatif_command() {
  return {.name = "whatif",
          .summary = "What clearing some fields would free",
          .reads = Reads::trace_or_dump,
          .parameters = {{"--cut", "FIELD", "The fields to clear in every object: declaring.Class.field",
                          Arity::words, true},
                         at_parameter(),
                         structures_parameter()},
          .examples = {"heapreel whatif run.reel --cut Directory.byId Presence.byRoom"},
          .run = run_whatif};
}

}  // namespace heapreel
