#include "analysis/query/graph_query.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/graph/owners.h"
#include "analysis/graph/what_if.h"
#include "analysis/output/readable.h"
#include "analysis/query/value_cells.h"

namespace heapreel {
namespace {

constexpr std::size_t owners_in_text = 10;

/// The field by which an object's immediate dominator refers to it, if it has one.
Value dominating_field(const Snapshot& heap, ObjectIndex dominator, ObjectIndex object) {
  if (dominator == no_object || heap.class_of(dominator).is_array()) return {};
  const std::span<const ObjectIndex> slots = heap.slots(dominator);
  const FieldInfo* field = heap.field(dominator, std::ranges::find(slots, object) - slots.begin());
  return field == nullptr || std::ranges::count(slots, object) == 0 ? Value()
                                                                    : Value(heap.field_name(*field));
}

/// Makes the rows of a TopQuery. It ranks more objects whenever a row lies beyond those ranked so far.
class TopRows {
 public:
  TopRows(std::shared_ptr<LoadedState> state, std::optional<ObjectIndex> under)
      : state_(std::move(state)), under_(under) {}

  Row row(std::size_t index, bool is_text) {
    const Snapshot& heap = state_->snapshot();
    const Dominators& dominators = state_->dominators();
    if (index >= ranked_.size())
      ranked_ = dominators.largest(std::max<std::size_t>(1024, 256 * index), under_);
    const ObjectIndex object = ranked_.at(index);
    const ObjectIndex dominator = dominators.immediate(object);
    const Amount retained = dominators.retained(object);
    return {raw(heap.id(object)),
            heap.address(object),
            ByteCount{retained.bytes},
            Count{retained.objects},
            ByteCount{heap.bytes(object)},
            is_text ? type_text(heap, object) : heap.class_of(object).name,
            dominating_field(heap, dominator, object),
            dominator == no_object ? Value() : Value(raw(heap.id(dominator)))};
  }

 private:
  std::shared_ptr<LoadedState> state_;
  std::optional<ObjectIndex> under_;
  std::vector<ObjectIndex> ranked_;
};

std::vector<ObjectIndex> objects_of(const Input& input, const Snapshot& heap, const WhyQuery& query) {
  if (const auto* object = std::get_if<ObjectRef>(&query.objects))
    return {require_object(input, heap, *object)};
  const std::vector<std::uint8_t> is_selected =
      classes_matching(std::get<std::string>(query.objects), heap.catalog());
  std::vector<ObjectIndex> objects;
  for (ObjectIndex object = 0; object < heap.size(); ++object) {
    if (is_selected[raw(heap.class_id(object))] != 0) objects.push_back(object);
  }
  return objects;
}

/// The value of the object that a step leads to; empty if it has none.
std::string brief_at(const Values& values, const Step& step) {
  const ObjectIndex object = values.heap().find(step.id);
  return object == no_object || values.heap().class_stood_for(object) != ClassId::none ? ""
                                                                                       : values.brief(object);
}

void add_owner_lines(const Values& values, const Owner& owner, std::size_t number, bool is_one_object,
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
    const std::string brief = brief_at(values, step);
    lines.push_back(fmt::format("     {} -> {} #{}{}{}", to_string(step), step.class_name, raw(step.id),
                                brief.empty() ? "" : " ", brief));
  }
}

std::vector<std::string> why_text(const Values& values, const std::string& subject, const Ownership& found,
                                  std::size_t limit) {
  std::vector<std::string> lines{
      fmt::format("{}: {}; {}", subject, readable(found.asked), counted(found.owners.size(), "holder"))};
  const auto add = [&](Amount amount, const char* what) {
    if (amount.objects > 0) lines.push_back(fmt::format("  {}: {}", what, readable(amount)));
  };
  if (found.strongly_held != found.asked) add(found.strongly_held, "strongly held");
  add(found.asked - found.strongly_held - found.unreachable,
      "held only by soft, weak, final or phantom references");
  add(found.unreachable, "unreachable, not yet collected");
  add(found.nested, "reached only through others of them");
  for (std::size_t index = 0; index < std::min(limit, found.owners.size()); ++index) {
    add_owner_lines(values, found.owners[index], index + 1, found.asked.objects == 1, lines);
  }
  if (found.owners.size() > limit) {
    lines.push_back(
        fmt::format("... and {} left out (-n 0 shows all)", counted(found.owners.size() - limit, "holder")));
  }
  return lines;
}

Row owner_row(const Values& values, const Owner& owner) {
  List steps = steps_of(owner.path);
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const Step& step = owner.path.steps[index];
    auto& record = std::get<Record>(steps[index]);
    record.push_back({"value", value_of(values, values.heap().find(step.id))});
    record.push_back({"summary", unless_empty(brief_at(values, step))});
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

}  // namespace

List steps_of(const Path& path) {
  List steps;
  for (const Step& step : path.steps) {
    steps.emplace_back(Record{{"step", step.label},
                              {"structure", step.structure},
                              {"strength", std::string(name_of(step.strength))},
                              {"repeats", Count{step.repeats}},
                              {"class", step.class_name},
                              {"id", raw(step.id)}});
  }
  return steps;
}

Answer ask(Input& input, const TopQuery& query) {
  if (input.is_dump()) input.states().skip_thread_names();
  const auto state = input.load(query.at, Identity::needed);
  const Snapshot& heap = state->snapshot();
  std::optional<ObjectIndex> under;
  if (query.under) under = require_object(input, heap, *query.under);
  const Dominators& dominators = state->dominators(input.progress("finding dominators"));
  const auto rows = std::make_shared<TopRows>(state, under);
  Table table{.columns = {{"id"},
                          hidden_column("address"),
                          {"retained_bytes"},
                          {"retained_objects"},
                          {"bytes"},
                          {"class"},
                          {"field"},
                          hidden_column("dominator")},
              .row_count = under ? dominators.count_under(*under) : dominators.total().objects,
              .row = [rows](std::size_t index) { return rows->row(index, false); }};
  Answer answer{table, input.caveats()};
  table.row = [rows](std::size_t index) { return rows->row(index, true); };
  table.lead = {
      under ? fmt::format("{} {} retains {}", type_text(heap, *under), raw(heap.id(*under)),
                          readable(dominators.retained(*under)))
            : fmt::format("{}: the roots hold {}", state_name(input, heap), readable(dominators.total()))};
  answer.set_text({table});
  return answer;
}

Answer ask(Input& input, const WhyQuery& query) {
  const auto state = input.load(query.at, Identity::needed);
  const Snapshot& heap = state->snapshot();
  const std::vector<ObjectIndex> objects = objects_of(input, heap, query);
  const auto structures = input.structures(query.descriptions);
  const auto found = std::make_shared<const Ownership>(
      owners_of(state->graph(), *structures, objects, state->reach(), state->kept_owner_index(*structures),
                input.progress("searching for every path")));
  Caveats caveats = input.caveats();
  const std::shared_ptr<const Values> values = values_if_readable(input, state->shared_snapshot(), caveats);
  const std::string subject =
      objects.size() == 1 ? object_with_value(*values, objects[0]) : std::get<std::string>(query.objects);
  Answer answer{
      {.summary = {{"total", found->asked},
                   {"strongly_held", found->strongly_held},
                   {"unreachable", found->unreachable},
                   {"nested", found->nested}},
       .rows_key = "owners",
       .columns =
           {{"holder"}, {"objects"}, {"by_way_of"}, {"strength"}, {"root"}, {"certain"}, {"path"}, {"steps"}},
       .row_count = found->owners.size(),
       .row = [found, values](std::size_t index) { return owner_row(*values, found->owners[index]); }},
      caveats};
  answer.as_text = [found, values,
                    title = subject + " in " + state_name(input, heap)](std::optional<std::size_t> limit) {
    const std::size_t shown = limit == 0 ? found->owners.size() : limit.value_or(owners_in_text);
    return std::vector<Table>{{.lead = why_text(*values, title, *found, shown)}};
  };
  return answer;
}

Answer ask(Input& input, const WhatIfQuery& query) {
  const auto state = input.load(query.at, Identity::unused);
  const std::string name = state_name(input, state->snapshot());
  const auto structures = input.structures(query.descriptions);
  const WhatIf found =
      what_if(state->graph(), *structures, query.fields, state->reach(), state->freed_by_field(structures),
              input.progress("searching the heap without those fields"));

  Answer answer{{.rows_key = "classes",
                 .columns = {{"objects"}, {"bytes"}, {"class"}},
                 .lead = {fmt::format("{}: clearing {} frees {}", name,
                                      found.cuts.size() == 1 ? found.cuts[0].field : "these fields",
                                      readable(found.freed))},
                 .default_limit = 10},
                input.caveats()};
  Table& table = answer.table;
  set_rows(table, found.classes, [](const FreedClass& each) {
    return Row{Count{each.amount.objects}, ByteCount{each.amount.bytes}, each.class_name};
  });
  List cuts;
  for (const CutField& cut : found.cuts) {
    cuts.emplace_back(Record{
        {"field", cut.field}, {"references", Count{cut.references}}, {"freed_alone", cut.freed_alone}});
    if (found.cuts.size() > 1)
      table.lead.push_back(fmt::format("  {} alone frees {}", cut.field, readable(cut.freed_alone)));
    if (cut.references == 0)
      answer.add(Caveat{CaveatKind::no_match, fmt::format("{} holds nothing in {}", cut.field, name)});
  }
  if (found.still_soft.objects > 0) {
    table.lead.push_back(fmt::format("  soft references keep {} of that until memory runs short",
                                     readable(ByteCount{found.still_soft.bytes})));
  }
  table.summary = {{"freed", found.freed}, {"still_soft", found.still_soft}, {"cuts", cuts}};
  return answer;
}

}  // namespace heapreel
