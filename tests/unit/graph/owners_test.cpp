#include "analysis/graph/owners.h"

#include <gmock/gmock.h>

#include "analysis/graph/what_if.h"
#include "tests/support/heap_builder.h"
#include "tests/support/scratch_folder.h"
#include "tracing/format/errors.h"

namespace heapreel::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Owning : public testing::Test {
 protected:
  Owning() {
    heap.declare("java.util.AbstractMap");
    heap.declare("java.util.HashMap", {"table"}, "java.util.AbstractMap");
  }

  ObjectIndex map_of(const std::vector<ObjectIndex>& values, const std::string& type = "java.util.HashMap") {
    ObjectIndex node = no_object;
    for (const ObjectIndex value : values)
      node = heap.object("java.util.HashMap$Node", {{"value", value}, {"next", node}});
    return heap.object(type, {{"table", heap.array({node})}});
  }

  ObjectIndex thread_with_local(const std::string& name, ObjectIndex key, ObjectIndex value) {
    const ObjectIndex entry =
        heap.reference(Strength::weak, key, "java.lang.ThreadLocal$ThreadLocalMap$Entry");
    heap.set(entry, "value", value);
    const ObjectIndex map =
        heap.object("java.lang.ThreadLocal$ThreadLocalMap", {{"table", heap.array({entry})}});
    return heap.root(heap.object(name, {{"threadLocals", map}}), RootKind::thread);
  }

  std::vector<std::string> paths(const std::vector<ObjectIndex>& objects) {
    const Snapshot snapshot = heap.build();
    ownership = owners_of(HeapGraph(snapshot), Structures(snapshot.catalog(), descriptions), objects);
    std::vector<std::string> lines;
    lines.reserve(ownership.owners.size());
    for (const Owner& owner : ownership.owners) lines.push_back(to_string(owner.path));
    return lines;
  }

  WhatIf cut(const std::vector<std::string>& fields) {
    const Snapshot snapshot = heap.build();
    return what_if(HeapGraph(snapshot), Structures(snapshot.catalog()), fields);
  }

  HeapBuilder heap;
  Descriptions descriptions = built_in_descriptions();
  Ownership ownership;
};

TEST_F(Owning, ListsStrongBeforeWeakAndStaticBeforeStack) {
  const ObjectIndex member = heap.object("Member");
  heap.set_static("Cache", "last", heap.reference(Strength::weak, member));
  heap.stack_root(member, "main");
  heap.set_static("Presence", "byRoom", map_of({map_of({member})}));
  heap.object("Garbage", {{"member", member}});

  EXPECT_THAT(paths({member}),
              ElementsAre("static Presence.byRoom (HashMap of HashMap) > Member",
                          "local variable in thread main > Member",
                          "static Cache.last > java.lang.ref.Reference.referent (weak) > Member"));
}

TEST_F(Owning, FindsOwnersFurtherUpButNoBackPointers) {
  const ObjectIndex member = heap.object("Member");
  const ObjectIndex session = heap.object("Session", {{"member", member}});
  heap.set(session, "timer", heap.object("Timer", {{"session", session}}));
  heap.set_static("Server", "open", map_of({session}));
  heap.set_static("Audit", "log", heap.object("Log", {{"last", session}}));

  EXPECT_THAT(paths({member}), ElementsAre("static Server.open (HashMap) > Session.member > Member",
                                           "static Audit.log > Log.last > Session.member > Member"));
  EXPECT_EQ(ownership.owners[1].holder, "Log.last");
  EXPECT_EQ(ownership.owners[1].by_way_of, "Session");
}

TEST_F(Owning, CountsAClassByOwner) {
  const ObjectIndex inner = heap.object("Member");
  const std::vector members{heap.object("Member", {{"friend", inner}}), heap.object("Member"),
                            heap.object("Member"), inner};
  heap.set_static("Few", "held", map_of({members[0], members[0]}));
  heap.set_static("Many", "held", map_of({members[0], members[1]}));

  EXPECT_THAT(paths(members), ElementsAre(HasSubstr("Many"), HasSubstr("Few")));
  EXPECT_EQ(ownership.owners[0].objects, 2);
  EXPECT_EQ(ownership.owners[1].objects, 1);
  EXPECT_EQ(ownership.strongly_held.objects, 3);
  EXPECT_EQ(ownership.unreachable.objects, 1);
  EXPECT_EQ(ownership.nested.objects, 1);
}

TEST_F(Owning, FoldsRepeatedSteps) {
  const ObjectIndex text = heap.bytes(1);
  ObjectIndex revision = heap.object("Revision", {{"text", text}});
  for (int i = 0; i < 50; ++i)
    revision = heap.object("Revision", {{"edit", heap.object("Edit", {{"base", revision}})}});
  ObjectIndex link = heap.object("Link", {{"item", revision}});
  for (int i = 0; i < 9; ++i) link = heap.object("Link", {{"next", link}});
  heap.set_static("App", "first", link);

  EXPECT_THAT(paths({text}),
              ElementsAre("static App.first > Link.next (9 times) > Link.item > Revision.edit (50 times) > "
                          "Edit.base (50 times) > Revision.text > byte[]"));
}

TEST_F(Owning, EndsAPathAtItsObjectInTheMiddleOfACycleOfFields) {
  const ObjectIndex wanted = heap.object("Customer", {{"lastOrder", no_object}});
  const ObjectIndex second = heap.object("Order", {{"customer", wanted}});
  const ObjectIndex between = heap.object("Customer", {{"lastOrder", second}});
  heap.set_static("App", "first", heap.object("Order", {{"customer", between}}));
  EXPECT_THAT(
      paths({wanted}),
      ElementsAre("static App.first > Order.customer > Customer.lastOrder > Order.customer > Customer"));
  EXPECT_EQ(ownership.owners.at(0).path.steps.back().id, heap.build().id(wanted));
}

TEST_F(Owning, NamesAThreadLocalByItsKeyAndCutsItsValues) {
  const ObjectIndex key = heap.object("java.lang.ThreadLocal");
  const std::vector values{heap.bytes(984), heap.bytes(984)};
  for (const ObjectIndex value : values) thread_with_local("java.lang.Thread", key, value);
  heap.set_static("Slots", "LOCAL", key);

  EXPECT_THAT(paths(values),
              ElementsAre(HasSubstr("(ThreadLocal$ThreadLocalMap) > its value for static Slots.LOCAL")));
  EXPECT_EQ(ownership.owners[0].holder, "Slots.LOCAL");
  EXPECT_EQ(cut({"Slots.LOCAL"}).freed, (Amount{3, 2016}));
}

TEST_F(Owning, KnowsABufferByItsShapeAndASubclassesOwnFields) {
  const ObjectIndex foreign = heap.bytes(1);
  const ObjectIndex own = heap.bytes(1);
  const ObjectIndex extra = heap.object("Extra");
  heap.set_static("app.App", "buffer", heap.object("lib.Buffer", {{"array", foreign}}));
  heap.set_static("app.App", "stack", heap.object("app.Stack", {{"array", own}}));
  heap.declare("app.Registry", {}, "java.util.HashMap");
  heap.set_static("app.App", "registry", heap.object("app.Registry", {{"extra", extra}}));

  EXPECT_THAT(paths({foreign}), ElementsAre("static app.App.buffer (Buffer) > byte[]"));
  EXPECT_THAT(paths({own}), ElementsAre("static app.App.stack > app.Stack.array > byte[]"));
  EXPECT_THAT(paths({extra}), ElementsAre("static app.App.registry > app.Registry.extra > Extra"));
}

TEST_F(Owning, TakesAUsersDescriptions) {
  const ObjectIndex item = heap.object("Item");
  heap.set_static("App", "bag",
                  heap.object("my.Bag", {{"top", heap.object("my.Bag$Cell", {{"item", item}})}}));
  EXPECT_THAT(paths({item}), ElementsAre("static App.bag > my.Bag.top > my.Bag$Cell.item > Item"));

  const ScratchFolder folder;
  write_file(folder / "mine", "\xef\xbb\xbf Collection\tmy/B*g  # ours\r\n\r\n");
  descriptions = read_descriptions(folder / "mine");
  EXPECT_THAT(paths({item}), ElementsAre("static App.bag (Bag) > Item"));

  for (const char* text : {"wrapper A\nkeyed B value\n", "wrapper A\rkeyed B value\r"}) {
    write_file(folder / "mine", text);
    EXPECT_THAT([&] { read_descriptions(folder / "mine"); },
                ThrowsMessage<InputError>(HasSubstr("mine:2: expected")));
  }
  EXPECT_THROW(read_descriptions(folder / "missing"), InputError);
}

TEST_F(Owning, CuttingOneOfTwoOwnersFreesLittle) {
  const ObjectIndex shared = heap.bytes(984);
  heap.set_static("a.Directory", "byId", heap.array({shared}));
  heap.root(heap.object("b.Presence", {{"byRoom", shared}}));
  heap.root(heap.reference(Strength::soft, shared));

  const WhatIf both = cut({"Directory.byId", "b/Presence.byRoom"});
  EXPECT_EQ(both.cuts[0].field, "a.Directory.byId");
  EXPECT_EQ(both.cuts[0].freed_alone, (Amount{1, 24}));
  EXPECT_EQ(both.cuts[1].freed_alone, Amount{});
  EXPECT_EQ(both.freed, (Amount{2, 1024}));
  EXPECT_EQ(both.still_soft, (Amount{1, 1000}));
  EXPECT_EQ(both.classes[0].class_name, "byte[]");
  EXPECT_THAT([&] { cut({"Other.byId"}); }, ThrowsMessage<UsageError>(HasSubstr("try a.Directory.byId")));

  heap.set_static("c.Directory", "byId", shared);
  EXPECT_THAT([&] { cut({"Directory.byId"}); }, ThrowsMessage<UsageError>(HasSubstr("several classes")));
}

TEST_F(Owning, PrefersAnOuterFramesFieldToAnInnerFrame) {
  const ObjectIndex item = heap.object("Item", {{"data", heap.bytes(1)}});
  const ObjectIndex map = map_of({item});
  heap.stack_root(map, "main");
  heap.stack_root(heap.object("App", {{"items", map}}), "main");
  const Snapshot snapshot = heap.build();
  const HeapGraph graph(snapshot);
  const Structures structures(snapshot.catalog());
  const OwnerTree tree(graph, structures);
  Holders holders(tree);

  const ObjectIndex data = snapshot.slots(item)[0];
  EXPECT_EQ(holders[holders.of(item)].name, "App.items");
  EXPECT_EQ(holders[holders.of(data)].name, "Item.data");
  EXPECT_EQ(holders.by_structure()[data], holders.of(item));
}

TEST_F(Owning, AnObjectWaitsForTheFinalizerOnlyOnceItIsInTheQueue) {
  const ObjectIndex just_found = heap.object("Cursor");
  const ObjectIndex pending = heap.root(heap.reference(Strength::final, just_found));
  heap.set(pending, "next", pending);
  const ObjectIndex waiting = heap.object("Cursor");
  heap.set(heap.root(heap.reference(Strength::final, waiting)), "next", pending);
  const Snapshot snapshot = heap.build();
  const HeapGraph graph(snapshot);
  const Structures structures(snapshot.catalog());
  const OwnerTree tree(graph, structures, {.hold_queued_finalizers = true});

  EXPECT_TRUE(tree.holds_strongly(waiting));
  EXPECT_FALSE(tree.holds_strongly(just_found));
}

}  // namespace
}  // namespace heapreel::test
