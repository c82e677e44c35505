#include "rebuild/hprof/parser.h"

#include <fmt/core.h>

#include <algorithm>

#include "tracing/format/errors.h"

namespace heapreel::hprof {
namespace {

constexpr std::size_t version_bytes = 6;  // `1.0.2` and a zero.
constexpr std::size_t header_bytes = magic.size() + version_bytes + 4 + 8;
/// The profiler's records, which say nothing about the heap, have tags up to this.
constexpr std::uint8_t last_plain_tag = 0x0e;

std::string_view take_text(ByteStream& stream, std::size_t count) {
  return {reinterpret_cast<const char*>(stream.take(count)), count};
}

bool is_object(std::uint8_t tag) { return tag >= raw(Item::class_dump) && tag <= raw(Item::primitive_array); }

}  // namespace

Parser::Parser(const std::filesystem::path& path) : stream_(path) {
  const auto refuse = [&](std::string_view cause) {
    return InputError(fmt::format("{}: {}", path.string(), cause));
  };
  if (!stream_.has(magic.size()) || take_text(stream_, magic.size()) != magic) {
    throw refuse("not an HPROF heap dump");
  }
  if (!stream_.has(header_bytes - magic.size())) throw refuse("the heap dump ends inside its header");
  version_ = take_text(stream_, version_bytes).substr(0, version_bytes - 1);
  if (version_ != "1.0.1" && version_ != "1.0.2" && version_ != "1.0.3")
    throw refuse("only HPROF 1.0.1, 1.0.2 and 1.0.3 can be read");
  id_bytes_ = stream_.u4();
  if (id_bytes_ != 4 && id_bytes_ != 8) throw refuse(fmt::format("ids have {} bytes, not 4 or 8", id_bytes_));
  stream_.skip(8);
}

void Parser::parse(Visitor& visitor, std::uint32_t dump) {
  try {
    while (stream_.has(1)) read_record(visitor, dump);
  } catch (const CutShort&) {
    // What was read whole stands, and `in_dump_` tells whether the dump is affected.
  }
  cut_short_ = in_dump_ && dumps_ == dump + 1;
}

void Parser::read_record(Visitor& visitor, std::uint32_t wanted) {
  const Record tag{stream_.u1()};
  const bool is_heap = tag == Record::heap_dump || tag == Record::heap_dump_segment;
  if (!is_heap && tag != Record::heap_dump_end && (raw(tag) == 0 || raw(tag) > last_plain_tag)) {
    stream_.fail(fmt::format("the heap dump is damaged: no record has the tag {}", raw(tag)));
  }
  stream_.skip(4);
  const std::uint32_t length = stream_.u4();
  if (!is_heap) {
    if (tag == Record::heap_dump_end) in_dump_ = false;
    return read_name(visitor, tag, length);
  }
  if (!in_dump_ || tag == Record::heap_dump) ++dumps_;
  in_dump_ = true;
  Visitor nobody;
  read_items(dumps_ == wanted + 1 ? visitor : nobody, length);
  in_dump_ = tag == Record::heap_dump_segment;
}

void Parser::read_name(Visitor& visitor, Record tag, std::uint32_t length) {
  const std::uint64_t end = stream_.offset() + length;
  if (tag == Record::string && length >= id_bytes_) {
    const Id id = read_id();
    // The JVM's own limit; longer strings name nothing.
    visitor.on_string(id, take_text(stream_, std::min<std::uint32_t>(length - id_bytes_, 0xffff)));
  } else if (tag == Record::load_class) {
    const std::uint32_t serial = stream_.u4();
    const Id type = read_id();
    stream_.skip(4);
    visitor.on_class_name(serial, type, read_id());
  } else if (tag == Record::stack_frame && length >= 4 * id_bytes_ + 8) {
    FrameRecord frame{read_id(), read_id()};
    stream_.skip(id_bytes_);
    frame.source_file = read_id();
    frame.class_serial = stream_.u4();
    frame.line = static_cast<std::int32_t>(stream_.u4());
    visitor.on_frame(frame);
  } else if (tag == Record::stack_trace && length >= 12) {
    const std::uint32_t serial = stream_.u4();
    stream_.skip(4);
    visitor.on_stack(serial, std::min(stream_.u4(), (length - 12) / id_bytes_));
  } else if (tag == Record::start_thread) {
    const std::uint32_t serial = stream_.u4();
    stream_.skip(id_bytes_ + 4);
    visitor.on_thread_name(serial, read_id());
  }
  if (stream_.offset() > end) stream_.fail("the heap dump is damaged: a record is too short");
  stream_.skip(end - stream_.offset());
}

void Parser::read_items(Visitor& visitor, std::uint32_t length) {
  // Older JVMs fill in the length last, so it is still 0 if they were killed while writing.
  const bool open_ended = length == 0 && stream_.has(1) && is_object(stream_.peek());
  // They also let it wrap around at 4 GiB.
  const std::uint64_t start = stream_.offset();
  while (open_ended || static_cast<std::uint32_t>(stream_.offset() - start) != length) read_item(visitor);
}

void Parser::read_item(Visitor& visitor) {
  const Item tag{stream_.u1()};
  switch (tag) {
    case Item::instance: return read_instance(visitor);
    case Item::class_dump: return read_class(visitor);
    case Item::reference_array:
    case Item::primitive_array:
    case Item::primitive_array_without_values: return read_array(visitor, tag);
    case Item::heap_name: return stream_.skip(4 + id_bytes_);
    case Item::unreachable: return stream_.skip(id_bytes_);
    default: return read_root(visitor, tag);
  }
}

void Parser::read_root(Visitor& visitor, Item tag) {
  const auto read = [&](RootKind kind, bool has_thread, std::uint32_t rest) {
    const RootRecord root{read_id(), kind, has_thread ? stream_.u4() : 0};
    stream_.skip(rest);
    visitor.on_root(root);
  };
  const auto read_with_place = [&](RootKind kind) {
    visitor.on_root({read_id(), kind, stream_.u4(), stream_.u4()});
  };
  switch (tag) {
    case Item::root_jni_global: return read(RootKind::jni_global, false, id_bytes_);
    case Item::root_jni_local: return read_with_place(RootKind::jni_local);
    case Item::root_java_frame: return read_with_place(RootKind::stack);
    case Item::root_native_stack: return read(RootKind::stack, true, 0);
    case Item::root_sticky_class: return read(RootKind::class_data, false, 0);
    case Item::root_thread_block: return read(RootKind::vm_handle, true, 0);
    case Item::root_thread: return read_with_place(RootKind::thread);
    case Item::root_jni_monitor: return read_with_place(RootKind::jni_local);
    case Item::root_interned_string:
    case Item::root_finalizing:
    case Item::root_debugger:
    case Item::root_reference_cleanup:
    case Item::root_vm_internal:
    case Item::root_monitor:
    case Item::root_unknown: return read(RootKind::vm_global, false, 0);
    default: stream_.fail(fmt::format("the heap dump is damaged: no heap record has the tag {}", raw(tag)));
  }
}

Type Parser::read_type() {
  const Type type{stream_.u1()};
  if (type != Type::reference && !is_primitive(type)) {
    stream_.fail(fmt::format("the heap dump is damaged: no type has the number {}", raw(type)));
  }
  return type;
}

void Parser::read_class(Visitor& visitor) {
  ClassRecord type{.id = read_id()};
  stream_.skip(4);
  for (Id* id : {&type.super, &type.loader, &type.signers, &type.protection_domain}) *id = read_id();
  stream_.skip(2 * id_bytes_);
  type.instance_bytes = stream_.u4();
  for (std::uint16_t constants = stream_.u2(); constants > 0; --constants) {
    stream_.skip(2);
    stream_.skip(bytes_of(read_type(), id_bytes_));
  }
  for (std::uint16_t count = stream_.u2(); count > 0; --count) {
    FieldRecord& field = type.statics.emplace_back(FieldRecord{read_id(), read_type()});
    field.value = stream_.number(bytes_of(field.type, id_bytes_));
  }
  for (std::uint16_t count = stream_.u2(); count > 0; --count)
    type.fields.push_back({read_id(), read_type()});
  visitor.on_class(type);
}

void Parser::read_instance(Visitor& visitor) {
  const Id id = read_id();
  stream_.skip(4);
  const Id type = read_id();
  const std::uint32_t bytes = stream_.u4();
  if (bytes > ByteStream::buffer_bytes) stream_.fail("an object's fields take more than the limit of 1 MiB");
  visitor.on_instance(id, type, {stream_.take(bytes), bytes});
}

void Parser::read_array(Visitor& visitor, Item tag) {
  const Id id = read_id();
  stream_.skip(4);
  const std::uint32_t length = stream_.u4();
  const Id type = tag == Item::reference_array ? read_id() : 0;
  const Type element = tag == Item::reference_array ? Type::reference : read_type();
  if (tag != Item::reference_array && !is_primitive(element))
    stream_.fail("the heap dump is damaged: a primitive array holds references");
  if (tag == Item::primitive_array_without_values)
    return visitor.on_array_without_values(id, element, length);
  const std::uint64_t end = stream_.offset() + std::uint64_t{length} * bytes_of(element, id_bytes_);
  if (tag == Item::reference_array) {
    visitor.on_reference_array(id, type, length);
  } else {
    visitor.on_primitive_array(id, element, length);
  }
  stream_.skip(end - stream_.offset());
}

}  // namespace heapreel::hprof
