// The commands that ask what keeps what alive.
#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "analysis/cli/commands.h"
#include "analysis/cli/context.h"
#include "analysis/cli/parameters.h"
#include "analysis/graph/dominators.h"
#include "analysis/graph/owners.h"
#include "analysis/graph/what_if.h"
#include "analysis/output/readable.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

constexpr std::size_t rows_in_text = 20;
constexpr std::size_t owners_in_text = 10;

std::size_t row_limit(const Context& context, std::size_t in_text) {
  const std::size_t limit =
      context.rendering().limit.value_or(context.rendering().format == Format::text ? in_text : 0);
  return limit == 0 ? no_object : limit;
}

/// The field by which an object's immediate dominator refers to it, if it has one.
Value dominating_field(const Snapshot& heap, ObjectIndex dominator, ObjectIndex object) {
  if (dominator == no_object || heap.class_of(dominator).is_array()) return {};
  const std::span<const ObjectIndex> slots = heap.slots(dominator);
  const FieldInfo* field = heap.field(dominator, std::ranges::find(slots, object) - slots.begin());
  return field == nullptr || std::ranges::count(slots, object) == 0 ? Value()
                                                                    : Value(heap.field_name(*field));
}

int run_top(Context& context) {
  context.input().states().skip_thread_names();
  const auto heap = context.snapshot(Identity::needed);
  const bool is_under = context.arguments().has("--under");
  const ObjectIndex under = is_under ? object_named(*heap, context.arguments().text("--under")) : no_object;
  const Dominators dominators{HeapGraph(*heap)};
  const std::size_t limit = row_limit(context, rows_in_text);
  const std::vector<ObjectIndex> objects =
      dominators.largest(limit, is_under ? std::optional(under) : std::nullopt);
  const bool is_text = context.rendering().format == Format::text;
  const Amount total = is_under ? dominators.retained(under) : dominators.total();
  const auto row = [&](std::size_t index) {
    const ObjectIndex object = objects[index];
    const ObjectIndex dominator = dominators.immediate(object);
    const Amount retained = dominators.retained(object);
    return Row{raw(heap->id(object)),
               heap->address(object),
               ByteCount{retained.bytes},
               Count{retained.objects},
               ByteCount{heap->bytes(object)},
               is_text ? type_text(*heap, object) : heap->class_of(object).name,
               dominating_field(*heap, dominator, object),
               dominator == no_object ? Value() : Value(raw(heap->id(dominator)))};
  };
  context.print(
      {.columns = {{"id"},
                   hidden_column("address"),
                   {"retained_bytes"},
                   {"retained_objects"},
                   {"bytes"},
                   {"class"},
                   {"field"},
                   hidden_column("dominator")},
       .row_count = is_under ? dominators.count_under(under) : total.objects,
       .row = row,
       .lead = {is_under ? fmt::format("{} {} retains {}", type_text(*heap, under), raw(heap->id(under)),
                                       readable(total))
                         : fmt::format("{}: the roots hold {}", state_name(*heap), readable(total))},
       .default_limit = rows_in_text});
  return exit_done;
}

std::vector<ObjectIndex> objects_named(const Snapshot& heap, const std::string& text) {
  if (parse_id(text) || parse_address(text)) return {object_named(heap, text)};
  const std::vector<std::uint8_t> is_selected = classes_matching(text, heap.catalog());
  std::vector<ObjectIndex> objects;
  for (ObjectIndex object = 0; object < heap.size(); ++object) {
    if (is_selected[raw(heap.class_id(object))] != 0) objects.push_back(object);
  }
  return objects;
}

void add_owner_lines(const Owner& owner, std::size_t number, bool is_one_object,
                     std::vector<std::string>& lines) {
  const Path& path = owner.path;
  std::string what = is_one_object ? "it" : counted(owner.objects, "object");
  if (!owner.by_way_of.empty())
    what = fmt::format("{} {} on the way", readable(Count{owner.objects}), owner.by_way_of);
  if (path.strength != Strength::strong)
    what += fmt::format(", behind a {} reference", name_of(path.strength));
  if (!path.certain) what += ", from a stack word that may be stale";
  lines.emplace_back();
  lines.push_back(fmt::format("{}. {} holds {}", number, owner.holder, what));
  for (const Step& step : path.steps) {
    lines.push_back(fmt::format("     {} -> {} #{}", to_string(step), step.class_name, raw(step.id)));
  }
}

std::vector<std::string> why_text(const std::string& subject, const Ownership& found, std::size_t limit) {
  std::vector<std::string> lines{
      fmt::format("{}: {}; {}", subject, readable(found.asked), counted(found.owners.size(), "owner"))};
  const auto add = [&](Amount amount, const char* what) {
    if (amount.objects > 0) lines.push_back(fmt::format("  {}: {}", what, readable(amount)));
  };
  if (found.strongly_held != found.asked) add(found.strongly_held, "strongly held");
  add(found.asked - found.strongly_held - found.unreachable,
      "held only by soft, weak, final or phantom references");
  add(found.unreachable, "unreachable, not yet collected");
  add(found.nested, "reached only through others of them");
  for (std::size_t index = 0; index < std::min(limit, found.owners.size()); ++index) {
    add_owner_lines(found.owners[index], index + 1, found.asked.objects == 1, lines);
  }
  if (found.owners.size() > limit) {
    lines.push_back(
        fmt::format("... and {} left out (-n 0 shows all)", counted(found.owners.size() - limit, "owner")));
  }
  return lines;
}

Row owner_row(const Owner& owner) {
  List steps;
  for (const Step& step : owner.path.steps) {
    steps.emplace_back(Record{{"step", step.label},
                              {"structure", step.structure},
                              {"strength", std::string(name_of(step.strength))},
                              {"repeats", Count{step.repeats}},
                              {"class", step.class_name},
                              {"id", raw(step.id)}});
  }
  return {owner.holder,
          Count{owner.objects},
          unless_empty(owner.by_way_of),
          std::string(name_of(owner.path.strength)),
          std::string(name_of(owner.path.root)),
          owner.path.certain,
          to_string(owner.path),
          steps};
}

int run_why(Context& context) {
  const Descriptions descriptions = descriptions_from(context.arguments());
  const auto heap = context.snapshot(Identity::needed);
  const std::string typed = context.arguments().text("ID|CLASS");
  const std::vector<ObjectIndex> objects = objects_named(*heap, typed);
  const Ownership found = owners_of(HeapGraph(*heap), Structures(heap->catalog(), descriptions), objects);
  Table table{
      .summary = {{"total", found.asked},
                  {"strongly_held", found.strongly_held},
                  {"unreachable", found.unreachable},
                  {"nested", found.nested}},
      .rows_key = "owners",
      .columns =
          {{"holder"}, {"objects"}, {"by_way_of"}, {"strength"}, {"root"}, {"certain"}, {"path"}, {"steps"}},
      .row = [&](std::size_t index) { return owner_row(found.owners[index]); }};
  if (context.rendering().format == Format::text) {
    const std::string subject =
        objects.size() == 1 ? fmt::format("{} #{}", type_text(*heap, objects[0]), raw(heap->id(objects[0])))
                            : typed;
    table.lead = why_text(subject + " in " + state_name(*heap), found, row_limit(context, owners_in_text));
  } else {
    table.row_count = found.owners.size();
  }
  context.print(table);
  return exit_done;
}

int run_whatif(Context& context) {
  const Descriptions descriptions = descriptions_from(context.arguments());
  const auto heap = context.snapshot(Identity::unused);
  std::vector<std::string> fields;
  for (const std::string& word : context.arguments().list("--cut")) {
    std::istringstream parts(word);
    for (std::string field; std::getline(parts, field, ',');) {
      if (!trimmed(field).empty() && field != "static") fields.push_back(field);
    }
  }
  if (fields.empty()) throw UsageError("--cut needs a field, such as com.example.Cache.entries");
  const WhatIf found = what_if(HeapGraph(*heap), Structures(heap->catalog(), descriptions), fields);

  Table table{.rows_key = "classes",
              .columns = {{"objects"}, {"bytes"}, {"class"}},
              .row_count = found.classes.size(),
              .row =
                  [&](std::size_t index) {
                    const FreedClass& each = found.classes[index];
                    return Row{Count{each.amount.objects}, ByteCount{each.amount.bytes}, each.class_name};
                  },
              .lead = {fmt::format("{}: clearing {} frees {}", state_name(*heap),
                                   found.cuts.size() == 1 ? found.cuts[0].field : "these fields",
                                   readable(found.freed))},
              .default_limit = 10};
  List cuts;
  for (const CutField& cut : found.cuts) {
    cuts.emplace_back(Record{
        {"field", cut.field}, {"references", Count{cut.references}}, {"freed_alone", cut.freed_alone}});
    if (found.cuts.size() > 1)
      table.lead.push_back(fmt::format("  {} alone frees {}", cut.field, readable(cut.freed_alone)));
    if (cut.references == 0)
      context.warn(fmt::format("{} holds nothing in {}", cut.field, state_name(*heap)));
  }
  if (found.still_soft.objects > 0) {
    table.lead.push_back(fmt::format("  soft references keep {} of that until memory runs short",
                                     readable(ByteCount{found.still_soft.bytes})));
  }
  table.summary = {{"freed", found.freed}, {"still_soft", found.still_soft}, {"cuts", cuts}};
  context.print(table);
  return exit_done;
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
