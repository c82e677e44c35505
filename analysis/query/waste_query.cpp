#include "analysis/query/waste_query.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/output/readable.h"
#include "analysis/query/naming.h"
#include "analysis/query/value_cells.h"

namespace heapreel {
namespace {

/// Characters of a string in an example, which has to fit a line with its holder.
constexpr std::size_t example_length = 60;

std::string in_words(WasteKind kind) {
  std::string name = waste_kind_names()[raw(kind)];
  std::ranges::replace(name, '_', ' ');
  return name;
}

std::string array_example(const Values& values, ObjectIndex array) {
  const auto bytes = values.source().raw_contents(array);
  const bool is_zeros = bytes && std::ranges::all_of(*bytes, [](std::uint8_t byte) { return byte == 0; });
  std::string type = type_text(values.heap(), array);
  if (values.heap().length(array) == 0) return type;
  return type + " " + (is_zeros ? "of zeros" : values.brief(array, example_length));
}

std::string example_of(const Values& values, const Waste& waste) {
  const Snapshot& heap = values.heap();
  const ObjectIndex object = waste.example;
  const std::string name = without_package(heap.class_of(object).name);
  const std::string copies = readable(Count{waste.wasted_by_example.objects}) + " more of ";
  const ObjectIndex array = values.collections().info(object).value_or(CollectionFacts()).array;
  const std::string slots = array == no_object ? "" : " in " + counted(heap.length(array), "slot");
  switch (waste.kind) {
    case WasteKind::duplicate_strings: return copies + values.brief(object, example_length);
    case WasteKind::duplicate_arrays: return copies + array_example(values, object);
    case WasteKind::duplicate_classes: return copies + values.brief(object);
    case WasteKind::boxed_numbers:
      return values.source().boxed(object) ? name + " " + values.brief(object) : name;
    default: return fmt::format("{} with {}{}", name, values.brief(object), slots);
  }
}

/// A Waste with its holders by name, since their ids end with the state's results.
struct NamedWaste {
  Waste waste;
  std::string holder;
  std::string inside;
};

Table table_for_programs(const std::shared_ptr<const Values>& values, std::vector<NamedWaste> rows) {
  Table table{.columns = {{"kind"},
                          {"wasted_bytes"},
                          {"objects"},
                          {"holder"},
                          {"inside"},
                          {"class"},
                          {"example"},
                          {"example_id"}}};
  set_rows(table, std::move(rows), [values](const NamedWaste& row) {
    const Waste& waste = row.waste;
    return Row{waste_kind_names()[raw(waste.kind)],
               ByteCount{waste.wasted.bytes},
               Count{waste.wasted.objects},
               row.holder,
               unless_empty(row.inside),
               values->heap().catalog()[waste.type].name,
               example_of(*values, waste),
               raw(values->heap().id(waste.example))};
  });
  return table;
}

Table table_for_people(const std::shared_ptr<const Values>& values, std::vector<NamedWaste> rows) {
  Table table{.columns = {{"wasted"}, {"objects"}, {"kind"}, {"holder"}, {"id"}, {"example"}}};
  set_rows(table, std::move(rows), [values](const NamedWaste& row) {
    const Waste& waste = row.waste;
    return Row{ByteCount{waste.wasted.bytes},
               Count{waste.wasted.objects},
               in_words(waste.kind),
               row.inside.empty() ? row.holder : row.holder + " > " + row.inside,
               raw(values->heap().id(waste.example)),
               example_of(*values, waste)};
  });
  return table;
}

Amount strongly_held(const OwnerTree& tree) {
  Amount total;
  for (ObjectIndex object = 0; object < tree.snapshot().size(); ++object) {
    if (tree.holds_strongly(object)) total += {1, tree.snapshot().bytes(object)};
  }
  return total;
}

}  // namespace

Answer ask(Input& input, const WasteQuery& query) {
  const std::shared_ptr<LoadedState> state = input.load(query.at, Identity::needed);
  Caveats caveats = input.caveats();
  const std::shared_ptr<const Values> values = values_if_readable(input, state->shared_snapshot(), caveats);
  const Holders& holders = state->holders(input.structures(query.descriptions));
  const auto name_of = [&](HolderId id) { return id == HolderId::none ? std::string() : holders[id].name; };

  std::vector<NamedWaste> rows;
  std::map<WasteKind, Amount> by_kind;
  std::uint64_t wasted_bytes = 0;
  for (const Waste& waste : find_waste(*values, holders)) {
    if (!query.kinds.empty() && std::ranges::count(query.kinds, waste.kind) == 0) continue;
    rows.push_back({waste, name_of(waste.holder), name_of(waste.inside)});
    by_kind[waste.kind] += waste.wasted;
    wasted_bytes += waste.wasted.bytes;
  }

  const Amount total = strongly_held(holders.tree());
  Table text = table_for_people(values, rows);
  text.lead = {fmt::format("{}: {} wasted, {} of the {} that the roots hold",
                           state_name(input, values->heap()), readable(ByteCount{wasted_bytes}),
                           percent(wasted_bytes, total.bytes), readable(ByteCount{total.bytes}))};
  List kinds;
  for (const auto& [kind, wasted] : by_kind) {
    kinds.emplace_back(Record{{"kind", waste_kind_names()[raw(kind)]},
                              {"wasted_bytes", ByteCount{wasted.bytes}},
                              {"objects", Count{wasted.objects}}});
    text.lead.push_back(fmt::format("{:>11} in {} ({})", readable(ByteCount{wasted.bytes}), in_words(kind),
                                    readable(Count{wasted.objects})));
  }
  Answer answer{table_for_programs(values, std::move(rows)), caveats};
  answer.table.summary = {{"state", state_value(input, values->heap())},
                          {"total", total},
                          {"wasted_bytes", ByteCount{wasted_bytes}},
                          {"kinds", kinds}};
  answer.set_text({text});
  answer.add(
      no_primitives_caveat(input, *values, "strings and arrays whose contents it lacks are not compared"));
  return answer;
}

}  // namespace heapreel
