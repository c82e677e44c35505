// What is unloaded is forgotten, and no later segment repeats it.
#include <gtest/gtest.h>

#include "runtime/capture/name_registry.h"
#include "tracing/format/messages.h"

namespace heapreel::test {
namespace {

struct Plugin {
  LoaderId loader;
  ClassId type;
  SiteId site;
};

Plugin load(NameRegistry& names, const std::string& name) {
  const LoaderId loader = names.add(LoaderInfo{name + "Loader"});
  return {loader, names.add(ClassInfo{.name = name, .loader = loader, .base_bytes = 16}),
          names.site({{names.method({name, "run", ""}, "()V"), 1}})};
}

void unload(NameRegistry& names, const Plugin& plugin) {
  names.forget(plugin.type);
  names.forget(plugin.loader);
}

Catalog new_segment(NameRegistry& names) {
  Catalog catalog;
  read_names(names.take_names(true), {}, catalog);
  return catalog;
}

TEST(Names, OfAnUnloadedClassAreWrittenOnceMoreAndThenForgotten) {
  NameRegistry names;
  const Plugin gone = load(names, "Gone");
  const Plugin kept = load(names, "Kept");
  unload(names, gone);
  EXPECT_EQ(new_segment(names)[gone.type].name, "Gone");

  const Catalog later = new_segment(names);
  EXPECT_EQ(later[gone.type].name, "(unloaded)");
  EXPECT_EQ(later[gone.loader].name, "(unloaded)");
  EXPECT_TRUE(later[gone.site].frames.empty());
  EXPECT_EQ(later[later[kept.type].loader].name, "KeptLoader");
  EXPECT_EQ(later[later[kept.site].frames.at(0).method].class_name, "Kept");
}

TEST(Names, OfMethodsStayWhileAClassOfThatNameIsLoaded) {
  NameRegistry names;
  const Plugin first = load(names, "Plugin");
  const Plugin second = load(names, "Plugin");
  EXPECT_EQ(first.site, second.site);
  unload(names, first);
  names.take_names(false);
  EXPECT_EQ(new_segment(names)[second.site].frames.size(), 1);
}

TEST(Names, WithAnIdPastTheLimitAreRefused) {
  const LoaderInfo loader{"far"};
  Catalog catalog;
  EXPECT_THROW(read_names(to_chunk(NameList{.loaders = {{max_names, &loader}}}), {}, catalog), FormatError);
}

}  // namespace
}  // namespace heapreel::test
