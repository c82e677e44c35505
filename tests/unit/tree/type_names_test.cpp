// Two types of one name compile and link, and then share one destructor.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <regex>
#include <sstream>
#include <string>
#include <vector>

namespace heapreel::test {
namespace {

namespace fs = std::filesystem;

/// The types that formatted source defines in named namespaces, each after its innermost namespace.
std::vector<std::string> types_in(std::istream& source) {
  static const std::regex definition(
      R"((?:struct|class|union|enum class) (?:alignas\(.*?\) |\[\[.*?\]\] )*(\w+)(?: final)? [:{].*)");
  std::vector<std::string> types;
  std::vector<std::string> namespaces{"{"};
  for (std::string line; std::getline(source, line);) {
    std::smatch match;
    if (line.starts_with("namespace ") && line.ends_with('{')) {
      namespaces.push_back(line.substr(line.find(' ') + 1));
    } else if (line.starts_with("}  // namespace")) {
      namespaces.pop_back();
    } else if (namespaces.back() != "{" && std::regex_match(line, match, definition)) {
      types.push_back(namespaces.back().substr(0, namespaces.back().find(' ')) + "::" + match.str(1));
    }
  }
  return types;
}

TEST(TypeNames, AreReadOutsideAnonymousNamespaces) {
  std::istringstream source(
      "namespace a::b {\nnamespace {\nstruct Own {};\n}  // namespace\nclass Later;\n"
      "class One final : public Base {\n  struct Inner {};\n};\nenum class Two { x };\n}  // namespace "
      "a::b\n");
  EXPECT_EQ(types_in(source), (std::vector<std::string>{"a::b::One", "a::b::Two"}));
}

TEST(TypeNames, AreReadAfterAttributes) {
  std::istringstream source(
      "namespace a {\nstruct alignas(sizeof(long)) One {};\nclass [[nodiscard]] Two {};\n");
  EXPECT_EQ(types_in(source), (std::vector<std::string>{"a::One", "a::Two"}));
}

TEST(TypeNames, AreDefinedOnce) {
  std::map<std::string, fs::path> homes;
  for (const char* layer : {"tracing", "runtime", "rebuild", "analysis"}) {
    for (const fs::path& file : fs::recursive_directory_iterator(fs::path(SOURCE_FOLDER) / layer)) {
      if (file.extension() != ".h" && file.extension() != ".cpp") continue;
      std::ifstream source(file);
      for (const std::string& type : types_in(source)) {
        const auto [home, is_new] = homes.emplace(type, file);
        EXPECT_TRUE(is_new) << type << " is in both " << home->second << " and " << file;
      }
    }
  }
  EXPECT_GT(homes.size(), 200U);
}

}  // namespace
}  // namespace heapreel::test
