// How large a method's frame is. JVMTI gives a method's locals, but not its operand stack.
#pragma once

#include <mutex>

#include "runtime/hotspot/safe_reader.h"
#include "runtime/hotspot/vm_structs.h"

namespace heapreel::hotspot {

/// As in the class file, in slots; 0 for a native method. Thread-safe.
class FrameSizes {
 public:
  explicit FrameSizes(const VmStructs& vm)
      : constant_part_(vm["Method::_constMethod"]),
        locals_(vm["ConstMethod::_max_locals"]),
        stack_(vm["ConstMethod::_max_stack"]) {}

  /// Throws Unsupported unless the jmethodID points to a pointer to its method, as it does up to JDK 25. In
  /// later ones it is a key of a table. It costs a few system calls.
  void check(const void* method_id) const {
    const std::lock_guard lock(mutex_);
    const std::optional<Address> method = safe_.read(address_of(method_id));
    const std::optional<Address> constant = method ? safe_.read(*method + constant_part_) : std::nullopt;
    check_layout(constant && safe_.read<std::uint16_t>(*constant + locals_) &&
                     safe_.read<std::uint16_t>(*constant + stack_),
                 "the form of a jmethodID");
  }

  /// `method_id` is the jmethodID of a method that is running, and has passed `check`.
  std::uint16_t locals(const void* method_id) const { return read(method_id, locals_); }
  std::uint16_t stack(const void* method_id) const { return read(method_id, stack_); }

 private:
  std::uint16_t read(const void* method_id, std::uint64_t offset) const {
    return load<std::uint16_t>(load(load(address_of(method_id)) + constant_part_) + offset);
  }

  std::uint64_t constant_part_;
  std::uint64_t locals_;
  std::uint64_t stack_;
  mutable std::mutex mutex_;
  SafeReader safe_;
};

}  // namespace heapreel::hotspot
