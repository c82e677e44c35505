// A collection can come between an allocation and its report. The trace then has the sample one collection
// late.
#include <gmock/gmock.h>

#include "analysis/diff/diff.h"
#include "analysis/diff/history.h"
#include "tests/support/fake_run.h"

namespace heapreel::test {
namespace {

/// Three collections. Collection 1 sees the first node, and collection 2 brings its sample and frees it,
/// along with a second node that is sampled on time.
class LateSample : public testing::Test {
 protected:
  LateSample() {
    NameRegistry names;
    FakeHeap heap(names, 1);
    BackgroundWriter output(TraceWriter(path_, {.runtime = "fake",
                                                .reserved = heap.encoding().reserved,
                                                .alignment = heap.encoding().alignment,
                                                .reference_bytes = heap.encoding().reference_bytes,
                                                .sites = SiteMode::all}));
    Recorder recorder(heap, names, output, {});
    const auto collect = [&](const std::vector<Allocation>& sampled) {
      recorder.before_collection(sampled);
      heap.collect(FakeCollection::full);
      recorder.after_collection(false);
    };
    const auto sample = [&](Serial node, const std::string& method) {
      return Allocation{heap.model().objects.at(node).address,
                        names.site({{names.method({"App", method, ""}, "()V"), 0}})};
    };
    collect({});
    const Serial late = heap.add_node(0);
    heap.set_root(0, late);
    collect({});
    late_address_ = heap.model().objects.at(late).address;
    heap.set_root(0, 0);
    collect({sample(late, "late"), sample(heap.add_node(0), "onTime")});
    recorder.finish();
    EXPECT_EQ(output.finish({recorder.elapsed_ns(), ""}), "");
  }

  ScratchFolder folder_;
  std::string path_ = folder_ / "run.reel";
  Address late_address_{};
};

TEST_F(LateSample, IsNoTemporaryObjectOfALaterDiff) {
  Replay replay{Recording(path_)};
  const Diff diff = diff_states(replay, after(GcIndex{1}), after(GcIndex{2}), chain_of({"site"}));
  std::map<std::string, std::uint64_t> temporaries;
  for (const DiffGroup& group : diff.groups) {
    if (group.fates.temporary.objects != 0) temporaries[group.key[0]] = group.fates.temporary.objects;
  }
  EXPECT_THAT(temporaries, testing::ElementsAre(testing::Pair("App.onTime", 1)));
}

TEST_F(LateSample, IsInItsObjectsHistory) {
  Replay replay{Recording(path_)};
  replay.seek(after(GcIndex{1}));
  const Snapshot heap = replay.snapshot();
  const std::optional<SampleRecord> sample = history_of(replay, heap.id(heap.find(late_address_))).sample;
  EXPECT_EQ(sample ? site_name(heap.catalog(), sample->site) : "no sample", "App.late");
}

}  // namespace
}  // namespace heapreel::test
