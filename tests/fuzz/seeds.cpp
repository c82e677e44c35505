// Writes small traces and dumps of a fake heap into FOLDER/trace and FOLDER/dump, for the fuzzers to start
// from.
#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "rebuild/hprof/writer.h"
#include "rebuild/replay/replay.h"
#include "tests/support/fake_run.h"
#include "tests/support/small_dump.h"

int main(int count, char** arguments) try {
  using namespace heapreel;
  namespace fs = std::filesystem;
  const fs::path folder = count > 1 ? arguments[1] : "corpus";
  for (const char* reader : {"trace", "dump"}) fs::create_directories(folder / reader);
  for (std::uint32_t seed = 1; seed <= 12; ++seed) {
    test::FakeRun run(seed, {.pointers = seed % 4 == 0 ? PointerMode::live : PointerMode::all,
                             .gaps = seed % 3 == 0,
                             .steps = 120,
                             .value_length = seed % 2 == 1 ? 20U : 0U});
    run.collect(4);
    run.finish();
    const std::string name = fmt::format("seed-{}", seed);
    fs::copy_file(run.path(), folder / "trace" / name, fs::copy_options::overwrite_existing);
    Replay replay{Recording(run.path())};
    replay.seek(before(GcIndex{1}));
    std::ofstream dump(folder / "dump" / name, std::ios::binary);
    hprof::write_dump(replay.snapshot(), dump);
  }
  using test::StringLayout;
  for (const StringLayout layout :
       {StringLayout::shared_chars, StringLayout::little_endian, StringLayout::big_endian}) {
    for (const int id_bytes : {4, 8}) {
      std::ofstream(folder / "dump" / fmt::format("values-{}-{}", raw(layout), id_bytes), std::ios::binary)
          << test::small_dump(layout, id_bytes);
    }
  }
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
