// Any file gives a snapshot with its values, or an InputError.
#include <tbb/global_control.h>

#include "tests/fuzz/input_file.h"
#include "tests/fuzz/read_values.h"
#include "tracing/format/errors.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  static const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  using namespace heapreel::test;
  read_all(open_values(input_file(data, size)));
  return 0;
} catch (const heapreel::InputError&) {
  return 0;
}
