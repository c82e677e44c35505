#include "analysis/query/input_values.h"

#include <fmt/format.h>

#include "rebuild/hprof/dump_values.h"
#include "rebuild/replay/recorded_values.h"

namespace heapreel {

std::shared_ptr<const Values> values_of(Input& input, const std::shared_ptr<const Snapshot>& heap) {
  // The result keeps the snapshot alive, so no other can have its address.
  return input.kept(fmt::format("{}", fmt::ptr(heap.get())), [&] {
    if (!input.is_dump()) {
      const bool has_values = input.recording().run().value_length > 0;
      return Values(heap, has_values ? recorded_values_of(input.recording(), heap) : nullptr);
    }
    return Values(heap, std::make_shared<const hprof::DumpValues>(input.path(), heap,
                                                                  input.states().options().dump.dump));
  });
}

}  // namespace heapreel
