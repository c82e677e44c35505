// Splits an HPROF file into its records, and hands those of one heap dump to a visitor.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rebuild/hprof/byte_stream.h"
#include "rebuild/hprof/format.h"
#include "tracing/format/description.h"

namespace heapreel::hprof {

struct FieldRecord {
  Id name = 0;
  Type type{};
  std::uint64_t value = 0;  ///< Of a static field.
};

struct ClassRecord {
  Id id = 0;
  Id super = 0;
  Id loader = 0;
  Id signers = 0;
  Id protection_domain = 0;
  std::uint32_t instance_bytes = 0;  ///< Android gives an object's true size, and HotSpot that of its record.
  std::vector<FieldRecord> statics;
  std::vector<FieldRecord> fields;  ///< Those that it declares itself.
};

struct RootRecord {
  Id object = 0;
  RootKind kind{};
  std::uint32_t thread_serial = 0;  ///< 0 if it belongs to no thread.
  /// For a local, its frame's depth in the thread's stack. For a thread, the serial number of that stack.
  std::optional<std::uint32_t> place;
};

struct FrameRecord {
  Id id = 0;
  Id method_name = 0;
  Id source_file = 0;
  std::uint32_t class_serial = 0;
  std::int32_t line = 0;  ///< Not positive if unknown, and -3 in a native method.
};

/// What a visitor is given is valid during the call only.
class Visitor {
 public:
  virtual ~Visitor() = default;

  virtual void on_string(Id /*id*/, std::string_view /*text*/) {}
  virtual void on_class_name(std::uint32_t /*serial*/, Id /*type*/, Id /*name*/) {}
  virtual void on_frame(const FrameRecord& /*frame*/) {}
  /// The ids of the frames are next in the stream, innermost first. A visitor may read some or all of them.
  virtual void on_stack(std::uint32_t /*serial*/, std::uint32_t /*frames*/) {}
  virtual void on_thread_name(std::uint32_t /*serial*/, Id /*name*/) {}
  virtual void on_root(const RootRecord& /*root*/) {}
  virtual void on_class(const ClassRecord& /*type*/) {}
  virtual void on_instance(Id /*id*/, Id /*type*/, std::span<const std::uint8_t> /*values*/) {}
  /// The elements are next in the stream. A visitor may read some or all of them.
  virtual void on_reference_array(Id /*id*/, Id /*type*/, std::uint32_t /*length*/) {}
  virtual void on_primitive_array(Id /*id*/, Type /*element*/, std::uint32_t /*length*/) {}
  virtual void on_array_without_values(Id /*id*/, Type /*element*/, std::uint32_t /*length*/) {}
};

class Parser {
 public:
  /// Reads the header. Throws InputError unless it is that of version 1.0.1, 1.0.2 or 1.0.3.
  explicit Parser(const std::filesystem::path& path);

  /// Reads the whole file, once: all its names, and the heap dump with this number. Throws InputError on
  /// damage, but not where the file is merely cut short.
  void parse(Visitor& visitor, std::uint32_t dump);

  ByteStream& stream() { return stream_; }
  const std::string& version() const { return version_; }
  std::uint32_t id_bytes() const { return id_bytes_; }
  Id read_id() { return stream_.number(id_bytes_); }
  /// After `parse`.
  std::uint32_t dumps() const { return dumps_; }
  /// After `parse`: whether the file ended inside the dump that was asked for.
  bool cut_short() const { return cut_short_; }

 private:
  void read_record(Visitor& visitor, std::uint32_t wanted);
  void read_name(Visitor& visitor, Record tag, std::uint32_t length);
  void read_items(Visitor& visitor, std::uint32_t length);
  void read_item(Visitor& visitor);
  void read_root(Visitor& visitor, Item tag);
  void read_class(Visitor& visitor);
  void read_instance(Visitor& visitor);
  void read_array(Visitor& visitor, Item tag);
  Type read_type();

  ByteStream stream_;
  std::string version_;
  std::uint32_t id_bytes_ = 0;
  std::uint32_t dumps_ = 0;
  bool in_dump_ = false;
  bool cut_short_ = false;
};

}  // namespace heapreel::hprof
