// The library refuses to work out lives from a light trace, as the commands do.
#include <gmock/gmock.h>

#include "analysis/audit/audit.h"
#include "analysis/simulate/demand.h"
#include "analysis/stats/stats.h"
#include "tracing/format/errors.h"

namespace heapreel::test {
namespace {

TEST(LightTrace, GivesNoAuditNoStatisticsAndNoDemand) {
  Replay replay{Recording(HEAPREEL_TRACES "/format-2-light.reel")};
  const auto is_refused = testing::ThrowsMessage<InputError>(testing::HasSubstr("--light"));
  EXPECT_THAT([&] { audit_trace(replay); }, is_refused);
  EXPECT_THAT([&] { trace_stats(replay); }, is_refused);
  EXPECT_THAT([&] { read_demand(replay); }, is_refused);
}

}  // namespace
}  // namespace heapreel::test
