// What the collector kept, promoted and freed, why, whether that was safe, and what of it was wasted.
// Amounts leave fillers out, and agree with CollectionTotals.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "rebuild/heap/progress.h"
#include "rebuild/replay/replay.h"

namespace heapreel {

/// Why an object outlasted a collection that could have freed it. The first that applies counts.
enum class Keeper : std::uint8_t {
  root,       ///< A root leads to it through no object that the collection left alone.
  live_old,   ///< A live object that the collection left alone leads to it.
  reference,  ///< A soft, weak, final or phantom reference was not cleared.
  dead_old,   ///< Only a dead object that the collection left alone leads to it.
  unknown,    ///< Nothing in the trace leads to it.
};
inline constexpr std::size_t keeper_count = 5;
std::string_view name_of(Keeper keeper);

struct Outcomes {
  Amount freed;
  Amount copied;    ///< All that moved, whether promoted or not.
  Amount promoted;  ///< Moved, or left in a region that became old.

  Outcomes& operator+=(const Outcomes& other);
};

inline constexpr std::uint32_t unknown_age = std::numeric_limits<std::uint32_t>::max();

struct OutcomeGroup : Outcomes {
  ClassId type{};
  std::uint32_t age = 0;  ///< The collections that the objects had lived through before this one.
};

/// Floating garbage that was reclaimed. Its wait counts from the first collection that it outlasted dead.
struct Wait {
  Amount reclaimed;
  std::uint32_t longest_collections = 0;
  std::uint64_t longest_ns = 0;
  // Sums, weighted by bytes.
  double byte_collections = 0;
  double byte_ns = 0;

  void add(std::uint64_t bytes, std::uint32_t collections, std::uint64_t ns);
  double mean_collections() const;
  std::uint64_t mean_ns() const;
};

/// A field by which dead objects kept others alive.
struct DeadHolder {
  std::string field;  ///< `declaring.Class.field`, or `Class[]` for an element.
  ObjectId object{};  ///< The dead object that kept the most.
  ClassId type{};     ///< Its class.
  Amount kept;
  Amount promoted;  ///< Among `kept`.
};

struct CollectionAudit : Outcomes {
  GcIndex index{};
  Amount allocated;
  Amount unidentified;
  std::array<Amount, keeper_count> kept_by{};  ///< By Keeper.
  Amount floating;                             ///< Dead, but still in the heap afterwards, outside eden.
  Wait wait;                                   ///< Of the floating garbage that this collection reclaimed.
  std::vector<OutcomeGroup> groups;            ///< Most bytes copied first, then most freed.
  std::vector<DeadHolder> dead_holders;        ///< Most bytes first.
};

enum class ViolationKind : std::uint8_t {
  freed_reachable,    ///< A certain root held `target` strongly, and it is gone.
  changed_reference,  ///< The slot no longer holds `target`, and no rule of Java allows that.
};
std::string_view name_of(ViolationKind kind);

struct Violation {
  ViolationKind kind{};
  GcIndex collection{};
  ObjectId holder{};  ///< `none` for a root.
  std::string slot;   ///< A field, an element or a kind of root.
  ObjectId target{};  ///< What the slot held before; `none` if it was null.
  std::string target_class;
};

struct Safety {
  static constexpr std::size_t most_examples = 100;

  std::uint64_t checked = 0;   ///< Slots and roots that were compared.
  std::uint64_t unproven = 0;  ///< Those of or to unidentified objects, which could not be.
  std::uint64_t violations = 0;
  std::vector<Violation> examples;  ///< The first ones.
};

enum class FindingKind : std::uint8_t {
  unsafe_collection,
  nepotism,
  premature_promotion,
  humongous_churn,
  explicit_gc,
  // These two describe a stretch of the run, and a healthy program may have them.
  high_churn,
  gc_overhead,
};
std::string_view name_of(FindingKind kind);
constexpr bool is_fault(FindingKind kind) { return kind < FindingKind::high_churn; }

/// A class or an allocation site, and its part in a finding. A site's bytes are estimated from samples.
struct Culprit {
  std::string name;
  std::uint64_t bytes = 0;
};

struct AuditFinding {
  FindingKind kind{};
  std::uint64_t bytes = 0;
  /// Where only part of a pause is to blame, its share of the bytes that were copied.
  std::uint64_t pause_ns = 0;
  GcIndex first{};
  GcIndex last{};
  std::vector<Culprit> classes;  ///< The few with the most bytes.
  std::vector<Culprit> sites;
  std::string evidence;  ///< Whole sentences, as is the advice.
  std::string advice;
  // For nepotism.
  std::string field;
  ObjectId dead_object{};
  std::string dead_class;
};

struct Audit {
  std::vector<CollectionAudit> collections;  ///< By GcIndex.
  std::vector<AuditFinding> findings;        ///< In the order of FindingKind. Start-up is left out.
  Safety safety;
  Wait wait;                 ///< Over all collections.
  GcIndex end_of_startup{};  ///< The first collection that `findings` rest on. The safety check covers all.
  std::vector<AuditFinding> findings_with_startup;
};

/// Costs one replay from the start, the classes of all allocations, and what each collection changed. An
/// observation has a CollectionAudit too, with only `allocated` and `floating`. No age or wait counts it.
Audit audit_trace(Replay& replay, const Progress& progress = {});

}  // namespace heapreel
