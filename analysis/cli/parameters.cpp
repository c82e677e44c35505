#include "analysis/cli/parameters.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/classify/by_owner.h"
#include "analysis/classify/class_pattern.h"
#include "analysis/output/readable.h"
#include "tracing/format/errors.h"

namespace heapreel {

std::vector<Parameter> dump_parameters() {
  std::string names;
  for (const hprof::Layout& layout : hprof::layouts)
    names.append(names.empty() ? "" : ", ").append(layout.name);
  return {{"--layout", "NAME", "What a dump's object sizes follow from, if not the inferred one: " + names},
          {"--dump", "N", "Which of a file's heap dumps, from 0"}};
}

InputOptions input_options_from(const Arguments& arguments, Console& console) {
  InputOptions options{.progress = [&console](const std::string& work) { return console.progress(work); }};
  options.dump.dump =
      static_cast<std::uint32_t>(std::min<std::uint64_t>(arguments.number("--dump").value_or(0), no_object));
  if (arguments.has("--layout"))
    options.dump.layout = hprof::layout_named(trimmed(arguments.text("--layout")));
  return options;
}

Parameter at_parameter() {
  return {"--at", "STATE",
          "before:N, after:N, first or last (the default); a negative N counts from the end"};
}

Parameter by_parameter() {
  return {
      "--by", "KEY",
      fmt::format("Group by any of {}; class by default", fmt::join(names_of(built_in_classifiers()), ", ")),
      Arity::list};
}

Chain chain_from(const Arguments& arguments) {
  Chain chain = chain_of(arguments.list("--by", {"class"}));
  const Descriptions descriptions = descriptions_from(arguments);
  for (const ClassifierType& described : {root_classifier(descriptions), holder_classifier(descriptions)}) {
    const auto found = std::ranges::find(chain, described.name, &ClassifierType::name);
    if (found != chain.end()) *found = described;
  }
  return chain;
}

Parameter structures_parameter() {
  return {"--structures", "FILE", "Descriptions of your own data structures"};
}

Descriptions descriptions_from(const Arguments& arguments) {
  return arguments.has("--structures") ? read_descriptions(arguments.text("--structures"))
                                       : built_in_descriptions();
}

Parameter reachable_parameter() { return flag("--reachable", "Only what the roots hold strongly"); }

Scope scope_from(const Arguments& arguments) {
  return arguments.has("--reachable") ? Scope::reachable : Scope::everything;
}

GcIndex collection_named(std::string_view text, std::size_t collections) {
  try {
    return parse_state(fmt::format("after:{}", trimmed(text)), collections).collection;
  } catch (const UsageError&) {
    throw UsageError(fmt::format("--gc: '{}' is not one of the trace's {}, which count from 0", trimmed(text),
                                 counted(collections, "collection")));
  }
}

std::vector<std::uint8_t> classes_matching(const std::string& pattern, const Catalog& catalog) {
  std::vector<std::uint8_t> is_selected = ClassPattern(pattern).select(catalog);
  if (std::ranges::count(is_selected, 1) == 0)
    throw UsageError(fmt::format("no class matches '{}'", pattern));
  return is_selected;
}

ObjectIndex object_named(const Snapshot& snapshot, const std::string& text) {
  const std::optional<Address> address = parse_address(text);
  const std::optional<ObjectId> id = parse_id(text);
  if (!address && !id)
    throw UsageError(
        fmt::format("'{}' is neither an id, such as 1234, nor an address, such as 0x7f001238", text));
  const ObjectIndex object = address ? snapshot.find(*address) : snapshot.find(id.value_or(ObjectId::none));
  if (object == no_object) {
    throw UsageError(fmt::format("no object in {} has the {} {}", state_name(snapshot),
                                 address ? "address" : "id", trimmed(text)));
  }
  return object;
}

std::string type_text(const Snapshot& snapshot, ObjectIndex object) {
  std::string name = snapshot.class_of(object).name;
  const ClassId stood_for = snapshot.class_stood_for(object);
  if (stood_for != ClassId::none) return fmt::format("{}<{}>", name, snapshot.catalog()[stood_for].name);
  const std::size_t bracket = name.find("[]");
  if (bracket != std::string::npos) name.insert(bracket + 1, std::to_string(snapshot.length(object)));
  return name;
}

std::string state_name(const Snapshot& snapshot) {
  const std::optional<State>& state = snapshot.data().state;
  return state ? to_string(*state) : "the dump";
}

}  // namespace heapreel
