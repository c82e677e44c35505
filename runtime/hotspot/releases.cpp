#include "runtime/hotspot/releases.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace heapreel::hotspot {
namespace {

constexpr std::array<Release, 3> releases = {{
    {17, true, 36, 52, 8, 0, 40},
    {21, true, 44, 52, 8, 0, 40},
    {25, false, 36, 44, 16, 96, 32},
}};

/// Whether `name` is among the names of the classes and members that the JVM itself relies on.
bool knows_name(const VmStructs& vm, std::string_view name) {
  const Address symbols = vm.address("Symbol::_vm_symbols[0]");
  const std::uint64_t count = vm["vmSymbols::SID_LIMIT"];
  const std::uint64_t length = vm["Symbol::_length"];
  const std::uint64_t body = vm["Symbol::_body"];
  for (std::uint64_t index = vm["vmSymbols::FIRST_SID"]; index < count; ++index) {
    const Address symbol = load(symbols + index * word_bytes);
    if (load<std::uint16_t>(symbol + length) == name.size() &&
        std::memcmp(pointer_to(symbol + body), name.data(), name.size()) == 0)
      return true;
  }
  return false;
}

}  // namespace

Release release_of(const VmStructs& vm) {
  const auto major = vm.value<std::uint32_t>("Abstract_VM_Version::_vm_major_version");
  const auto* found = std::ranges::find(releases, major, &Release::major);
  if (found == releases.end()) {
    throw Unsupported(fmt::format(
        "JDK {} is not supported: use 17, 21 or 25, or 'heapreel leaks --pid PID --by-dumps'", major));
  }
  const std::string_view version = vm.value<const char*>("Abstract_VM_Version::_s_internal_vm_info_string");
  if (version.substr(0, version.find(" for ")).find("debug") != std::string_view::npos) {
    throw Unsupported("a debug build of the JVM is not supported");
  }
  Release release = *found;
  check_layout(knows_name(vm, "java/lang/Object"), "its table of names");
  release.has_filler_classes = knows_name(vm, "jdk/internal/vm/FillerObject");
  return release;
}

}  // namespace heapreel::hotspot
