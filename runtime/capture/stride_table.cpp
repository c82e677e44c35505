#include "runtime/capture/stride_table.h"

#include <algorithm>

namespace heapreel {

StrideTable::StrideTable(const Encoding& encoding)
    : encoding_(encoding),
      lookup_{strides_.data(), encoding.class_mask << encoding.class_shift,
              static_cast<int>(encoding.class_shift + encoding.class_spacing_shift -
                               std::countr_zero(sizeof(Stride))) &
                  63} {
  for (std::size_t index = 0; index < size; ++index) empty(index);
}

// An empty entry holds a tag that would hash to another entry, so no lookup can match it.
void StrideTable::empty(std::size_t index) {
  strides_[index] = {.tag = std::rotl(std::uint64_t{index ^ 2} * sizeof(Stride), lookup_.rotation)};
}

void StrideTable::clear() {
  for (const std::size_t index : used_) empty(index);
  used_.clear();
}

void StrideTable::add(std::uint64_t class_word, const Layout& layout, std::uint8_t code) {
  const bool is_array = layout.shape != Shape::instance;
  Stride stride{.tag = class_word & lookup_.tag_mask,
                .rounded_base = layout.base_bytes + encoding_.alignment - 1,
                .element_mask = layout.shape == Shape::reference_array ? ~0U : 0,
                .length_mask = is_array ? ~0U : 0,
                .length_shift = static_cast<std::uint8_t>(is_array ? 31 - layout.element_shift : 63),
                .code = code,
                .first_offset = static_cast<std::uint8_t>(is_array ? layout.base_bytes : 0)};
  std::span offsets(layout.offsets, layout.offset_count);
  const auto take_stretch = [&](std::uint8_t& offset, std::uint8_t& count) {
    if (offsets.empty() || offsets.front() > 255) return;
    offset = offsets.front();
    while (count < std::min<std::size_t>(Stride::stretch, offsets.size()) &&
           offsets[count] == offset + count * encoding_.reference_bytes) {
      ++count;
    }
    offsets = offsets.subspan(count);
  };
  take_stretch(stride.first_offset, stride.first_count);
  take_stretch(stride.second_offset, stride.second_count);
  if (!offsets.empty()) stride.first_count = Stride::stretch + 1;

  std::size_t index = &lookup_.at(class_word) - strides_.data();
  if (strides_[index].tag == stride.tag || strides_[index ^ 1].tag == stride.tag) return;
  if (strides_[index].code != 0) index ^= 1;
  if (strides_[index].code == 0) used_.push_back(index);
  strides_[index] = stride;
}

}  // namespace heapreel
