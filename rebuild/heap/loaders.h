// Which class loaders live as long as the JVM.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "tracing/format/catalog.h"

namespace heapreel {

/// True for the classes of the JDK's own loaders, which are never unloaded.
inline bool is_permanent_loader(const ClassInfo& type) {
  static constexpr std::array<std::string_view, 4> names{
      "jdk.internal.loader.ClassLoaders$AppClassLoader",
      "jdk.internal.loader.ClassLoaders$PlatformClassLoader", "sun.misc.Launcher$AppClassLoader",
      "sun.misc.Launcher$ExtClassLoader"};
  return std::ranges::find(names, type.name) != names.end();
}

}  // namespace heapreel
