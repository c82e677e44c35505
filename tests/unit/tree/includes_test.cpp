// The includes run one way: tracing < runtime and rebuild, which never see each other, < analysis.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace heapreel::test {
namespace {

namespace fs = std::filesystem;

/// Both paths are written from the root.
struct Include {
  std::string file;
  std::string header;
};

std::string layer_of(const std::string& path) { return path.substr(0, path.find('/')); }
std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/')); }

std::vector<Include> product_includes() {
  std::vector<Include> includes;
  for (const char* layer : {"tracing", "runtime", "rebuild", "analysis"}) {
    for (const fs::path& file : fs::recursive_directory_iterator(fs::path(SOURCE_FOLDER) / layer)) {
      if (file.extension() != ".h" && file.extension() != ".cpp") continue;
      std::ifstream text(file);
      for (std::string line; std::getline(text, line);) {
        if (!line.starts_with("#include ")) continue;
        const std::size_t begin = line.find_first_of("\"<") + 1;
        includes.push_back({file.lexically_relative(SOURCE_FOLDER),
                            line.substr(begin, line.find_first_of("\">", begin) - begin)});
      }
    }
  }
  return includes;
}

bool is_allowed(const Include& include) {
  const std::string from = folder_of(include.file);
  const std::string to = folder_of(include.header);
  const std::string from_layer = layer_of(from);
  const std::string to_layer = layer_of(to);
  const bool is_face = from == "analysis/cli" || from == "analysis/shell" || from == "analysis/program";
  if (to_layer == "." || to_layer == ".." || to_layer == "tests" || to_layer == "datasets") return false;
  if (to_layer == "capnp" || to_layer == "kj") return from == "tracing/format";
  if (to_layer == "tbb" || to_layer == "oneapi") return from_layer == "rebuild" || from_layer == "analysis";
  if (to == "runtime/launch" || to == "runtime/live") return from_layer == "runtime" || is_face;
  if (to == "runtime/hotspot") return from_layer == "runtime" && from != "runtime/capture";
  if (to_layer == "runtime" || to == "jvmti.h" || to == "jni.h") return from_layer == "runtime";
  if (to_layer == "rebuild") return from_layer == "rebuild" || from_layer == "analysis";
  if (from == "analysis/python/native" && (to == "analysis/query" || to == "analysis/cli")) return true;
  if (to == "analysis/query")
    return is_face || from == to || from == "analysis/report" || from == "analysis/explorer" ||
           from == "analysis/api/heapreel";
  if (to == "analysis/cli" || to == "analysis/shell") return is_face;
  if (to_layer == "analysis") return from_layer == "analysis";
  return true;
}

/// The folders that lie on a circle of includes or lead to one.
std::set<std::string> circular_folders(const std::vector<Include>& includes) {
  std::map<std::string, std::set<std::string>> uses;
  for (const auto& [file, header] : includes) {
    if (folder_of(file) != folder_of(header)) uses[folder_of(file)].insert(folder_of(header));
  }
  do {
    for (auto& entry : uses)
      std::erase_if(entry.second, [&](const auto& used) { return !uses.contains(used); });
  } while (std::erase_if(uses, [](const auto& entry) { return entry.second.empty(); }) != 0);
  std::set<std::string> left;
  for (const auto& entry : uses) left.insert(entry.first);
  return left;
}

TEST(Includes, RunOneWayBetweenLayers) {
  const std::vector<Include> includes = product_includes();
  ASSERT_GT(includes.size(), 500U);
  for (const Include& include : includes)
    EXPECT_TRUE(is_allowed(include)) << include.file << " must not include " << include.header;
}

TEST(Includes, MakeNoCircleOfFolders) {
  EXPECT_EQ(circular_folders(product_includes()), std::set<std::string>{});
}

TEST(Includes, ThatRunTheWrongWayAreNoticed) {
  for (const Include& wrong : std::vector<Include>{{"tracing/read/a.h", "rebuild/heap/b.h"},
                                                   {"runtime/agent/a.h", "rebuild/heap/b.h"},
                                                   {"rebuild/heap/a.h", "runtime/capture/b.h"},
                                                   {"rebuild/heap/a.h", "analysis/graph/b.h"},
                                                   {"analysis/diff/a.h", "runtime/launch/b.h"},
                                                   {"analysis/cli/a.h", "runtime/hotspot/b.h"},
                                                   {"analysis/query/a.h", "analysis/cli/b.h"},
                                                   {"analysis/audit/a.h", "analysis/query/b.h"},
                                                   {"rebuild/replay/a.h", "capnp/message.h"},
                                                   {"runtime/capture/a.h", "tbb/task_arena.h"},
                                                   {"tracing/read/a.h", "../../rebuild/heap/b.h"}}) {
    EXPECT_FALSE(is_allowed(wrong)) << wrong.file << " includes " << wrong.header;
  }
  EXPECT_EQ(circular_folders({{"x/a/f.h", "x/b/f.h"}, {"x/b/f.h", "x/a/f.h"}, {"x/b/f.h", "x/c/f.h"}}),
            (std::set<std::string>{"x/a", "x/b"}));
}

}  // namespace
}  // namespace heapreel::test
