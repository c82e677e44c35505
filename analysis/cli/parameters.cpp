#include "analysis/cli/parameters.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/cache/disk_cache.h"
#include "analysis/classify/by_owner.h"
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

Parameter no_cache_parameter() {
  return flag("--no-cache", "Neither read nor write the cache of large heaps");
}

InputOptions input_options_from(const Arguments& arguments, Console& console) {
  InputOptions options{.progress = [&console](const std::string& work) { return console.progress(work); }};
  options.dump.dump =
      static_cast<std::uint32_t>(std::min<std::uint64_t>(arguments.number("--dump").value_or(0), no_object));
  if (!arguments.has("--no-cache")) {
    if (const auto cache = cache_options_from_environment())
      options.cache = std::make_shared<DiskCache>(*cache);
  }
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
  return chain_of(arguments.list("--by", {"class"}), descriptions_from(arguments));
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

GcIndex collection_named(const Recording& recording, std::string_view text) {
  try {
    return state_named(recording, fmt::format("after:{}", trimmed(text))).collection;
  } catch (const UsageError&) {
    const std::size_t count = recording.collections().size();
    throw UsageError(fmt::format("--gc: '{}' is not one of the trace's {}, which count from {}",
                                 trimmed(text), counted(count, "collection"),
                                 count == 0 ? 0 : recording.number_of(GcIndex{0})));
  }
}

std::optional<ObjectRef> parse_object(std::string_view text) {
  if (const std::optional<Address> address = parse_address(text)) return *address;
  if (const std::optional<ObjectId> id = parse_id(text)) return *id;
  return std::nullopt;
}

ObjectRef object_named(std::string_view text) {
  if (const std::optional<ObjectRef> object = parse_object(text)) return *object;
  throw UsageError(
      fmt::format("'{}' is neither an id, such as 1234, nor an address, such as 0x7f001238", text));
}

}  // namespace heapreel
