// The tables that HotSpot exports for its Serviceability Agent: offsets, sizes, constants and flags, by name.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "runtime/capture/memory.h"

namespace heapreel::hotspot {

/// This JVM cannot be recorded.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// For what the agent assumes about the JVM's insides.
void check_layout(bool holds, std::string_view what);

struct Flag {
  std::uint64_t value = 0;
  bool is_switch = false;
};

/// A name is `Type::field`. Where versions differ, give the alternatives as `Old::name|New::name`. Lookups
/// throw Unsupported if none exists.
class VmStructs {
 public:
  /// `inside` is any address in the JVM's library.
  explicit VmStructs(const void* inside);

  bool has(std::string_view names) const { return find(names).has_value(); }
  /// A field's offset, a type's size, or a constant.
  std::uint64_t operator[](std::string_view names) const;
  /// Where a static field is.
  Address address(std::string_view names) const { return Address{(*this)[names]}; }
  template <typename T = Address>
  T value(std::string_view names) const {
    return load<T>(address(names));
  }

  /// As it was when the tables were read. Empty if this JVM has no such switch or whole number.
  std::optional<Flag> flag(const std::string& name) const;
  bool is_on(const std::string& name) const { return flag(name).value_or(Flag{}).value != 0; }

  /// The library's writable segments. There is more than one if a tool such as patchelf has added to it.
  const std::vector<Range>& data() const { return data_; }

 private:
  void read_flags();
  std::optional<std::uint64_t> find(std::string_view names) const;

  std::unordered_map<std::string, std::uint64_t> entries_;
  std::unordered_map<std::string, Flag> flags_;
  std::vector<Range> data_;
};

}  // namespace heapreel::hotspot
