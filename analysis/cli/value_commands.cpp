#include "analysis/cli/value_commands.h"

#include <fmt/format.h>

#include "analysis/cli/context.h"
#include "analysis/cli/parameters.h"
#include "analysis/query/sql_query.h"
#include "analysis/query/threads_query.h"
#include "analysis/query/waste_query.h"

namespace heapreel {
namespace {

constexpr std::size_t sql_rows_in_text = 50;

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

int run_waste(Context& context) {
  WasteQuery query{context.state(), {}, descriptions_from(context.arguments())};
  const std::vector<std::string>& names = waste_kind_names();
  for (std::string typed : context.arguments().list("--kind")) {
    // Text shows the kinds with spaces.
    std::ranges::replace_if(
        typed, [](char letter) { return letter == ' ' || letter == '-'; }, '_');
    query.kinds.push_back(static_cast<WasteKind>(
        std::ranges::find(names, parse_choice("--kind", typed, names)) - names.begin()));
  }
  return context.answer(query);
}

int run_sql(Context& context) {
  const Rendering& rendering = context.rendering();
  return context.answer(
      SqlQuery{context.arguments().text("STATEMENT"), context.state(), descriptions_from(context.arguments()),
               rendering.limit.value_or(rendering.format == Format::text ? sql_rows_in_text : 0), [&context] {
                 context.console().check();
                 return false;
               }});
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

Command waste_command() {
  return {.name = "waste",
          .summary = "Duplicate strings, arrays and classes, idle collections and boxed numbers, by holder",
          .reads = Reads::trace_or_dump,
          .parameters = {at_parameter(),
                         {"--kind", "KIND,...",
                          fmt::format("Only these: {}", fmt::join(waste_kind_names(), ", ")), Arity::list},
                         structures_parameter()},
          .examples = {"heapreel waste app.hprof --kind duplicate_strings"},
          .run = run_waste};
}

Command sql_command() {
  return {
      .name = "sql",
      .summary = "Run a read-only SQLite query on the objects",
      .reads = Reads::trace_or_dump,
      .parameters = {positional("STATEMENT", "One query, in quotes"), at_parameter(), structures_parameter()},
      .details =
          "The tables are objects, refs, fields, entries, classes, roots, threads and frames; 'PRAGMA "
          "table_info(refs)' lists one's columns. The functions of an id are text, value, summary, size, "
          "class_of, retained, retained_objects, dominator, holder, path and reach; and value(id, path), "
          "ref(id, path) and is_a(id, class).",
      .examples =
          {R"(heapreel sql app.hprof "SELECT text(id), path(id) FROM objects WHERE class = 'java.net.URL'")"},
      .run = run_sql};
}

}  // namespace heapreel
