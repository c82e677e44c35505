// What an input knows about a snapshot's objects beyond their references: the program's data, and the
// threads' stacks. A heap dump has all of it, and a trace little or none. This base class knows nothing, and
// each kind of input overrides what it has. Any number of threads may read a source.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "rebuild/heap/snapshot.h"

namespace heapreel {

/// A value of a primitive type. `byte`, `short`, `int` and `long` are all `int64_t`.
using Scalar = std::variant<bool, char16_t, std::int64_t, float, double>;

/// The start of a string.
struct Text {
  std::string utf8;
  std::uint64_t length = 0;  ///< Of the whole string, in Java's characters.
  bool is_cut = false;       ///< `utf8` is not all of it.
};

/// The names are valid as long as the source is.
struct PrimitiveField {
  std::string_view name;
  std::string_view type;  ///< `int`.
  ClassId declared_by = ClassId::none;
  Scalar value;
};

/// A place in a method.
struct CodeLocation {
  std::string class_name;
  std::string method;
  std::string source_file;  ///< Empty if unknown.
  std::uint32_t line = 0;   ///< 0 if unknown.
  bool is_native = false;
};

struct StackFrame {
  const CodeLocation* location = nullptr;  ///< Never null, and valid as long as the source is.
  std::vector<ObjectIndex> locals;         ///< The roots in this frame, each once. They have no names.
};

struct ThreadStack {
  ThreadId thread = ThreadId::none;  ///< As in the snapshot's roots.
  std::vector<StackFrame> frames;    ///< Innermost first.
};

class ValueSource {
 public:
  virtual ~ValueSource() = default;

  /// Up to `most` characters of a `String`, a `StringBuilder`, a `StringBuffer` or a `char[]`.
  virtual std::optional<Text> text(ObjectIndex /*object*/, std::size_t /*most*/) const { return {}; }
  /// What an `Integer`, a `Boolean` or another box holds.
  virtual std::optional<Scalar> boxed(ObjectIndex /*object*/) const { return {}; }

  /// Whether the source has what the next four return.
  virtual bool has_primitives() const { return false; }
  /// An instance's fields, its own class's first; or the static fields of the class that it stands for.
  virtual std::vector<PrimitiveField> primitive_fields(ObjectIndex /*object*/) const { return {}; }
  /// The one of those with this name. If a subclass declares the name again, still the superclass's.
  virtual std::optional<Scalar> primitive_field(ObjectIndex /*object*/, std::string_view /*name*/) const {
    return {};
  }
  /// Of a primitive array.
  virtual std::optional<Scalar> element(ObjectIndex /*array*/, std::uint32_t /*index*/) const { return {}; }
  /// A primitive array's elements, or a string's characters, as they are stored. Only good for comparing.
  virtual std::optional<std::span<const std::uint8_t>> raw_contents(ObjectIndex /*object*/) const {
    return {};
  }

  /// In ascending order of thread.
  virtual std::span<const ThreadStack> stacks() const { return {}; }
};

}  // namespace heapreel
