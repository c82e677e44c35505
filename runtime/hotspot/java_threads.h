// The JVM's Java threads, read at a safepoint.
#pragma once

#include <vector>

#include "runtime/hotspot/jvm.h"

namespace heapreel::hotspot {

class JavaThreads {
 public:
  explicit JavaThreads(const Jvm& jvm);

  std::vector<Address> list() const;
  Range stack(Address thread) const;
  /// The part of the stack that Java frames are in; empty if there are none.
  Range frames(Address thread) const;
  /// The parts of the threads' TLABs that hold no objects yet.
  std::vector<Range> unused_buffers() const;

 private:
  const Jvm& jvm_;
  const VmStructs& vm_ = jvm_.vm;
  const Address list_ = vm_.address("ThreadsSMRSupport::_java_thread_list");
  const std::uint64_t list_length_ = vm_["ThreadsList::_length"];
  const std::uint64_t list_threads_ = vm_["ThreadsList::_threads"];
  const std::uint64_t stack_base_ = vm_["JavaThread::_stack_base"];
  const std::uint64_t stack_size_ = vm_["JavaThread::_stack_size"];
  const std::uint64_t last_sp_ = vm_["JavaThread::_anchor"] + vm_["JavaFrameAnchor::_last_Java_sp"];
  const std::uint64_t buffer_top_ = vm_["Thread::_tlab"] + vm_["ThreadLocalAllocBuffer::_top"];
  // Sampling lowers `_end`. The real end is the word after it.
  const std::uint64_t buffer_end_ = vm_["Thread::_tlab"] + vm_["ThreadLocalAllocBuffer::_end"] + word_bytes;
  std::uint64_t buffer_reserve_ = 0;
};

}  // namespace heapreel::hotspot
