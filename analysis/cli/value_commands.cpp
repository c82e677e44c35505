#include "analysis/cli/value_commands.h"

#include "analysis/cli/context.h"
#include "analysis/cli/parameters.h"
#include "analysis/query/threads_query.h"

namespace heapreel {
namespace {

int run_show(Context& context) {
  const Arguments& arguments = context.arguments();
  ShowQuery query = path_named(arguments.text("ID|PATH"));
  query.at = context.state();
  query.text_length = arguments.number("--length");
  query.internals = arguments.has("--internals");
  return context.answer(query);
}

int run_threads(Context& context) {
  return context.answer(ThreadsQuery{context.state(), context.arguments().text("--name", "*")});
}

}  // namespace

ShowQuery path_named(std::string_view text) {
  text = trimmed(text);
  const std::string_view start = text.substr(0, text.find_first_of(".["));
  const std::optional<ObjectRef> object = parse_object(start);
  return {object, std::string(text.substr(object ? start.size() : 0))};
}

Command show_command() {
  return {
      .name = "show",
      .summary = "An object's fields, its text, or its entries",
      .reads = Reads::trace_or_dump,
      .parameters = {positional("ID|PATH",
                                R"(An id, an address or a class, then any of .field, [3] and ["key"])"),
                     at_parameter(),
                     {"--length", "N", "Show up to N characters of each string; 0 shows all"},
                     flag("--internals", "Also list the fields inside the JDK's collections and strings")},
      .examples = {"heapreel show app.hprof 4711.attributes",
                   R"(heapreel show app.hprof 'com.example.Cache.entries["acme"]')"},
      .run = run_show};
}

Command threads_command() {
  return {.name = "threads",
          .summary = "Each thread with its stack, each frame's locals, and what it retains",
          .reads = Reads::trace_or_dump,
          .parameters = {at_parameter(),
                         {"--name", "PATTERN", "Only threads of this name; * stands for anything"}},
          .details =
              "A thread retains all that only its Thread object and its locals keep strongly alive. A frame "
              "retains the part of that which its return would free.",
          .examples = {"heapreel threads app.hprof --name 'http-*'"},
          .run = run_threads};
}

}  // namespace heapreel
