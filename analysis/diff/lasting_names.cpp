#include "analysis/diff/lasting_names.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace heapreel {
namespace {

/// What follows one of these in a class's name is a counter or a random word.
constexpr std::array<std::string_view, 10> generated_marks{
    "$$Lambda",                 // The JDK: `$$Lambda$14` up to JDK 20, and then `$$Lambda`.
    "$$EnhancerBy",             // CGLIB and Guice: a hash.
    "$$FastClassBy",            // The same.
    "$$SpringCGLIB",            // Spring 6: a counter.
    "$MockitoMock$",            // Mockito, through Byte Buddy: a random word.
    "$HibernateProxy$",         // Hibernate, the same way.
    "$ByteBuddy$",              // Byte Buddy's default.
    "GeneratedMethodAccessor",  // The JDK's reflection, up to JDK 21: a counter.
    "GeneratedConstructorAccessor",
    "GeneratedSerializationConstructorAccessor"};

bool is_digit(char letter) { return std::isdigit(static_cast<unsigned char>(letter)) != 0; }

bool is_in_identifier(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return std::isalnum(byte) != 0 || letter == '_' || letter == '$' || byte >= 0x80;
}

/// Puts `*` for each number whose preceding text passes `is_counter`.
template <typename Predicate>
std::string without_numbers(std::string_view text, Predicate is_counter) {
  std::string result;
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end) {
    while (end < text.size() && is_digit(text[end])) ++end;
    if (end == begin) {
      result += text[end++];
    } else {
      result += is_counter(text.substr(0, begin)) ? "*" : text.substr(begin, end - begin);
    }
  }
  return result;
}

std::string without_generated_parts(std::string_view name) {
  std::string result;
  for (std::size_t begin = 0, end = 0; begin < name.size(); begin = end) {
    while (end < name.size() && is_in_identifier(name[end])) ++end;
    const std::string_view word = name.substr(begin, end - begin);
    const auto* mark = std::ranges::find_if(
        generated_marks, [&](std::string_view each) { return word.find(each) != std::string_view::npos; });
    if (word.empty()) {
      result += name[end++];
    } else if (begin > 0 && (word.starts_with("0x") || (name[begin - 1] == ':' && is_digit(word[0])))) {
      result.pop_back();  // A hidden class's address, or a line number, with the sign before it.
    } else if (mark != generated_marks.end()) {
      result.append(word.substr(0, word.find(*mark) + mark->size())).append("*");
    } else {
      result += word;
    }
  }
  return result;
}

}  // namespace

std::string lasting_name(std::string_view name) {
  // javac numbers anonymous classes and lambdas' methods in source order, and the JDK its proxies as it goes.
  return without_numbers(without_generated_parts(name), [](std::string_view before) {
    return (before.ends_with('$') && !before.ends_with("this$") && !before.ends_with(".arg$")) ||
           before.ends_with("$Proxy") || before.ends_with("jdk.proxy");
  });
}

Chain with_lasting_labels(Chain chain) {
  for (ClassifierType& type : chain) {
    type.make = [make = type.make, name = type.name](const ClassifierContext& context) {
      Classifier classifier = make(context);
      classifier.label = [label = classifier.label, name](GroupKey key) {
        // Pools number their threads, and loaders that share a name are numbered too.
        return without_numbers(lasting_name(label(key)), [&](std::string_view before) {
          return name == "thread" || (name == "loader" && before.ends_with('#')) ||
                 (name == "root" && before.find("thread ") != std::string_view::npos);
        });
      };
      return classifier;
    };
  }
  return chain;
}

}  // namespace heapreel
