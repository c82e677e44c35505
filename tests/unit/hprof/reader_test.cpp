#include "rebuild/hprof/reader.h"

#include <gmock/gmock.h>
#include <zlib.h>

#include <fstream>
#include <random>
#include <sstream>

#include "analysis/graph/reachability.h"
#include "rebuild/heap/fields.h"
#include "rebuild/hprof/names.h"
#include "rebuild/hprof/writer.h"
#include "tests/support/dump_fields.h"
#include "tests/support/heap_builder.h"
#include "tests/support/scratch_folder.h"
#include "tracing/format/errors.h"
#include "tracing/format/jvm_names.h"

namespace heapreel::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string big_endian(std::uint64_t value, int bytes) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(value >> (8 * bytes));
  return text;
}

/// Spells a dump byte by byte, from the format's description. It has one class: `Node { long n; Node next;
/// }`.
struct Spelling {
  static constexpr std::uint64_t node_class = 0x100;

  static std::string u1(int value) { return big_endian(value, 1); }
  static std::string u2(int value) { return big_endian(value, 2); }
  static std::string u4(std::uint64_t value) { return big_endian(value, 4); }
  static std::string record(int tag, const std::string& body) {
    return u1(tag) + u4(0) + u4(body.size()) + body;
  }
  std::string id(std::uint64_t value) const { return big_endian(value, id_bytes); }

  std::string head() const {
    return "JAVA PROFILE " + version + '\0' + u4(id_bytes) + big_endian(0, 8) +
           record(1, id(1) + "app/Node") + record(1, id(2) + "n") + record(1, id(3) + "next") +
           record(2, u4(1) + id(node_class) + u4(0) + id(1));
  }
  std::string type() const {
    return u1(0x20) + id(node_class) + u4(0) + std::string(6 * id_bytes, '\0') + u4(0) + u2(0) + u2(0) +
           u2(2) + id(2) + u1(11) + id(3) + u1(2);
  }
  std::string node(std::uint64_t self, std::uint64_t n, std::uint64_t next) const {
    return u1(0x21) + id(self) + u4(0) + id(node_class) + u4(8 + id_bytes) + big_endian(n, 8) + id(next);
  }
  std::string root(std::uint64_t object) const { return u1(0xff) + id(object); }
  std::string heap(const std::string& items) const {
    return version == "1.0.1" ? record(0x0c, items) : record(0x1c, items) + record(0x2c, "");
  }
  std::string two_nodes() const {
    return head() + heap(type() + node(0x2000, 7, 0x1000) + node(0x1000, 9, 0) + root(0x2000));
  }

  int id_bytes = 8;
  std::string version = "1.0.2";
};

class Reading : public testing::Test {
 protected:
  hprof::Dump read(const std::string& bytes, const hprof::ReadOptions& options = {}) {
    write_file(path, bytes);
    return hprof::read_dump(path, options);
  }

  static void expect_two_nodes(const hprof::Dump& dump) {
    const Snapshot& heap = dump.snapshot;
    ASSERT_EQ(heap.size(), 3);
    const ObjectIndex first = heap.find(Address{0x2000});
    EXPECT_EQ(heap.class_of(first).name, "app.Node");
    EXPECT_EQ(target_of(heap, first, "app.Node", "next"), heap.find(Address{0x1000}));
    EXPECT_EQ(heap.roots()[0].object, first);
    EXPECT_THAT(dump.info.warnings, testing::IsEmpty());
  }

  ScratchFolder folder;
  std::string path = folder / "heap";
  Spelling spell;
};

TEST_F(Reading, KnowsBothVersionsAndIdSizes) {
  for (const Spelling& each : {Spelling{4, "1.0.1"}, {8, "1.0.1"}, {4, "1.0.2"}, {8, "1.0.2"}}) {
    expect_two_nodes(read(each.two_nodes()));
    EXPECT_TRUE(hprof::is_hprof(path));
    EXPECT_EQ(read_field_values(path, "app.Node", "n"),
              (std::map<Address, std::uint64_t>{{Address{0x1000}, 9}, {Address{0x2000}, 7}}));
  }
}

/// As Android's runtime writes a dump: the header is two fields of `Object`, and a string has a made-up
/// `value`.
struct AndroidSpelling : Spelling {
  explicit AndroidSpelling(const char* format) : Spelling{4, format} {}

  using Fields = std::vector<std::pair<std::string, int>>;
  void declare(std::uint64_t self, const std::string& name, int bytes, const Fields& fields) {
    const std::string name_id = string(name);
    names += record(2, u4(self) + id(self) + u4(0) + name_id);
    items += u1(0x20) + id(self) + u4(0) + id(self == object_class ? 0 : object_class) +
             std::string(20, '\0') + u4(bytes) + u2(0) + u2(0) + u2(static_cast<int>(fields.size()));
    for (const auto& [field, type] : fields) items += string(field) + u1(type);
  }
  void instance(std::uint64_t self, std::uint64_t type, const std::string& values) {
    items += u1(0x21) + id(self) + u4(0) + id(type) + u4(values.size() + 8) + values + id(type) + u4(0);
  }
  std::string string(const std::string& text) {
    names += record(1, id(++last_string) + text);
    return id(last_string);
  }

  static constexpr std::uint64_t object_class = 0x200;
  std::string names;
  std::string items;
  std::uint64_t last_string = 100;
};

AndroidSpelling android_dump(const char* version) {
  AndroidSpelling dump(version);
  dump.declare(0x200, "java.lang.Object", 8, {{"shadow$_klass_", 2}, {"shadow$_monitor_", 10}});
  dump.declare(0x300, "java.lang.String", 16, {{"count", 10}, {"hash", 10}, {"value", 2}});
  dump.declare(0x400, "java.lang.Thread", 20, {{"name", 2}, {"tid", 11}});
  dump.instance(0x1000, 0x200, "");
  dump.instance(0x1008, 0x400, dump.id(0x1020) + big_endian(77, 8));
  dump.instance(0x1020, 0x300, Spelling::u4(2) + Spelling::u4(0) + dump.id(0x1030));
  dump.items +=
      Spelling::u1(0x23) + dump.id(0x1030) + Spelling::u4(0) + Spelling::u4(2) + Spelling::u1(8) + "ui";
  dump.items += Spelling::u1(0x08) + dump.id(0x1008) + Spelling::u4(3) + Spelling::u4(0);
  return dump;
}

TEST_F(Reading, CountsTheHeaderOfAnAndroidObjectOnce) {
  for (const char* version : {"1.0.2", "1.0.3"}) {
    const AndroidSpelling android = android_dump(version);
    const Snapshot heap = read(android.head() + android.names + android.heap(android.items)).snapshot;
    EXPECT_EQ(heap.bytes(heap.find(Address{0x1000})), 8);
    EXPECT_EQ(heap.bytes(heap.find(Address{0x1008})), 24);
    EXPECT_EQ(heap.bytes(heap.find(Address{0x1020})), 16);
    EXPECT_THAT(heap.slots(heap.find(Address{0x1000})), testing::IsEmpty());
    EXPECT_EQ(heap.catalog().threads.at(0).name, "ui");
    EXPECT_EQ(heap.catalog().threads.at(0).runtime_id, 77);
  }
}

TEST_F(Reading, KnowsAndroidsOwnRecords) {
  AndroidSpelling android = android_dump("1.0.3");
  std::string items = Spelling::u1(0xfe) + Spelling::u4('A') + android.string("app") + android.items;
  for (const int root : {0x89, 0x8a, 0x8b, 0x8c, 0x8d}) items += Spelling::u1(root) + android.id(0x1020);
  items += Spelling::u1(0x8e) + android.id(0x1020) + Spelling::u4(3) + Spelling::u4(0);
  items += Spelling::u1(0x90) + android.id(0x1000);
  items += Spelling::u1(0xc3) + android.id(0x2000) + Spelling::u4(0) + Spelling::u4(5) + Spelling::u1(10);
  const hprof::Dump dump = read(android.head() + android.names + android.heap(items));
  EXPECT_THAT(dump.info.warnings, testing::IsEmpty());
  EXPECT_EQ(dump.info.roots, 7);
  EXPECT_EQ(strongly_reachable(dump.snapshot)[dump.snapshot.find(Address{0x1000})], 0);
  EXPECT_EQ(dump.snapshot.bytes(dump.snapshot.find(Address{0x2000})), 32);
}

TEST_F(Reading, UnpacksGzipOfManyMembers) {
  const std::string bytes = spell.two_nodes();
  for (std::size_t start = 0; start < bytes.size(); start += 50) {
    gzFile file = gzopen(path.c_str(), "ab");
    gzwrite(file, bytes.data() + start, std::min<std::size_t>(50, bytes.size() - start));
    gzclose(file);
  }
  EXPECT_TRUE(hprof::is_hprof(path));
  expect_two_nodes(hprof::read_dump(path));
}

TEST_F(Reading, TakesObjectsBeforeTheirClass) {
  expect_two_nodes(read(spell.head() + spell.heap(spell.root(0x2000) + spell.node(0x2000, 7, 0x1000) +
                                                  spell.type() + spell.node(0x1000, 9, 0))));
}

TEST_F(Reading, ChoosesAmongSeveralDumps) {
  const std::string bytes = spell.two_nodes() + spell.heap(spell.type() + spell.node(0x3000, 1, 0));
  EXPECT_EQ(read(bytes).snapshot.size(), 3);
  EXPECT_THAT(read(bytes).info.warnings, Contains(HasSubstr("holds 2 heap dumps")));
  EXPECT_EQ(read(bytes, {.dump = 1}).snapshot.size(), 2);
  EXPECT_THAT([&] { read(bytes, {.dump = 2}); }, ThrowsMessage<UsageError>(HasSubstr("has no dump 2")));
}

TEST_F(Reading, CountsDanglingIds) {
  const hprof::Dump dump =
      read(spell.head() + spell.heap(spell.type() + spell.node(8, 0, 16) + spell.root(24)));
  EXPECT_EQ(dump.info.dangling, 2);
  EXPECT_EQ(dump.snapshot.slots(0)[0], no_object);
}

TEST_F(Reading, TakesTheLayoutFromTheAddressesOrTheUser) {
  const auto spaced_by = [&](std::uint64_t bytes) {
    std::string items = spell.type();
    for (int i = 0; i < 20; ++i) items += spell.node(0x1000 + i * bytes, 0, 0);
    return spell.head() + spell.heap(items);
  };
  EXPECT_EQ(read(spaced_by(24)).snapshot.bytes(1), 24);
  EXPECT_EQ(read(spaced_by(32)).snapshot.bytes(1), 32);
  EXPECT_THAT(hprof::describe_layout(read(spaced_by(32)).info), HasSubstr("fits the dump's addresses"));
  EXPECT_THAT(hprof::describe_layout(read(spaced_by(1000)).info), HasSubstr("a guess"));
  EXPECT_EQ(read(spaced_by(24), {.layout = hprof::layout_named("Wide")}).snapshot.bytes(1), 32);
  EXPECT_THROW(hprof::layout_named("narrow"), UsageError);
}

TEST_F(Reading, TakesAnArrayOverTwoGiB) {
  constexpr std::uint64_t length = 400'000'000;
  const std::string array =
      Spelling::u1(0x23) + spell.id(0x9000) + Spelling::u4(0) + Spelling::u4(length) + Spelling::u1(11);
  std::ofstream file(path);
  file << spell.head() << Spelling::u1(0x1c) << Spelling::u4(0) << Spelling::u4(array.size() + length * 8)
       << array;
  file.seekp(length * 8, std::ios::cur);
  file << spell.heap(spell.root(0x9000));
  file.close();

  const hprof::Dump dump = hprof::read_dump(path);
  ASSERT_EQ(dump.snapshot.size(), 1);
  EXPECT_EQ(dump.snapshot.bytes(0), 16 + length * 8);
  EXPECT_EQ(dump.info.roots, 1);
}

TEST_F(Reading, WarnsWhereverTheFileIsCut) {
  const std::string bytes = spell.two_nodes();
  const std::size_t heap_begins = spell.head().size() + 9;
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    if (size < heap_begins) {
      EXPECT_THROW(read(bytes.substr(0, size)), InputError) << size;
    } else {
      EXPECT_THAT(read(bytes.substr(0, size)).info.warnings, Contains(HasSubstr("cut short"))) << size;
    }
  }
  EXPECT_EQ(read(bytes.substr(0, bytes.size() - 20)).snapshot.size(), 2);
}

TEST_F(Reading, SurvivesDamage) {
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 500; ++round) {
    std::string bytes = spell.two_nodes();
    for (int i = 0; i < 3; ++i) bytes[random() % bytes.size()] = static_cast<char>(random());
    try {
      const hprof::Dump dump = read(bytes);
      EXPECT_EQ(strongly_reachable(dump.snapshot).size(), dump.snapshot.size());
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), HasSubstr(path));
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
}

TEST_F(Reading, ReadsBackWhatWasWritten) {
  HeapBuilder heap;
  const ObjectIndex loader = heap.object("PluginLoader");
  heap.class_object("Plugin", loader);
  heap.set_static("Plugin", "table", heap.bytes(3'000'000));
  heap.stack_root(heap.array({heap.object("Plugin"), heap.reference(Strength::weak, heap.bytes(5))}), "main");
  const Snapshot written = heap.build();
  std::ostringstream out;
  hprof::write_dump(written, out);

  const hprof::Dump dump = read(out.str());
  const std::vector<std::uint8_t> held = strongly_reachable(written);
  const std::vector<std::uint8_t> held_in_dump = strongly_reachable(dump.snapshot);
  for (ObjectIndex object = 0; object < written.size(); ++object) {
    const ObjectIndex twin = dump.snapshot.find(written.address(object));
    ASSERT_NE(twin, no_object);
    EXPECT_EQ(dump.snapshot.class_of(twin).name, written.class_of(object).name);
    EXPECT_EQ(held_in_dump[twin], held[object]);
    if (written.class_of(object).shape == Shape::class_object) continue;
    EXPECT_EQ(dump.snapshot.bytes(twin), written.bytes(object));
  }
}

TEST_F(Reading, FindsReachableOnlyWhatLiveStackChunksHeld) {
  HeapBuilder heap;
  const auto chunk = [&](ObjectIndex local) { return heap.array({local}, "Chunk[]"); };
  const ObjectIndex live = heap.bytes(1), nested = heap.bytes(2), dead = heap.bytes(3), weak = heap.bytes(4);
  heap.root(chunk(live));
  heap.root(chunk(chunk(nested)));
  chunk(dead);
  heap.root(heap.reference(Strength::weak, chunk(weak)));
  SnapshotData data = heap.data();
  Catalog catalog = *data.catalog;
  *std::ranges::find(catalog.classes, "Chunk[]", &ClassInfo::name) = {
      .name = "Chunk", .shape = Shape::stack_chunk, .base_bytes = 16, .element_bytes = 4};
  data.catalog = std::make_shared<Catalog>(catalog);
  const Snapshot written(std::move(data));
  std::ostringstream out;
  hprof::write_dump(written, out);

  const Snapshot dump = read(out.str()).snapshot;
  const std::vector<std::uint8_t> held = strongly_reachable(dump);
  for (const ObjectIndex local : {live, nested, dead, weak})
    EXPECT_EQ(held[dump.find(written.address(local))] != 0, local == live || local == nested) << local;
}

TEST(DumpNames, AreSpelledAsInSourceAndBack) {
  for (const auto& [dumped, source] : {std::pair{"[[Ljava/lang/String;", "java.lang.String[][]"},
                                       {"[B", "byte[]"},
                                       {"a/Main$$Lambda+0x7f00", "a.Main$$Lambda/0x7f00"}}) {
    EXPECT_EQ(source_name(dumped), source);
    EXPECT_EQ(hprof::dump_name(source), dumped);
  }
}

}  // namespace
}  // namespace heapreel::test
