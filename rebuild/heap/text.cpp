#include "rebuild/heap/text.h"

#include "tracing/format/jvm_names.h"

namespace heapreel {

Text text_from(std::u16string start, std::uint64_t length) {
  const bool is_cut = start.size() < length;
  if (is_cut && !start.empty() && (start.back() & 0xfc00) == 0xd800) start.pop_back();
  return {from_utf16(start), length, is_cut};
}

}  // namespace heapreel
