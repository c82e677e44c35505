// Records a FakeHeap through random collections, and keeps the model of every state.
#pragma once

#include <optional>
#include <string>

#include "runtime/capture/recorder.h"
#include "tests/support/fake_heap.h"
#include "tests/support/scratch_folder.h"

namespace heapreel::test {

struct FakeRunOptions {
  PointerMode pointers = PointerMode::all;
  std::uint64_t max_bytes = 0;
  bool gaps = false;
  bool observes = false;  ///< About every second pause is an observation.
  bool derived_pointers = false;
  FakeStyle style = FakeStyle::plain;
  int steps = 400;                 ///< Of the program, between two collections.
  std::uint32_t value_length = 0;  ///< Unless 0, some classes are recorded as if they were strings and boxes.
};

class FakeRun {
 public:
  explicit FakeRun(std::uint32_t seed, FakeRunOptions options = {});

  void collect(int times);
  /// Waits until what was collected is in the trace.
  void flush() { output_.flush(); }
  /// One collection of the heap as it is.
  void collect(FakeCollection kind);
  void finish();

  FakeHeap& heap() { return heap_; }
  std::string path() const { return folder_ / "run.reel"; }
  /// By the ordinal of the state.
  const std::vector<Model>& models() const { return models_; }

 private:
  FakeRunOptions options_;
  std::mt19937 random_;
  ScratchFolder folder_;
  NameRegistry names_;
  FakeHeap heap_;
  BackgroundWriter output_;
  Recorder recorder_;
  std::vector<Model> models_;
};

}  // namespace heapreel::test
