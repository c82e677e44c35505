// Columns in Arrow's memory layout, which Python wraps without a copy. Nothing here links Arrow or Python.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "tracing/format/ids.h"

namespace heapreel::python {

/// Memory that nothing changes, and that stays for as long as a Buffer refers to it.
struct Buffer {
  std::shared_ptr<const void> owner;
  std::span<const std::byte> bytes;
};

enum class ArrowType : std::uint8_t {
  null,
  boolean,
  int32,
  int64,
  uint32,
  uint64,
  real,
  text,    ///< Has 64-bit offsets, as has a list.
  name,    ///< A dictionary. Its one child holds the distinct texts.
  list,    ///< Its one child holds the entries.
  record,  ///< Has a child for each field.
};

/// The enumerator's name.
std::string_view name_of(ArrowType type);

struct ArrowColumn {
  std::string name;
  ArrowType type{};
  std::size_t length = 0;
  /// In Arrow's order. The first says which entries are valid, and is missing if all are.
  std::vector<std::optional<Buffer>> buffers;
  std::vector<ArrowColumn> children;
};

/// Some rows of a table.
using Batch = std::vector<ArrowColumn>;

class BitsBuilder {
 public:
  void add(bool bit) {
    if (size_ % 8 == 0) bytes_.push_back(0);
    bytes_.back() |= static_cast<unsigned>(bit) << size_++ % 8;
  }
  std::size_t size() const { return size_; }
  Buffer take();

 private:
  std::vector<std::uint8_t> bytes_;
  std::size_t size_ = 0;
};

/// Builds a column of any type but the two 32-bit ones. Each entry must suit the type.
class ColumnBuilder {
 public:
  ColumnBuilder(std::string column_name, ArrowType column_type = ArrowType::null)
      : name(std::move(column_name)), type(column_type) {}

  // These may change until the first entry is added.
  std::string name;
  ArrowType type;
  std::vector<ColumnBuilder> children;

  void add(std::nullopt_t);
  void add(bool flag);
  void add(std::uint64_t number) {
    valid_.add(true);
    words_.push_back(number);
  }
  void add(std::uint32_t number) { add(std::uint64_t{number}); }
  void add(double number);
  /// The text of a `name` must stay until `take`.
  void add(std::string_view text);
  template <typename T>
  void add(const std::optional<T>& value) {
    value ? add(*value) : add(std::nullopt);
  }
  /// Ends a list or a record, whose parts have been added to the children.
  void add_nested();

  std::size_t size() const { return valid_.size(); }
  /// Leaves the builder empty.
  ArrowColumn take();

 private:
  BitsBuilder valid_;
  bool has_nulls_ = false;
  BitsBuilder flags_;
  std::vector<std::uint64_t> words_;  ///< Numbers, or where each text or list ends.
  std::vector<char> letters_;
  std::vector<std::int32_t> indices_;
  std::unordered_map<std::string_view, std::int32_t> index_of_name_;
};

using BatchSink = std::function<void(Batch)>;

/// Takes a table's rows one at a time, and hands them on in batches of a bounded size.
class BatchWriter {
 public:
  BatchWriter(BatchSink sink, std::vector<ColumnBuilder> columns)
      : sink_(std::move(sink)), columns_(std::move(columns)) {}

  /// One cell for each column.
  template <typename... Cells>
  void add_row(const Cells&... cells) {
    if (columns_.front().size() == batch_rows) flush();
    auto column = columns_.begin();
    ((column++)->add(cells), ...);
  }
  /// Call it at the end. A table without rows is then one empty batch, which gives its columns.
  void flush();

 private:
  static constexpr std::size_t batch_rows = std::size_t{1} << 18;

  BatchSink sink_;
  std::vector<ColumnBuilder> columns_;
};

}  // namespace heapreel::python
