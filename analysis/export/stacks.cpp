#include "analysis/export/stacks.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <ostream>

#include "analysis/classify/census.h"
#include "analysis/output/readable.h"

namespace heapreel {
namespace {

/// Its label for a sampled object is the site's number.
Chain stack_chain() {
  const auto make = [](const ClassifierContext&) {
    return Classifier{[](const Subject& object) { return raw(object.site); },
                      [](GroupKey site) { return std::to_string(site); }};
  };
  return {classifier_named("class"), {"stack", "the allocating stack", Needs::sample, make}};
}

Stacks stacks_of(const Groups& groups) {
  Stacks stacks;
  for (const auto& [labels, amount] : groups) {
    StackGroup& group = stacks.emplace_back(StackGroup{.class_name = labels[0], .amount = amount});
    if (labels.size() == 1) continue;
    if (std::isdigit(labels[1][0]) != 0) {
      group.site = static_cast<SiteId>(std::stoul(labels[1]));
    } else {
      group.why_no_site = labels[1];
    }
  }
  return stacks;
}

}  // namespace

AllocationStacks::AllocationStacks(const Catalog& catalog)
    : chain_(stack_chain(), {catalog}), tally_(chain_) {}

void AllocationStacks::add(Replay& replay) {
  replay.visit_allocations([&](std::span<const ObjectRecord> objects) {
    std::vector<Subject> subjects;
    subjects.reserve(objects.size());
    for (const ObjectRecord& object : objects)
      subjects.push_back({no_object, object.id, object.type, object.length, object.bytes});
    tally_.add(subjects);
  });
  for (const SampleRecord& sample : replay.samples()) {
    if (replay.origins().of(sample.id).arrival != Arrival::allocated) continue;
    tally_.add_sample({.id = sample.id, .type = sample.type, .bytes = sample.bytes, .site = sample.site},
                      sample.weight);
  }
}

Stacks AllocationStacks::result() const { return stacks_of(tally_.groups()); }

Stacks allocation_stacks(Replay& replay, State until, const Progress& progress) {
  AllocationStacks stacks(*replay.recording().catalog());
  for (std::uint32_t index = 0; index <= raw(until.collection); ++index) {
    replay.seek(before(GcIndex{index}));
    stacks.add(replay);
    if (progress) progress(index + 1, raw(until.collection) + 1);
  }
  return stacks.result();
}

Stacks live_stacks(const Snapshot& heap) { return live_stacks(heap, filter_for(heap, Scope::reachable)); }

Stacks live_stacks(const Snapshot& heap, const ObjectFilter& filter) {
  const BoundChain chain(heap.data().has_identity ? stack_chain() : chain_of({"class"}),
                         {heap.catalog(), &heap});
  return stacks_of(group_objects(chain, filter));
}

std::vector<std::string> frame_names(const StackGroup& group, const Catalog& catalog) {
  std::vector<std::string> names{group.class_name};
  if (!group.why_no_site.empty()) names.push_back(group.why_no_site);
  if (group.site) {
    for (const Frame& frame : catalog[*group.site].frames)
      names.push_back(catalog[frame.method].class_name + "." + catalog[frame.method].name);
  }
  std::ranges::reverse(names);
  return names;
}

void write_folded(const Stacks& stacks, const Catalog& catalog, std::uint64_t Amount::*measure,
                  std::ostream& out) {
  std::map<std::string, std::uint64_t> lines;
  for (const StackGroup& group : stacks) {
    std::string line;
    for (std::string name : frame_names(group, catalog)) {
      std::ranges::replace(name, ';', ':');
      line.append(line.empty() ? "" : ";").append(printable(name));
    }
    lines[line] += group.amount.*measure;
  }
  for (const auto& [line, value] : lines) out << line << ' ' << std::to_string(value) << '\n';
}

}  // namespace heapreel
