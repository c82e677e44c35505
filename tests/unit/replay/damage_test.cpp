// A trace that is cut or damaged never crashes the reader, and never gives a wrong answer in silence.
#include <gmock/gmock.h>

#include "rebuild/replay/replay.h"
#include "rebuild/replay/verify.h"
#include "tests/support/fake_run.h"
#include "tests/support/trace_bytes.h"
#include "tracing/read/trace_reader.h"

namespace heapreel::test {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

class Damage : public ::testing::Test {
 protected:
  Damage() {
    run_.collect(3);
    run_.finish();
    whole_ = read_file(run_.path());
    Replay replay{Recording(run_.path())};
    for (std::size_t ordinal = 0; ordinal < 6; ++ordinal) {
      replay.seek(State::at_ordinal(ordinal));
      states_.push_back(replay.snapshot());
    }
  }

  Recording open(const std::string& bytes) const {
    write_file(folder_ / "copy.reel", bytes);
    return Recording(folder_ / "copy.reel");
  }

  /// Whatever state does replay must be the right one.
  void expect_right_answers(const Recording& recording) const {
    Replay replay(recording);
    for (std::size_t ordinal = 0; ordinal < 2 * recording.collections().size(); ++ordinal) {
      replay.seek(State::at_ordinal(ordinal));
      const Snapshot heap = replay.snapshot();
      ASSERT_EQ(heap.data().ids, states_[ordinal].data().ids);
      ASSERT_EQ(heap.data().slots, states_[ordinal].data().slots);
    }
  }

  /// The trace with `change` made to its chunks, and with checksums that fit.
  Recording rewritten(const std::function<void(Chunk&)>& change) const {
    std::vector<Chunk> chunks = chunks_of(whole_);
    for (Chunk& chunk : chunks) change(chunk);
    return open(file_of(chunks));
  }

  const std::string& whole() const { return whole_; }
  RunInfo run() const { return Recording(run_.path()).run(); }

 private:
  FakeRun run_{2, {.steps = 150}};
  ScratchFolder folder_;
  std::string whole_;
  std::vector<Snapshot> states_;
};

TEST_F(Damage, CutAtEveryOffset) {
  std::size_t collections = 0;
  for (std::size_t size = 0; size < whole().size(); ++size) {
    SCOPED_TRACE(size);
    try {
      const Recording recording = open(whole().substr(0, size));
      EXPECT_FALSE(recording.complete());
      ASSERT_GE(recording.collections().size(), collections);
      if (std::exchange(collections, recording.collections().size()) != collections)
        expect_right_answers(recording);
    } catch (const InputError&) {
      ASSERT_EQ(collections, 0);
    }
  }
  EXPECT_EQ(collections, 3);
}

TEST_F(Damage, EveryFlippedByteIsNoticed) {
  for (std::size_t offset = 0; offset < whole().size(); ++offset) {
    SCOPED_TRACE(offset);
    std::string bytes = whole();
    bytes[offset] = static_cast<char>(bytes[offset] ^ (1 << offset % 8));
    try {
      const Recording recording = open(bytes);
      const bool claims_a_later_format = recording.format_version() != format_version;
      ASSERT_TRUE(claims_a_later_format || !verify(recording).problems.empty());
      expect_right_answers(recording);
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), HasSubstr("copy.reel"));
    }
  }
}

TEST_F(Damage, ANewerFormatIsRefusedWithBothVersions) {
  std::string bytes = whole();
  bytes[8] = 9;
  bytes[12] = 7;
  EXPECT_THAT(
      [&] { open(bytes); },
      ThrowsMessage<InputError>(HasSubstr("has trace format 9, and this heapreel reads formats up to 2")));
}

TEST_F(Damage, AChunkPastTheLimitIsRefusedUnread) {
  FrameHeader header{.stored_bytes = 10, .message_bytes = max_message_bytes + 8, .kind = ChunkKind::header};
  header.header_checksum = header.checksum_at(sizeof(Preamble));
  const std::string bytes =
      whole().substr(0, sizeof(Preamble)).append(reinterpret_cast<const char*>(&header), sizeof(header));
  EXPECT_THAT([&] { open(bytes); }, ThrowsMessage<InputError>(HasSubstr("limit of 256 MiB")));
}

TEST_F(Damage, AStateThatFailedOnceFailsAgain) {
  for (const ChunkKind kind : {ChunkKind::slots, ChunkKind::completions}) {
    Replay replay(rewritten([&](Chunk& chunk) {
      if (chunk.label.kind == kind) chunk = pack_columns(chunk.label, {});
    }));
    replay.seek(before(GcIndex{0}));
    EXPECT_THROW(replay.snapshot(), InputError);
    EXPECT_THROW(replay.snapshot(), InputError);
  }
}

TEST_F(Damage, VerifyAcceptsATraceThatIsOnlyRewritten) {
  EXPECT_THAT(verify(rewritten([](Chunk&) {})).problems, IsEmpty());
}

TEST_F(Damage, VerifyFindsAHoleInASpace) {
  const Recording recording = rewritten([&](Chunk& chunk) {
    if (chunk.label.kind != ChunkKind::checkpoint) return;
    Checkpoint checkpoint = read_checkpoint(chunk, run());
    for (Space& space : checkpoint.spaces) space.top = space.end;
    chunk = to_chunk(checkpoint, chunk.label.side);
  });
  EXPECT_THAT(verify(recording).problems, Contains(HasSubstr("before:0: nothing fills")));
}

TEST_F(Damage, VerifyFindsTwoMovesFromOneObject) {
  const PositionScale scale(run().reserved);
  const Recording recording = rewritten([&](Chunk& chunk) {
    if (chunk.label.kind != ChunkKind::sources) return;
    std::vector<Position> sources = read_places(chunk, scale);
    std::ranges::fill(sources, sources.front());
    chunk = places_chunk(chunk.label, sources);
  });
  const Verification verification = verify(recording);
  EXPECT_THAT(verification.problems, Contains(HasSubstr("moved to more than one place")));
  EXPECT_THAT(verification.problems, Contains(HasSubstr("change an object's class or size")));
}

TEST_F(Damage, VerifyFindsAReachableReferenceToNothing) {
  const Recording recording = rewritten([](Chunk& chunk) {
    if (chunk.label.kind != ChunkKind::slots) return;
    const std::vector<ByteSpan> columns = unpack_columns(chunk, 2);
    const Bytes into_the_holder(columns[0].size(), slot_code::near_self + 1);
    chunk = pack_columns(chunk.label, {into_the_holder, Bytes(slot_code::padding)});
  });
  EXPECT_THAT(verify(recording).problems, Contains(HasSubstr("points to where no object starts")));
}

}  // namespace
}  // namespace heapreel::test
