#include "analysis/python/native/arrow_column.h"

#include <array>
#include <bit>
#include <utility>

namespace heapreel::python {
namespace {

/// Leaves `entries` empty.
template <typename T>
Buffer take_buffer(std::vector<T>& entries) {
  const auto owner = std::make_shared<const std::vector<T>>(std::exchange(entries, {}));
  return {owner, std::as_bytes(std::span(*owner))};
}

Buffer take_offsets(std::vector<std::uint64_t>& ends) {
  ends.insert(ends.begin(), 0);
  return take_buffer(ends);
}

}  // namespace

std::string_view name_of(ArrowType type) {
  constexpr std::array names{"null", "boolean", "int32", "int64", "uint32", "uint64",
                             "real", "text",    "name",  "list",  "record"};
  return names.at(raw(type));
}

Buffer BitsBuilder::take() {
  size_ = 0;
  return take_buffer(bytes_);
}

void ColumnBuilder::add(std::nullopt_t) {
  valid_.add(false);
  has_nulls_ = true;
  switch (type) {
    case ArrowType::null: break;
    case ArrowType::boolean: flags_.add(false); break;
    case ArrowType::name: indices_.push_back(0); break;
    case ArrowType::text: words_.push_back(letters_.size()); break;
    case ArrowType::list: words_.push_back(children.front().size()); break;
    case ArrowType::record:
      for (ColumnBuilder& child : children) child.add(std::nullopt);
      break;
    default: words_.push_back(0);
  }
}

void ColumnBuilder::add(bool flag) {
  valid_.add(true);
  flags_.add(flag);
}

void ColumnBuilder::add(double number) { add(std::bit_cast<std::uint64_t>(number)); }

void ColumnBuilder::add(std::string_view text) {
  valid_.add(true);
  if (type == ArrowType::name) {
    indices_.push_back(index_of_name_.try_emplace(text, index_of_name_.size()).first->second);
  } else {
    letters_.insert(letters_.end(), text.begin(), text.end());
    words_.push_back(letters_.size());
  }
}

void ColumnBuilder::add_nested() {
  valid_.add(true);
  if (type == ArrowType::list) words_.push_back(children.front().size());
}

ArrowColumn ColumnBuilder::take() {
  ArrowColumn column{name, type, size()};
  const Buffer valid = valid_.take();
  column.buffers.push_back(std::exchange(has_nulls_, false) ? std::optional(valid) : std::nullopt);
  for (ColumnBuilder& child : children) column.children.push_back(child.take());
  switch (type) {
    case ArrowType::null:
    case ArrowType::record: break;
    case ArrowType::boolean: column.buffers.emplace_back(flags_.take()); break;
    case ArrowType::list: column.buffers.emplace_back(take_offsets(words_)); break;
    case ArrowType::text:
      column.buffers.emplace_back(take_offsets(words_));
      column.buffers.emplace_back(take_buffer(letters_));
      break;
    case ArrowType::name: {
      std::vector<std::string_view> names(index_of_name_.size());
      for (const auto& [text, index] : std::exchange(index_of_name_, {})) names[index] = text;
      ColumnBuilder dictionary(name, ArrowType::text);
      for (const std::string_view text : names) dictionary.add(text);
      column.children.push_back(dictionary.take());
      column.buffers.emplace_back(take_buffer(indices_));
      break;
    }
    default: column.buffers.emplace_back(take_buffer(words_));
  }
  return column;
}

void BatchWriter::flush() {
  Batch batch;
  for (ColumnBuilder& column : columns_) batch.push_back(column.take());
  sink_(std::move(batch));
}

}  // namespace heapreel::python
