// The pattern of some texts is found by cutting each into tokens, and keeping the longest subsequence that
// the pattern so far and the next text share. `acme/order-17` and `acme/order-245` give `acme/order-*`.
#include "analysis/leaks/keys.h"

#include <algorithm>
#include <cctype>
#include <set>
#include <string_view>
#include <tuple>

namespace heapreel {
namespace {

constexpr std::size_t shown_samples = 5;

/// An empty token is a gap, which stands for any text.
using Tokens = std::vector<std::string_view>;

enum class CharKind : std::uint8_t { letter, digit, sign };

CharKind kind_of(unsigned char byte) {
  if (std::isdigit(byte) != 0) return CharKind::digit;
  return std::isalpha(byte) != 0 || byte >= 0x80 ? CharKind::letter : CharKind::sign;
}

/// Runs of letters, runs of digits, and single signs. A hash or a random id such as `a60e32` is one token, or
/// any two would share a letter by chance.
Tokens tokens_of(std::string_view text) {
  constexpr std::size_t most_parts = 4;
  Tokens tokens;
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end) {
    const std::size_t first = tokens.size();
    for (std::size_t part = begin; end < text.size() && kind_of(text[end]) != CharKind::sign; part = end) {
      while (end < text.size() && kind_of(text[end]) == kind_of(text[part])) ++end;
      tokens.push_back(text.substr(part, end - part));
    }
    end = std::max(end, begin + 1);
    const std::string_view word = text.substr(begin, end - begin);
    const bool is_hex =
        word.size() >= 4 && word.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
    if (is_hex || tokens.size() == first || tokens.size() > first + most_parts) {
      tokens.resize(first);
      tokens.push_back(word);
    }
  }
  return tokens;
}

std::size_t fixed_bytes(const Tokens& tokens) {
  std::size_t bytes = 0;
  for (const std::string_view token : tokens) bytes += token.size();
  return bytes;
}

Tokens shared_by(const Tokens& pattern, const Tokens& text) {
  // The most bytes that the two can share from each pair of places on.
  std::vector<std::vector<std::size_t>> best(pattern.size() + 1, std::vector<std::size_t>(text.size() + 1));
  for (std::size_t left = pattern.size(); left-- > 0;) {
    for (std::size_t right = text.size(); right-- > 0;) {
      best[left][right] = pattern[left] == text[right]
                              ? best[left + 1][right + 1] + text[right].size()
                              : std::max(best[left + 1][right], best[left][right + 1]);
    }
  }
  Tokens shared;
  for (std::size_t left = 0, right = 0; left < pattern.size() || right < text.size();) {
    if (left < pattern.size() && right < text.size() && pattern[left] == text[right]) {
      shared.push_back(text[right++]);
      ++left;
      continue;
    }
    if (shared.empty() || !shared.back().empty()) shared.emplace_back();
    const bool skips_left =
        right == text.size() || (left < pattern.size() && best[left + 1][right] >= best[left][right + 1]);
    ++(skips_left ? left : right);
  }
  return shared;
}

/// With `skips_strays`, a text that would cost the pattern over half of its bytes is left out.
TextPattern pattern_from(std::span<const std::string> texts, std::size_t first, bool skips_strays) {
  Tokens pattern = tokens_of(texts[first]);
  TextPattern found{.matching = 1};
  for (std::size_t step = 1; step < texts.size(); ++step) {
    Tokens shared = shared_by(pattern, tokens_of(texts[(first + step) % texts.size()]));
    const bool is_first_pair = step == 1;  // Until then, the pattern still has all that differs.
    if (skips_strays && !is_first_pair && 2 * fixed_bytes(shared) < fixed_bytes(pattern)) continue;
    pattern = std::move(shared);
    ++found.matching;
  }
  for (const std::string_view token : pattern) found.text += token.empty() ? "*" : token;
  const bool has_word = std::ranges::any_of(pattern, [](std::string_view token) {
    return !token.empty() && kind_of(token[0]) == CharKind::letter;
  });
  return has_word ? found : TextPattern{};
}

struct ReadSource {
  const KeySource* source = nullptr;
  std::vector<std::string> texts;
  std::vector<std::string> different;

  /// Keys and elements come first if they mostly differ. Then words come before numbers, and more different
  /// texts before fewer.
  auto merit() const {
    const bool is_varied = different.size() > 2 && 2 * different.size() >= texts.size();
    const bool has_words =
        std::ranges::any_of(texts[0], [](char each) { return kind_of(each) == CharKind::letter; });
    return std::tuple(is_varied, is_varied && source->is_entry, is_varied && has_words,
                      is_varied ? 0 : different.size());
  }
};

}  // namespace

TextPattern common_pattern(std::span<const std::string> texts) {
  if (texts.size() < 2) return {};
  // The first two texts may be strays themselves, so a second place is tried.
  for (const std::size_t first : {texts.size() / 2, texts.size() / 4}) {
    TextPattern most = pattern_from(texts, first, true);
    if (5 * std::size_t{most.matching} >= 4 * texts.size()) return most;
  }
  return pattern_from(texts, 0, false);
}

std::optional<Keys> choose_keys(std::span<const KeySource> sources, const TextAt& text_at) {
  std::optional<ReadSource> best;
  for (const KeySource& source : sources) {
    ReadSource read{&source};
    std::set<std::string> seen;
    for (const Address object : source.objects) {
      const std::optional<Text> text = text_at(object);
      if (!text) continue;
      read.texts.push_back(text->utf8 + (text->is_cut ? "..." : ""));
      if (seen.insert(read.texts.back()).second) read.different.push_back(read.texts.back());
    }
    if (!read.texts.empty() && (!best || read.merit() > best->merit())) best = std::move(read);
  }
  if (!best) return std::nullopt;
  TextPattern pattern = common_pattern(best->texts);
  Keys keys{best->source->name,
            {},
            std::move(pattern.text),
            static_cast<std::uint32_t>(best->texts.size()),
            pattern.matching};
  const std::size_t count = std::min(shown_samples, best->different.size());
  for (std::size_t index = 0; index < count; ++index)
    keys.samples.push_back(
        best->different[index * (best->different.size() - 1) / std::max<std::size_t>(count - 1, 1)]);
  return keys;
}

}  // namespace heapreel
