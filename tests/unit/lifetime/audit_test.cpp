// The audit that follows changes has the figures of one that examines every state whole.
#include <gtest/gtest.h>

#include <set>

#include "analysis/audit/observer.h"
#include "tests/unit/lifetime/plain_audit.h"
#include "tests/unit/lifetime/traces.h"

namespace heapreel::test {
namespace {

using Figures = std::vector<std::uint64_t>;

Figures figures(std::initializer_list<Amount> amounts, Figures others = {}) {
  for (const Amount& amount : amounts) others.insert(others.end(), {amount.objects, amount.bytes});
  return others;
}

Figures totals_of(const CollectionAudit& audit) {
  const auto& [root, live_old, reference, dead_old, unknown] = audit.kept_by;
  return figures({audit.allocated, audit.floating, root, live_old, reference, dead_old, unknown});
}

std::set<Figures> groups_of(const CollectionAudit& audit) {
  std::set<Figures> groups;
  for (const OutcomeGroup& group : audit.groups)
    groups.insert(figures({group.freed, group.copied, group.promoted}, {raw(group.type), group.age}));
  return groups;
}

std::map<std::string, Figures> holders_of(const CollectionAudit& audit) {
  std::map<std::string, Figures> holders;
  for (const DeadHolder& holder : audit.dead_holders)
    holders[holder.field] = figures({holder.kept, holder.promoted}, {raw(holder.object), raw(holder.type)});
  return holders;
}

std::vector<Figures> safety_of(const Safety& safety) {
  std::vector<Figures> rows{{safety.checked, safety.unproven, safety.violations}};
  for (const Violation& one : safety.examples)
    rows.push_back({raw(one.kind), raw(one.collection), raw(one.holder), raw(one.target)});
  return rows;
}

/// Returns the plain audit.
Audit expect_plain_figures(const Recording& recording) {
  Audit expected = plain_audit(recording);
  for (const double change_limit : {0.0, no_change_limit}) {
    SCOPED_TRACE(testing::Message() << "change limit " << change_limit);
    Replay replay(recording);
    LifeTracker lives(change_limit);
    AuditObserver observer(recording, lives);
    observe_trace(replay, std::array<Observer*, 2>{&lives, &observer});
    const Audit audit = observer.result();
    EXPECT_EQ(safety_of(audit.safety), safety_of(expected.safety));
    for (std::size_t index = 0; index < expected.collections.size() && !testing::Test::HasFailure();
         ++index) {
      SCOPED_TRACE(testing::Message() << "collection " << index);
      EXPECT_EQ(totals_of(audit.collections.at(index)), totals_of(expected.collections[index]));
      EXPECT_EQ(groups_of(audit.collections[index]), groups_of(expected.collections[index]));
      EXPECT_EQ(holders_of(audit.collections[index]), holders_of(expected.collections[index]));
    }
  }
  return expected;
}

TEST(Audit, EqualsThePlainOneOnTheFakeHeap) {
  Safety safety;
  std::array<Amount, keeper_count> kept{};
  for_all_fake_traces([&](const Recording& recording) {
    const Audit audit = expect_plain_figures(recording);
    safety.unproven += audit.safety.unproven;
    safety.violations += audit.safety.violations;
    for (const CollectionAudit& collection : audit.collections) {
      for (std::size_t keeper = 0; keeper < keeper_count; ++keeper)
        kept.at(keeper) += collection.kept_by.at(keeper);
    }
  });
  // The traces must have had every case.
  EXPECT_GT(safety.unproven, 0U);
  EXPECT_GT(safety.violations, 0U);
  for (const Amount& amount : kept) EXPECT_GT(amount.objects, 0U);
}

TEST(Ages, LeaveObservationsOut) {
  const std::vector<CollectionInfo> pauses{{.kind = GcKind::young},
                                           {.kind = GcKind::observed},
                                           {.kind = GcKind::observed},
                                           {.kind = GcKind::other},
                                           {.kind = GcKind::observed}};
  const Ages ages(pauses);
  EXPECT_EQ(ages.between(GcIndex{1}, GcIndex{3}), 0U);
  EXPECT_EQ(ages.between(GcIndex{0}, GcIndex{5}), 2U);
  EXPECT_EQ(ages.collection_from(GcIndex{0}), GcIndex{0});
  EXPECT_EQ(ages.collection_from(GcIndex{1}), GcIndex{3});
  EXPECT_EQ(ages.collection_from(GcIndex{4}), GcIndex{5});
}

TEST(Audit, EqualsThePlainOneOnStoredTraces) { for_stored_traces(expect_plain_figures); }
TEST(Audit, EqualsThePlainOneOnServerTraces) { for_server_traces(expect_plain_figures); }

}  // namespace
}  // namespace heapreel::test
