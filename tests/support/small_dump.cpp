#include "tests/support/small_dump.h"

#include <map>
#include <vector>

namespace heapreel::test {
namespace {

using Id = std::uint64_t;
using Fields = std::vector<std::pair<std::string, int>>;

// The format's numbers for types.
constexpr int reference = 2, character = 5, int8 = 8, int32 = 10;

std::string bytes_of(std::uint64_t value, int count) {
  std::string text;
  while (count-- > 0) text += static_cast<char>(value >> (8 * count));
  return text;
}
std::string u1(int value) { return bytes_of(value, 1); }
std::string u4(std::uint64_t value) { return bytes_of(value, 4); }
std::string record(int tag, const std::string& body) { return u1(tag) + u4(0) + u4(body.size()) + body; }

class Speller {
 public:
  explicit Speller(int id_bytes) : id_bytes_(id_bytes) {}

  std::string id(Id value) const { return bytes_of(value, id_bytes_); }
  std::string name(const std::string& text) {
    const Id name_id = names_.size() + 1;
    names_ += record(1, id(name_id) + text);
    return id(name_id);
  }
  Id next_id() const { return last_id_ + 64; }

  /// A static field's value is whole bytes of its type. The class's serial number is its id.
  Id declare(const std::string& type, const Fields& fields,
             const std::map<std::string, std::string>& statics = {}, int static_type = reference) {
    const Id self = classes_[type] = last_id_ = next_id();
    const std::string name_id = name(type);
    names_ += record(2, u4(self) + id(self) + u4(0) + name_id);
    const Id super = type == "java/lang/Object" ? 0 : classes_.at("java/lang/Object");
    items_ += u1(0x20) + id(self) + u4(0) + id(super) + std::string(5 * id_bytes_, '\0') + u4(0) +
              bytes_of(0, 2) + bytes_of(statics.size(), 2);
    for (const auto& [field, value] : statics) items_ += name(field) + u1(static_type) + value;
    items_ += bytes_of(fields.size(), 2);
    for (const auto& [field, field_type] : fields) items_ += name(field) + u1(field_type);
    items_ += u1(0x05) + id(self);
    return self;
  }

  // These return the new object's id, as bytes.
  std::string instance(const std::string& type, const std::string& values) {
    return object(0x21, id(classes_.at(type)) + u4(values.size()) + values);
  }
  std::string references(const std::string& ids) {
    return object(0x22, u4(ids.size() / id_bytes_) + id(classes_.at("[Ljava/lang/Object;")) + ids);
  }
  std::string primitives(int type, const std::string& bytes) {
    return object(0x23, u4(bytes.size() / (type == character ? 2 : 1)) + u1(type) + bytes);
  }

  void add_thread(const std::string& thread, Id type, const std::string& local) {
    const std::string frame = id(1) + name("run") + name("()V") + name("App.java") + u4(type) + u4(17);
    names_ += record(4, frame) + record(5, u4(9) + u4(1) + u4(1) + id(1));
    items_ += u1(0x08) + thread + u4(1) + u4(9) + u1(0x03) + local + u4(1) + u4(0);
  }

  std::string file() const {
    return std::string("JAVA PROFILE 1.0.2") + '\0' + u4(id_bytes_) + bytes_of(0, 8) + names_ +
           record(0x1c, items_) + record(0x2c, "");
  }

 private:
  std::string object(int tag, const std::string& rest) {
    items_ += u1(tag) + id(last_id_ = next_id()) + u4(0) + rest;
    return id(last_id_);
  }

  int id_bytes_;
  Id last_id_ = 0x1000;
  std::string names_;
  std::string items_;
  std::map<std::string, Id> classes_;
};

std::map<std::string, std::string> spell_strings(Speller& dump, StringLayout layout) {
  const std::string type = "java/lang/String";
  if (layout == StringLayout::shared_chars) {
    dump.declare(type, {{"value", reference}, {"offset", int32}, {"count", int32}});
    const std::string array = dump.primitives(character, std::string("\0c\0a\0f\0\xe9\x03\xa9\0\x31", 12));
    const auto part = [&](int first, int count) {
      return dump.instance(type, array + u4(first) + u4(count));
    };
    return {{"latin", part(0, 4)}, {"again", part(0, 4)}, {"wide", part(4, 2)}};
  }
  const bool is_big = layout == StringLayout::big_endian;
  dump.declare("java/lang/StringUTF16", {}, {{"HI_BYTE_SHIFT", u4(is_big ? 8 : 0)}}, int32);
  dump.declare(type, {{"value", reference}, {"coder", int8}});
  const auto whole = [&](const std::string& bytes, int coder) {
    return dump.instance(type, dump.primitives(int8, bytes) + u1(coder));
  };
  return {{"latin", whole("caf\xe9", 0)},
          {"again", whole("caf\xe9", 0)},
          {"wide", whole(std::string(is_big ? "\x03\xa9\0\x31" : "\xa9\x03\x31\0", 4), 1)}};
}

}  // namespace

std::string small_dump(StringLayout layout, int id_bytes) {
  Speller dump(id_bytes);
  for (const char* type : {"java/lang/Object", "java/lang/Class", "[Ljava/lang/Object;", "[B", "[C"})
    dump.declare(type, {});
  dump.declare("java/lang/Integer", {{"value", int32}});
  dump.declare("java/lang/Thread", {{"name", reference}, {"threadStatus", int32}});
  dump.declare("java/util/ArrayList", {{"elementData", reference}, {"size", int32}});
  dump.declare("java/util/HashMap", {{"table", reference}, {"size", int32}});
  dump.declare("java/util/HashMap$Node", {{"key", reference}, {"value", reference}, {"next", reference}});
  dump.declare("java/util/Collections$UnmodifiableMap", {{"m", reference}});

  std::map<std::string, std::string> app = spell_strings(dump, layout);
  app["number"] = dump.instance("java/lang/Integer", u4(0xfffffffb));
  const std::string elements = dump.references(app["latin"] + app["number"] + dump.id(0));
  app["list"] = dump.instance("java/util/ArrayList", elements + u4(2));
  app["liar"] = dump.instance("java/util/ArrayList", elements + u4(0x7fffffff));
  const std::string first_node = dump.id(dump.next_id() + 64);
  const std::string last_node =
      dump.instance("java/util/HashMap$Node", app["wide"] + app["list"] + first_node);
  dump.instance("java/util/HashMap$Node", app["latin"] + app["number"] + last_node);
  app["map"] = dump.instance("java/util/HashMap", dump.references(dump.id(0) + first_node) + u4(2));
  app["circle"] = dump.instance("java/util/Collections$UnmodifiableMap", dump.id(dump.next_id()));
  const std::string thread = dump.instance("java/lang/Thread", app["wide"] + u4(5));
  dump.add_thread(thread, dump.declare("App", {}, app), app["list"]);
  return dump.file();
}

}  // namespace heapreel::test
