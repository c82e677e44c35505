#include "runtime/hotspot/pending_request.h"

#include <pthread.h>

#include <algorithm>

namespace heapreel::hotspot {
namespace {

/// The start of a VM_CollectForAllocation.
struct Operation {
  Address vtable;
  Address calling_thread;
  std::uint32_t collections_before;
  std::uint32_t full_collections_before;
  std::uint8_t is_full;
  std::uint8_t has_begun;  ///< Its prologue has succeeded, so it holds the heap's lock.
  std::uint32_t cause;
};

/// Further on in it.
struct Request {
  std::uint64_t words;
  Address result;
};

Address own_stack_base() {
  pthread_attr_t attributes;
  void* low = nullptr;
  std::size_t bytes = 0;
  check_layout(pthread_getattr_np(pthread_self(), &attributes) == 0, "the VM thread's stack");
  pthread_attr_getstack(&attributes, &low, &bytes);
  pthread_attr_destroy(&attributes);
  return address_of(low) + bytes;
}

}  // namespace

void PendingRequest::find() {
  std::vector<std::pair<Range, Address>> stacks;
  for (const Address thread : threads_.list()) stacks.emplace_back(threads_.stack(thread), thread);
  const auto end_of = [](const auto& stack) { return stack.first.end; };
  std::ranges::sort(stacks, {}, end_of);

  operations_.clear();
  const Address base = own_stack_base();
  for (Address at = address_of(__builtin_frame_address(0)); at < base; at += word_bytes) {
    const Address word = load(at);
    const auto stack = std::ranges::upper_bound(stacks, word, {}, end_of);
    if (stack == stacks.end() || !stack->first.contains(word)) continue;
    const std::optional<Operation> operation = jvm_.safe.read<Operation>(word);
    if (!operation || operation->calling_thread != stack->second) continue;
    const std::optional<Request> request = jvm_.safe.read<Request>(word + jvm_.release.operation_request);
    if (request && request->result == Address::null) operations_.push_back(word);
  }
}

// The VM thread's stack may also have stale pointers, to operations that are over or that still wait.
std::optional<std::uint64_t> PendingRequest::young_request(std::uint32_t collections) const {
  for (const Address place : operations_) {
    const auto operation = load<Operation>(place);
    const auto request = load<Request>(place + jvm_.release.operation_request);
    if (operation.has_begun == 1 && operation.collections_before == collections && operation.is_full == 0 &&
        request.words != 0 && request.words < jvm_.encoding.reserved.bytes())
      return request.words * word_bytes;
  }
  return std::nullopt;
}

Range PendingRequest::granted(const std::vector<Region>& regions) const {
  for (const Address place : operations_) {
    const auto request = load<Request>(place + jvm_.release.operation_request);
    for (const Region& region : regions) {
      if (region.space.used().contains(request.result) &&
          request.result + request.words * word_bytes == region.space.top) {
        return {request.result, region.space.top};
      }
    }
  }
  return {};
}

}  // namespace heapreel::hotspot
