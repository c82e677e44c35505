// Gathers a dump's frames, stacks and local roots, which lie apart in the file, into the threads' stacks.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <unordered_map>
#include <vector>

#include "rebuild/heap/value_source.h"
#include "rebuild/hprof/class_table.h"

namespace heapreel::hprof {

/// Moving it keeps the frames' locations valid.
struct Stacks {
  std::deque<CodeLocation> locations;
  std::vector<ThreadStack> threads;  ///< In ascending order of thread.
};

class StackVisitor : public ClassVisitor {
 public:
  explicit StackVisitor(Parser& parser) : ClassVisitor(parser), parser_(parser) {}

  void on_class_name(std::uint32_t serial, Id type, Id name) override;
  void on_frame(const FrameRecord& frame) override { frames_[frame.id] = frame; }
  void on_stack(std::uint32_t serial, std::uint32_t frames) override;
  void on_root(const RootRecord& root) override;

  /// After the last record. `heap` is the same dump's. Throws InputError if the stacks pass the limit of 1
  /// GiB.
  Stacks assemble(const Snapshot& heap);

 protected:
  Parser& parser() const { return parser_; }

 private:
  const CodeLocation* location_of(Id frame, Stacks& stacks);
  void charge(std::size_t bytes);

  Parser& parser_;
  std::unordered_map<std::uint32_t, Id> class_names_;  ///< By serial number.
  std::unordered_map<Id, FrameRecord> frames_;
  std::unordered_map<std::uint32_t, std::vector<Id>> stacks_;  ///< By serial number.
  std::vector<RootRecord> threads_;
  std::unordered_map<std::uint32_t, std::vector<RootRecord>> locals_;  ///< By their thread's serial number.
  /// HotSpot writes a record for each frame of each thread, however many are at the same place.
  std::map<std::tuple<std::uint32_t, Id, Id, std::int32_t>, const CodeLocation*> locations_;
  std::size_t charged_bytes_ = 0;
};

}  // namespace heapreel::hprof
