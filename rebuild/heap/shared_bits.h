// A set of numbers below a limit, one bit each, that several threads may read and change at once.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

namespace heapreel {

class SharedBits {
 public:
  explicit SharedBits(std::uint64_t limit) : words_(limit / 64 + 1) {}

  bool contains(std::uint64_t number) const {
    return (word(number).load(std::memory_order_relaxed) & bit(number)) != 0;
  }
  /// False if it was there already.
  bool insert(std::uint64_t number) {
    const std::uint64_t mask = bit(number);
    return (word(number).fetch_or(mask, std::memory_order_relaxed) & mask) == 0;
  }
  void erase(std::uint64_t number) { word(number).fetch_and(~bit(number), std::memory_order_relaxed); }

 private:
  static std::uint64_t bit(std::uint64_t number) { return std::uint64_t{1} << number % 64; }
  std::atomic_ref<std::uint64_t> word(std::uint64_t number) const {
    return std::atomic_ref(words_[number / 64]);
  }

  mutable std::vector<std::uint64_t> words_;
};

}  // namespace heapreel
