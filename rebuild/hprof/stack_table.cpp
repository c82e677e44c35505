#include "rebuild/hprof/stack_table.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace heapreel::hprof {
namespace {

constexpr std::int32_t native_line = -3;
/// Threads may share a stack's record and frames a name, so a small file could otherwise ask for any amount.
constexpr std::size_t max_stack_bytes = std::size_t{1} << 30;

}  // namespace

void StackVisitor::on_class_name(std::uint32_t serial, Id type, Id name) {
  ClassVisitor::on_class_name(serial, type, name);
  class_names_[serial] = name;
}

void StackVisitor::on_stack(std::uint32_t serial, std::uint32_t frames) {
  std::vector<Id>& ids = stacks_[serial] = {};
  for (std::uint32_t depth = 0; depth < frames; ++depth) ids.push_back(parser_.read_id());
}

void StackVisitor::on_root(const RootRecord& root) {
  if (root.place) (root.kind == RootKind::thread ? threads_ : locals_[root.thread_serial]).push_back(root);
}

void StackVisitor::charge(std::size_t bytes) {
  charged_bytes_ += bytes;
  if (charged_bytes_ > max_stack_bytes)
    parser_.stream().fail("the threads' stacks take more than the limit of 1 GiB");
}

const CodeLocation* StackVisitor::location_of(Id frame_id, Stacks& stacks) {
  const auto found = frames_.find(frame_id);
  const FrameRecord frame = found == frames_.end() ? FrameRecord{} : found->second;
  const CodeLocation*& location =
      locations_[{frame.class_serial, frame.method_name, frame.source_file, frame.line}];
  if (location != nullptr) return location;
  const auto class_name = class_names_.find(frame.class_serial);
  CodeLocation& added = stacks.locations.emplace_back(CodeLocation{
      class_name == class_names_.end() ? "unknown-class" : source_name(classes.text(class_name->second)),
      frame.method_name == 0 ? "unknown-method" : classes.text(frame.method_name),
      frame.source_file == 0 ? "" : classes.text(frame.source_file),
      static_cast<std::uint32_t>(std::max(frame.line, 0)), frame.line == native_line});
  // HotSpot's word for a class that was compiled without the name of its file.
  if (added.source_file == "Unknown Source") added.source_file.clear();
  charge(added.class_name.size() + added.method.size() + added.source_file.size());
  return location = &added;
}

Stacks StackVisitor::assemble(const Snapshot& heap) {
  std::unordered_map<ObjectIndex, ThreadId> thread_of;
  for (const Root& root : heap.roots()) {
    if (root.kind == RootKind::thread && root.thread != ThreadId::none)
      thread_of.try_emplace(root.object, root.thread);
  }
  Stacks stacks;
  for (const RootRecord& root : threads_) {
    const auto thread = thread_of.extract(heap.find(Address{root.object}));
    const auto ids = stacks_.find(root.place.value_or(0));
    if (thread.empty() || ids == stacks_.end()) continue;
    charge(ids->second.size() * sizeof(StackFrame));
    std::vector<StackFrame>& frames = stacks.threads.emplace_back(ThreadStack{thread.mapped()}).frames;
    frames.reserve(ids->second.size());
    for (const Id frame : ids->second) frames.push_back({location_of(frame, stacks)});
    for (const RootRecord& local : std::exchange(locals_[root.thread_serial], {})) {
      const ObjectIndex object = heap.find(Address{local.object});
      const std::size_t depth = local.place.value_or(frames.size());
      if (object != no_object && depth < frames.size()) frames[depth].locals.push_back(object);
    }
    for (StackFrame& frame : frames) {
      std::unordered_set<ObjectIndex> seen;
      std::erase_if(frame.locals, [&](ObjectIndex object) { return !seen.insert(object).second; });
    }
  }
  std::ranges::sort(stacks.threads, {}, &ThreadStack::thread);
  return stacks;
}

}  // namespace heapreel::hprof
