// Each thread's roots. Its handles are read exactly. Its stack and its own fields are read word by word, so
// those roots are only possible: calling the VM's own walker would change the stack.
#pragma once

#include "runtime/capture/name_registry.h"
#include "runtime/hotspot/compiled_code.h"
#include "runtime/hotspot/java_threads.h"
#include "runtime/hotspot/klass_reader.h"
#include "runtime/hotspot/root_sink.h"

namespace heapreel::hotspot {

class ThreadRoots {
 public:
  ThreadRoots(const Jvm& jvm, const KlassReader& reader, const JavaThreads& threads, NameRegistry& names);

  /// Returns the slots in the VM's storages that hold the threads' own objects, in ascending order.
  std::vector<Address> add(const RootSink& sink) const;

 private:
  ThreadId identify(Address thread) const;
  std::string text_of(Address string) const;
  void add_jni_locals(const RootSink& sink, ThreadId id, Address block) const;
  void add_saved_jni_locals(const RootSink& sink, ThreadId id, Address thread, Address return_slot) const;
  void add_handle_area(const RootSink& sink, ThreadId id, Address thread) const;
  void add_frames(const RootSink& sink, ThreadId id, Address thread) const;

  const Jvm& jvm_;
  const VmStructs& vm_ = jvm_.vm;
  const JavaThreads& threads_;
  NameRegistry& names_;
  const CompiledCode code_;
  std::vector<std::uint64_t> object_handles_;  ///< The platform thread's, then those of a virtual one on it.
  const std::uint64_t thread_bytes_ = vm_["JavaThread"];
  const std::uint64_t buffer_ = vm_["Thread::_tlab"];
  const std::uint64_t buffer_bytes_ = vm_["ThreadLocalAllocBuffer"];
  const std::uint64_t active_handles_ = vm_["Thread::_active_handles|JavaThread::_active_handles"];
  const std::uint64_t handle_area_ = vm_["JavaThread::_stack_base"] - 2 * word_bytes;
  const Address call_stub_return_ = vm_.value("StubRoutines::_call_stub_return_address");
  const std::uint64_t last_pc_ = vm_["JavaThread::_anchor"] + vm_["JavaFrameAnchor::_last_Java_pc"];
  const std::uint64_t wrapper_in_frame_;
  const std::uint32_t thread_name_;
  const std::uint32_t thread_id_;
  const std::uint32_t string_value_;
  const std::uint32_t string_coder_;
  const KlassReader& reader_;
};

}  // namespace heapreel::hotspot
