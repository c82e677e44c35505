// A heap dump's values and stacks. A value is read from the file when it is asked for.
#pragma once

#include <filesystem>
#include <memory>

#include "rebuild/heap/value_source.h"
#include "rebuild/hprof/dump_index.h"
#include "rebuild/hprof/mapped_dump.h"

namespace heapreel::hprof {

class DumpValues final : public ValueSource {
 public:
  /// `heap` is what `read_dump` gave for this dump. Reads the file once, and keeps 8 bytes an object. Throws
  /// InputError, also if the file has changed since.
  DumpValues(const std::filesystem::path& path, std::shared_ptr<const Snapshot> heap, std::uint32_t dump = 0);

  std::optional<Text> text(ObjectIndex object, std::size_t most) const override;
  std::optional<Scalar> boxed(ObjectIndex object) const override;
  bool has_primitives() const override { return !index_.is_export; }
  std::vector<PrimitiveField> primitive_fields(ObjectIndex object) const override;
  std::optional<Scalar> primitive_field(ObjectIndex object, std::string_view name) const override;
  std::optional<Scalar> element(ObjectIndex array, std::uint32_t index) const override;
  std::optional<std::span<const std::uint8_t>> raw_contents(ObjectIndex object) const override;
  std::span<const ThreadStack> stacks() const override { return index_.stacks.threads; }

 private:
  using Bytes = std::span<const std::uint8_t>;

  enum class Kind : std::uint8_t { other, string, builder, box, array };
  struct ClassKind {
    Kind kind = Kind::other;
    Type element{};                ///< Of an array.
    std::uint32_t value_slot = 0;  ///< Of a string or a builder: its array.
    bool has_count = false;        ///< It uses only a part of that array.
  };
  struct Characters {
    Bytes bytes;
    std::uint32_t width = 1;  ///< 1 for Latin-1, and 2 for UTF-16.
    bool is_big_endian = true;
  };

  ClassKind classify(ClassId type) const;
  const ClassKind& kind_of(ObjectIndex object) const { return kinds_[raw(heap_->class_id(object))]; }
  std::optional<Bytes> contents(ObjectIndex object, std::uint64_t offset, std::uint64_t count) const;
  std::optional<Bytes> elements(ObjectIndex array) const;
  std::optional<Characters> characters(ObjectIndex object) const;
  std::uint64_t natural_field(ObjectIndex object, std::string_view name) const;
  template <typename Wanted, typename Visit>
  void visit_fields(ObjectIndex object, Wanted is_wanted, Visit visit) const;

  std::shared_ptr<const Snapshot> heap_;
  MappedDump file_;
  DumpIndex index_;
  std::vector<ClassKind> kinds_;  ///< By ClassId.
  bool is_big_endian_ = false;    ///< The JVM's processor was.
};

}  // namespace heapreel::hprof
