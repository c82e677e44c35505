#include "analysis/query/input_values.h"

#include <fmt/format.h>

#include "rebuild/hprof/dump_values.h"

namespace heapreel {

std::shared_ptr<const Values> values_of(Input& input, const std::shared_ptr<const Snapshot>& heap) {
  // The result keeps the snapshot alive, so no other can have its address.
  return input.kept(fmt::format("{}", fmt::ptr(heap.get())), [&] {
    if (!input.is_dump()) return Values(heap);
    return Values(heap, std::make_shared<const hprof::DumpValues>(input.path(), heap,
                                                                  input.states().options().dump.dump));
  });
}

}  // namespace heapreel
