// Finds a table's items by a key that is a small number, such as the references to an object.
#pragma once

#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

#include "analysis/sql/engine.h"

namespace heapreel::sql {

/// The first `find` sorts the items by counting, which takes 4 bytes for each item and each key.
class Index {
 public:
  /// An item whose key is `keys` or more is never found.
  Index(std::uint32_t items, std::size_t keys, std::function<std::uint32_t(std::uint32_t item)> key_of)
      : items_(items), keys_(keys), key_of_(std::move(key_of)) {}

  /// In ascending order.
  Items find(std::uint32_t key) {
    if (key >= keys_) return {};
    if (starts_.empty()) build();
    return {starts_[key], starts_[key + 1], sorted_.data()};
  }

 private:
  void build() {
    starts_.resize(keys_ + 1);
    for (std::uint32_t item = 0; item < items_; ++item) {
      if (const std::uint32_t key = key_of_(item); key < keys_) ++starts_[key];
    }
    // Each entry is now its key's end, and moves down to the start as the items are placed.
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    sorted_.resize(starts_.back());
    for (std::uint32_t item = items_; item-- > 0;) {
      if (const std::uint32_t key = key_of_(item); key < keys_) sorted_[--starts_[key]] = item;
    }
  }

  std::uint32_t items_;
  std::size_t keys_;
  std::function<std::uint32_t(std::uint32_t)> key_of_;
  std::vector<std::uint32_t> starts_;
  std::vector<std::uint32_t> sorted_;
};

}  // namespace heapreel::sql
