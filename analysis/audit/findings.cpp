#include "analysis/audit/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "analysis/audit/sizing_advice.h"
#include "analysis/output/readable.h"
#include "analysis/stats/succession.h"

namespace heapreel {
namespace {

// The thresholds. A `part` of 10 is a tenth.
constexpr std::size_t nepotism_streak = 3;
constexpr std::uint64_t nepotism_promoted_bytes = mebibyte;
constexpr std::uint64_t nepotism_part_of_copied = 10;
constexpr std::uint64_t premature_part_of_promoted = 2;
constexpr std::uint64_t premature_part_of_allocated = 10;
constexpr std::uint64_t humongous_objects = 20;
constexpr std::uint64_t humongous_part = 10;  ///< Of allocation, or of the collections.
constexpr std::uint64_t explicit_collections = 3;
constexpr std::uint64_t explicit_part_of_pauses = 10;

std::string bytes_text(std::uint64_t bytes) { return readable(ByteCount{bytes}); }

bool is_minor(const CollectionInfo& info) { return info.kind == GcKind::young || info.kind == GcKind::mixed; }

std::uint64_t median(std::vector<std::uint64_t> values) {
  std::ranges::sort(values);
  return values.empty() ? 0 : values[values.size() / 2];
}

class FaultFinder {
 public:
  explicit FaultFinder(const AuditFigures& figures)
      : figures_(figures),
        audit_(figures.audit),
        evidence_(figures.evidence),
        recording_(figures.recording),
        catalog_(*recording_.catalog()),
        infos_(recording_.collections()),
        judged_(std::span(audit_.collections).subspan(raw(figures.first))) {
    for (const CollectionAudit& collection : judged_) {
      allocated_ += collection.allocated.bytes;
      if (is_minor(info(collection))) minor_ += collection;
      if (!info(collection).requested_by_recorder) pause_ns_ += info(collection).pause_ns;
    }
  }

  std::vector<AuditFinding> run() {
    unsafe_collection();
    bool has_nepotism = false;
    std::map<std::string, Blame> kept_by_field;
    for (const CollectionAudit& collection : judged_) {
      for (const auto& [field, kept_objects] : evidence_.collections[raw(collection.index)].kept_by_field)
        kept_by_field[field].merge(kept_objects);
    }
    for (const auto& [field, kept_objects] : kept_by_field) has_nepotism |= nepotism(field, kept_objects);
    premature_promotion(!has_nepotism);
    humongous_churn();
    explicit_gc();
    std::ranges::stable_sort(findings_, [](const AuditFinding& left, const AuditFinding& right) {
      return std::pair(left.kind, right.bytes) < std::pair(right.kind, left.bytes);
    });
    return std::move(findings_);
  }

 private:
  const CollectionInfo& info(const CollectionAudit& collection) const {
    return infos_[raw(collection.index)];
  }

  /// The part of a pause that went into copying these bytes.
  std::uint64_t pause_for(const CollectionAudit& collection, std::uint64_t bytes) const {
    const double share =
        static_cast<double>(bytes) / static_cast<double>(std::max(bytes, collection.copied.bytes));
    return bytes == 0 ? 0
                      : static_cast<std::uint64_t>(share * static_cast<double>(info(collection).pause_ns));
  }

  AuditFinding& add(FindingKind kind, const Blame& blame, const std::vector<GcIndex>& collections,
                    std::uint64_t pause_ns) {
    AuditFinding& finding = findings_.emplace_back(AuditFinding{
        .kind = kind, .pause_ns = pause_ns, .first = collections.front(), .last = collections.back()});
    blame.fill(finding, catalog_);
    return finding;
  }

  void unsafe_collection() {
    const std::vector<Violation>& examples = audit_.safety.examples;
    if (examples.empty()) return;
    AuditFinding& finding =
        add(FindingKind::unsafe_collection, {}, {examples.front().collection, examples.back().collection}, 0);
    Violation first = examples.front();
    first.collection = static_cast<GcIndex>(recording_.number_of(first.collection));
    finding.evidence = fmt::format("The collector broke the rules at {}. First: {}.",
                                   counted(audit_.safety.violations, "reference"), describe(first));
    finding.advice =
        fmt::format("Run 'verify' to rule out a faulty trace, then compare the objects at {} and {}.",
                    to_string(before(first.collection)), to_string(after(first.collection)));
  }

  bool nepotism(const std::string& field, const Blame& kept_objects) {
    const std::uint64_t kept = kept_objects.amount().bytes;
    if (kept < minor_.copied.bytes / nepotism_part_of_copied) return false;
    std::vector<GcIndex> collections;
    std::size_t streak = 0, longest_streak = 0;
    std::uint64_t promoted = 0, pause_ns = 0;
    DeadHolder first;
    for (const CollectionAudit& collection : judged_) {
      if (!is_minor(info(collection))) continue;
      const auto holder = std::ranges::find(collection.dead_holders, field, &DeadHolder::field);
      const bool has_it = holder != collection.dead_holders.end();
      const bool matters = has_it && holder->kept.bytes >= collection.copied.bytes / nepotism_part_of_copied;
      streak = matters ? streak + 1 : 0;
      longest_streak = std::max(longest_streak, streak);
      if (!has_it) continue;
      if (matters && first.object == ObjectId::none) first = *holder;
      collections.push_back(collection.index);
      promoted += holder->promoted.bytes;
      pause_ns += pause_for(collection, holder->kept.bytes);
    }
    // `kept` counts an object again at each collection, so a few objects that are copied fifteen times look
    // large. The promoted bytes count each once.
    if (longest_streak < nepotism_streak || promoted < nepotism_promoted_bytes) return false;
    AuditFinding& finding = add(FindingKind::nepotism, kept_objects, collections, pause_ns);
    finding.field = field;
    finding.dead_object = first.object;
    finding.dead_class = catalog_[first.type].name;
    finding.evidence = fmt::format(
        "In {}, dead old objects kept dead young ones alive through {}: {} of all copying, and {} promoted. "
        "It began with the dead {} with id {}.",
        counted(collections.size(), "collection"), field, percent(kept, minor_.copied.bytes),
        bytes_text(promoted), finding.dead_class, raw(first.object));
    finding.advice = fmt::format(
        "Clear {} in each {} that the program is done with. That spares the collector {} of copying.", field,
        finding.dead_class, bytes_text(kept));
    return true;
  }

  /// Objects that were already dead when they were promoted count here only if nepotism is not reported.
  void premature_promotion(bool includes_dead) {
    Blame wasted;
    std::vector<GcIndex> collections;
    std::vector<std::uint64_t> survivors;
    std::uint64_t pause_ns = 0;
    for (const CollectionAudit& collection : judged_) {
      if (!is_minor(info(collection))) continue;
      const CollectionEvidence& evidence = evidence_.collections[raw(collection.index)];
      Blame own = evidence.promoted_in_vain;
      if (includes_dead) own.merge(evidence.promoted_dead);
      if (own.amount().bytes == 0) continue;
      wasted.merge(own);
      collections.push_back(collection.index);
      survivors.push_back(collection.copied.bytes);
      pause_ns += pause_for(collection, own.amount().bytes);
    }
    const std::uint64_t bytes = wasted.amount().bytes;
    if (bytes <= minor_.promoted.bytes / premature_part_of_promoted ||
        bytes <= allocated_ / premature_part_of_allocated)
      return;
    AuditFinding& finding = add(FindingKind::premature_promotion, wasted, collections, pause_ns);
    finding.evidence = fmt::format(
        "{} of the {} that young collections promoted was unreachable within two collections: {} of all "
        "allocation.",
        percent(bytes, minor_.promoted.bytes), bytes_text(minor_.promoted.bytes), percent(bytes, allocated_));
    finding.advice = tenuring_advice(median(survivors));
  }

  std::string tenuring_advice(std::uint64_t survivors) const {
    for (const std::string& flag : recording_.run().flags) {
      if (flag.ends_with("MaxTenuringThreshold=0") || flag.ends_with("MaxTenuringThreshold=1") ||
          flag.ends_with("+AlwaysTenure")) {
        return fmt::format(
            "{} promotes objects before they can die: drop it, and see that a survivor space holds {}. "
            "'simulate --tenuring' predicts the effect.",
            flag, bytes_text(2 * survivors));
      }
    }
    return fmt::format(
        "A typical collection has {} of survivors: hold fewer of these objects at once, or give them "
        "time to die. {}",
        bytes_text(survivors), sizing_advice(recording_.run(), figures_.demand, figures_.first));
  }

  void humongous_churn() {
    Blame churned;
    std::vector<GcIndex> collections;
    std::map<std::uint64_t, std::uint64_t> counts;  // By size.
    std::uint64_t all = 0, triggered = 0, pause_ns = 0;
    for (const CollectionAudit& collection : judged_) {
      const Blame& own = evidence_.collections[raw(collection.index)].humongous;
      churned.merge(own);
      for (const auto& [bytes, count] : evidence_.collections[raw(collection.index)].humongous_counts)
        counts[bytes] += count;
      all += info(collection).is_observation() ? 0 : 1;
      if (own.amount().objects != 0) collections.push_back(collection.index);
      if (info(collection).cause_kind != GcCause::humongous_allocation) continue;
      ++triggered;
      pause_ns += info(collection).pause_ns;
    }
    if (churned.amount().objects < humongous_objects) return;
    if (churned.amount().bytes <= allocated_ / humongous_part && triggered <= all / humongous_part) return;
    const std::uint64_t region = region_bytes(collections.front());
    std::uint64_t occupied = 0, common = 0, most = 0;
    for (const auto& [bytes, count] : counts) {
      occupied += (bytes + region - 1) / region * region * count;
      if (bytes * count > most) common = bytes;
      most = std::max(most, bytes * count);
    }
    AuditFinding& finding = add(FindingKind::humongous_churn, churned, collections, pause_ns);
    finding.evidence = fmt::format(
        "{} died within two collections: {} of all allocation. They took {} in whole regions of {}, and set "
        "off {}. Their commonest size is {} bytes.",
        counted(churned.amount().objects, "humongous object"), percent(finding.bytes, allocated_),
        bytes_text(occupied), bytes_text(region), counted(triggered, "collection"), readable(Count{common}));
    finding.advice =
        fmt::format("Reuse these objects, or keep each within half a region: {} bytes, header included.",
                    readable(Count{region / 2}));
    const std::uint64_t larger = std::bit_ceil(2 * common);
    if (larger <= (recording_.run().runtime_major > 17 ? 512 : 32) * mebibyte)
      finding.advice +=
          fmt::format(" With -XX:G1HeapRegionSize={}m they would be ordinary objects.", in_mebibytes(larger));
  }

  std::uint64_t region_bytes(GcIndex collection) const {
    std::uint64_t smallest = recording_.run().reserved.bytes();
    for (const Space& space : spaces_at(recording_, before(collection))) {
      if (space.end > space.bottom) smallest = std::min(smallest, space.end - space.bottom);
    }
    return smallest;
  }

  void explicit_gc() {
    Blame copied;
    std::vector<GcIndex> collections;
    std::uint64_t pause_ns = 0, traced = 0, old_garbage = 0;
    for (const CollectionAudit& collection : judged_) {
      const CollectionInfo& stop = info(collection);
      if (stop.kind != GcKind::full || stop.cause_kind != GcCause::system_gc) continue;
      copied.merge(evidence_.collections[raw(collection.index)].copied);
      collections.push_back(collection.index);
      pause_ns += stop.pause_ns;
      for (const Amount& kept : collection.kept_by) traced += kept.bytes;
      for (const OutcomeGroup& group : collection.groups)
        old_garbage += group.age > 0 ? group.freed.bytes : 0;
    }
    if (collections.size() < explicit_collections || pause_ns <= pause_ns_ / explicit_part_of_pauses) return;
    AuditFinding& finding = add(FindingKind::explicit_gc, copied, collections, pause_ns);
    finding.bytes = traced;
    finding.evidence = fmt::format(
        "System.gc() forced {}, which took {} of all pause time. They went through {} of survivors to free "
        "{} that was not new.",
        counted(collections.size(), "full collection"), percent(pause_ns, pause_ns_), bytes_text(traced),
        bytes_text(old_garbage));
    finding.advice = fmt::format(
        "Remove the calls, or run with {}-XX:+DisableExplicitGC, to save up to {} of pauses. Direct buffers "
        "and RMI call System.gc() too, and rely on it.",
        recording_.run().collector == "G1" ? "-XX:+ExplicitGCInvokesConcurrent or " : "",
        readable(Nanoseconds{pause_ns}));
  }

  const AuditFigures& figures_;
  const Audit& audit_;
  const AuditEvidence& evidence_;
  const Recording& recording_;
  const Catalog& catalog_;
  const std::vector<CollectionInfo>& infos_;
  std::span<const CollectionAudit> judged_;
  std::uint64_t allocated_ = 0;
  std::uint64_t pause_ns_ = 0;
  Outcomes minor_;  ///< Of the young and mixed collections.
  std::vector<AuditFinding> findings_;
};

}  // namespace

std::vector<AuditFinding> draw_findings(const AuditFigures& figures) {
  std::vector<AuditFinding> findings = FaultFinder(figures).run();
  std::ranges::move(find_windows(figures), std::back_inserter(findings));
  return findings;
}

std::string describe(const Violation& violation) {
  const std::string slot = violation.holder == ObjectId::none
                               ? violation.slot
                               : fmt::format("{} in object {}", violation.slot, raw(violation.holder));
  const std::string target =
      violation.target == ObjectId::none
          ? "null"
          : fmt::format("the {} with id {}", violation.target_class, raw(violation.target));
  if (violation.kind == ViolationKind::freed_reachable)
    return fmt::format("collection {} freed {}, which {} held", raw(violation.collection), target, slot);
  return fmt::format("collection {} changed {}, which held {}", raw(violation.collection), slot, target);
}

}  // namespace heapreel
