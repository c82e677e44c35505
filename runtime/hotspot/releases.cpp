#include "runtime/hotspot/releases.h"

#include <fmt/core.h>

#include <algorithm>

namespace heapreel::hotspot {

Release release_of(const VmStructs& vm) {
  const auto major = vm.value<std::uint32_t>("Abstract_VM_Version::_vm_major_version");
  const auto* found = std::ranges::find(releases, major, &Release::major);
  if (found == releases.end())
    throw Unsupported(fmt::format("JDK {} is not supported: use 17, 21 or 25", major));
  const std::string_view version = vm.value<const char*>("Abstract_VM_Version::_s_internal_vm_info_string");
  if (version.substr(0, version.find(" for ")).find("debug") != std::string_view::npos) {
    throw Unsupported("a debug build of the JVM is not supported");
  }
  return *found;
}

}  // namespace heapreel::hotspot
