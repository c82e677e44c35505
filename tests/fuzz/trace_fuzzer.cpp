// Any file gives answers or an InputError. Most mutations go inside a chunk and repair the checksums, so that
// they reach the decoders.
#include <tbb/global_control.h>

#include "rebuild/replay/recorded_values.h"
#include "rebuild/replay/replay.h"
#include "rebuild/replay/verify.h"
#include "tests/fuzz/input_file.h"
#include "tests/support/trace_bytes.h"
#include "tracing/format/errors.h"

using namespace heapreel;

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) try {
  std::vector<Chunk> chunks = test::chunks_of({reinterpret_cast<const char*>(data), size});
  if (chunks.empty() || seed % 16 == 0) return LLVMFuzzerMutate(data, size, max_size);
  Chunk& chunk = chunks[seed / 16 % chunks.size()];
  if (seed % 16 == 1) chunk.words = chunks[seed / 4096 % chunks.size()].words;
  if (chunk.words.empty()) return size;
  LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(chunk.words.data()), chunk.bytes(), chunk.bytes());
  return test::file_of(chunks).copy(reinterpret_cast<char*>(data), max_size);
} catch (const FormatError&) {
  return LLVMFuzzerMutate(data, size, max_size);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  static const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  const Recording recording(test::input_file(data, size));
  verify(recording);
  Replay replay(recording, {.identity = size % 4 != 0});
  for (std::size_t ordinal = 0; ordinal < 2 * recording.collections().size(); ++ordinal) {
    replay.seek(State::at_ordinal(ordinal));
    if (size % 4 != 0 && ordinal % 2 == 0) replay.snapshot_without_new_garbage();
    if (size % 4 != 0 && ordinal % 2 == 1) replay.moves();
    const Snapshot heap = replay.snapshot();
    const RecordedValues values(recording, State::at_ordinal(ordinal));
    for (ObjectIndex object = 0; object < heap.size(); ++object) {
      values.text_at(heap.address(object), size % 200);
      values.whole_text_at(heap.address(object));
      values.boxed_at(heap.address(object));
    }
  }
  return 0;
} catch (const InputError&) {
  return 0;
}
