// A light recording, and one that reads eden after the pause, equal the model of a fake heap. That holds even
// where the collector does something other than what was foretold.
#include <gmock/gmock.h>

#include "rebuild/lifetime/merlin.h"
#include "rebuild/replay/verify.h"
#include "runtime/capture/eden_image.h"
#include "runtime/capture/recorder.h"
#include "tests/support/fake_heap.h"
#include "tests/support/scratch_folder.h"

namespace heapreel::test {
namespace {

/// A FakeHeap that foretells what it is told to.
class ForetellingHeap final : public HeapView {
 public:
  ForetellingHeap(NameRegistry& names, std::uint32_t seed) : fake(names, seed) {}

  FakeHeap fake;
  Outlook outlook = Outlook::unknown;

  const Encoding& encoding() const override { return fake.encoding(); }
  Opening begin_collection() override {
    Opening opening = fake.begin_collection();
    opening.outlook = outlook;
    return opening;
  }
  Outcome end_collection() override {
    Outcome outcome = fake.end_collection();
    outcome.only_young_slots_changed = outcome.info.kind == GcKind::young && outcome.moves_complete;
    return outcome;
  }
  CollectionInfo end_observation() override { return {}; }
  std::uint64_t class_epoch() const override { return 0; }
  const Layout* layout(std::uint64_t key, bool from_object) override { return fake.layout(key, from_object); }
  std::uint32_t tail_words(Address object, const Layout& layout) const override {
    return fake.tail_words(object, layout);
  }
  void read_tail(Address object, const Layout& layout, const ObjectStarts& starts,
                 std::span<Address> slots) const override {
    fake.read_tail(object, layout, starts, slots);
  }
  RootSet roots(const ObjectStarts& starts) override { return fake.roots(starts); }
};

struct Setting {
  bool light = false;
  bool errs = false;  ///< Every collection but a marking is foretold to be a successful copy.
  PointerMode pointers = PointerMode::all;
};

/// The model of each state that the trace must have.
using Models = std::map<State, Model>;

Models record(const std::string& path, std::uint32_t seed, const Setting& setting) {
  using enum FakeCollection;
  constexpr std::array kinds = {young, young,   young,   young,   young, mixed,
                                mixed, marking, marking, failing, full};
  std::mt19937 random(seed);
  NameRegistry names;
  ForetellingHeap heap(names, seed);
  const Encoding& encoding = heap.encoding();
  BackgroundWriter output(TraceWriter(path,
                                      {.reserved = encoding.reserved,
                                       .alignment = encoding.alignment,
                                       .reference_bytes = encoding.reference_bytes,
                                       .light = setting.light},
                                      0));
  Recorder recorder(heap, names, output,
                    {.pointers = setting.pointers,
                     .threads = 1 + seed % 3,
                     .shortcuts = Shortcuts::always,
                     .task_bytes = 1024,
                     .light = setting.light,
                     .has_room_for_eden = [](std::uint64_t, std::uint64_t) { return true; }});
  Models models;
  std::uint32_t records = 0;
  for (int pause = 0; pause < 40; ++pause) {
    heap.fake.mutate(200);
    if (pause == 0 || pause == 39 || random() % 8 == 0) {
      records += recorder.observe({}).records;
      models[after(GcIndex{records - 1})] = heap.fake.model();
      continue;
    }
    const FakeCollection kind = heap.fake.is_nearly_full() ? full : kinds.at(random() % kinds.size());
    const bool copies = kind == young || kind == mixed;
    heap.outlook = kind == marking          ? Outlook::marks
                   : copies || setting.errs ? Outlook::copies
                                            : Outlook::unknown;
    const Model earlier = heap.fake.model();
    recorder.before_collection({}, random() % 4 == 0);
    heap.fake.collect(kind);
    const unsigned added = recorder.after_collection(false).records;
    if (added == 0) continue;
    records += added;
    models[after(GcIndex{records - 1})] = heap.fake.model();
    if (setting.pointers == PointerMode::all &&
        (heap.outlook == Outlook::unknown || (copies && !setting.light)))
      models[before(GcIndex{records - 1})] = earlier;
  }
  recorder.finish();
  EXPECT_EQ(output.finish({}), "");
  return models;
}

void expect_objects_of(const Snapshot& heap, const Model& model) {
  ASSERT_EQ(heap.size(), model.objects.size());
  for (const auto& [serial, expected] : model.objects) {
    const ObjectIndex object = heap.find(expected.address);
    ASSERT_NE(object, no_object);
    ASSERT_EQ(heap.class_id(object), expected.type);
    std::vector<ObjectIndex> slots;
    for (const Serial target : expected.slots)
      slots.push_back(model.objects.contains(target) ? heap.find(model.objects.at(target).address)
                                                     : no_object);
    ASSERT_TRUE(std::ranges::equal(heap.slots(object), slots)) << "object " << serial;
  }
}

/// Returns how many of the traces' collections `counts` holds for.
std::size_t expect_exact(const Setting& setting, const std::function<bool(const CollectionInfo&)>& counts) {
  std::size_t count = 0;
  for (std::uint32_t seed = 1; seed <= 8 && !::testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const ScratchFolder folder;
    const Models models = record(folder / "run.reel", seed, setting);
    Replay replay{Recording(folder / "run.reel")};
    EXPECT_THAT(verify(replay.recording()).problems, ::testing::IsEmpty());
    EXPECT_TRUE(setting.errs || replay.recording().gaps().empty());
    count += std::ranges::count_if(replay.recording().collections(), counts);
    std::map<Serial, ObjectId> ids;
    std::map<ObjectId, Serial> serials;
    std::size_t wrong = 0;
    for (const auto& [state, model] : models) {
      SCOPED_TRACE(to_string(state));
      replay.seek(state);
      const Snapshot heap = replay.snapshot();
      expect_objects_of(heap, model);
      if (::testing::Test::HasFailure()) break;
      for (const auto& [serial, expected] : model.objects) {
        const ObjectIndex object = heap.find(expected.address);
        const bool admits_doubt = setting.errs && heap.origin(object).arrival == Arrival::unidentified;
        wrong +=
            ids.emplace(serial, heap.id(object)).first->second == heap.id(object) || admits_doubt ? 0 : 1;
        wrong += serials.emplace(heap.id(object), serial).first->second == serial ? 0 : 1;
      }
    }
    EXPECT_EQ(wrong, 0);
  }
  return count;
}

bool can_read_eden_later() {
  NameRegistry names;
  return EdenImage(FakeHeap(names, 1).encoding().reserved).works();
}

TEST(EdenAfterThePause, EqualsTheModel) {
  if (!can_read_eden_later()) GTEST_SKIP() << "this kernel cannot move pages";
  EXPECT_GT(expect_exact({}, &CollectionInfo::read_after_pause), 100);
  EXPECT_GT(expect_exact({.pointers = PointerMode::live}, &CollectionInfo::read_after_pause), 100);
}

TEST(EdenAfterThePause, LeavesAGapWhereEdenIsDestroyedAfterAll) {
  if (!can_read_eden_later()) GTEST_SKIP() << "this kernel cannot move pages";
  EXPECT_GT(expect_exact({.errs = true}, [](const CollectionInfo& info) { return !info.skipped.empty(); }),
            10);
}

TEST(Light, EqualsTheModel) { EXPECT_GT(expect_exact({.light = true}, &CollectionInfo::lacks_before), 50); }

TEST(Light, AdmitsTheIdentitiesThatASurpriseCostsIt) {
  EXPECT_GT(expect_exact({.light = true, .errs = true}, &CollectionInfo::lacks_before), 50);
}

// Each object that is live in one state and not in the last must be reported once, with the last state that
// it was live in.
TEST(Light, MerlinDatesEveryDeath) {
  struct Listener : DeathListener {
    void died(const DeadObject& object) override {
      EXPECT_TRUE(dates.emplace(object.id, object.last_live).second);
    }
    std::map<ObjectId, GcIndex> dates;
  };
  for (std::uint32_t seed = 1; seed <= 6; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const ScratchFolder folder;
    const Models models = record(folder / "run.reel", seed, {.light = true});
    Replay replay{Recording(folder / "run.reel")};
    Merlin merlin;
    Listener listener;
    std::map<ObjectId, GcIndex> last_live;
    std::set<ObjectId> live;
    for (std::size_t ordinal = 0; ordinal < 2 * replay.recording().collections().size(); ++ordinal) {
      const State state = State::at_ordinal(ordinal);
      ordinal == 0 ? replay.start_keeping_changes() : replay.seek(state);
      merlin.observe(replay, listener);
      // An observation that comes just before a collection has that collection's first state.
      const auto model =
          models.contains(state) ? models.find(state) : models.find(State::at_ordinal(ordinal + 1));
      if (state.side == Side::before) continue;
      const Snapshot heap = replay.snapshot();
      live.clear();
      for (const Serial serial : model->second.reach(model->second.roots))
        live.insert(heap.id(heap.find(model->second.objects.at(serial).address)));
      for (const ObjectId id : live) last_live[id] = state.collection;
    }
    const Snapshot heap = replay.snapshot();
    merlin.settle(
        heap, [&](ObjectIndex object) { return !live.contains(heap.id(object)); }, listener);
    std::size_t dead = 0;
    std::size_t misdated = 0;
    for (const auto& [id, collection] : last_live) {
      if (live.contains(id)) continue;
      ++dead;
      // A stale stack word can hold an object for longer than the model says.
      misdated += listener.dates.contains(id) && listener.dates.at(id) >= collection ? 0 : 1;
    }
    EXPECT_GT(dead, 100);
    EXPECT_EQ(misdated, 0);
  }
}

}  // namespace
}  // namespace heapreel::test
