// The stretches of a run in which garbage was made fastest, and in which the collector took the most time.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "analysis/audit/findings.h"
#include "analysis/audit/pause_share.h"
#include "analysis/audit/sizing_advice.h"
#include "analysis/output/readable.h"
#include "analysis/stats/survival.h"

namespace heapreel {
namespace {

constexpr std::size_t shortest_window = 3;
/// A window grows around its peak while it stays this close to it.
constexpr double plateau = 0.9;

// The thresholds.
constexpr double churn_bytes_per_s = 500 << 20;
constexpr double churn_burst_bytes_per_s = 50 << 20;
constexpr double churn_burst_factor = 2;
constexpr double overhead_share = 0.1;

/// Something that adds up, and the time that it took.
struct Rate {
  std::uint64_t sum = 0;
  std::uint64_t ns = 0;

  double per_ns() const { return ns == 0 ? 0 : static_cast<double>(sum) / static_cast<double>(ns); }
};

/// Collections from `first` up to, but not including, `end`, each with the interval before it. They are
/// counted without the observations.
struct Window {
  std::size_t first = 0;
  std::size_t end = 0;
};

class Series {
 public:
  void add(std::uint64_t sum, std::uint64_t ns) {
    totals_.push_back({totals_.back().sum + sum, totals_.back().ns + ns});
  }

  Window whole() const { return {0, totals_.size() - 1}; }
  Rate over(Window window) const {
    return {totals_[window.end].sum - totals_[window.first].sum,
            totals_[window.end].ns - totals_[window.first].ns};
  }

  /// Needs `shortest_window` collections.
  Window peak() const {
    Window best{0, shortest_window};
    for (Window next = best; next.end <= whole().end; ++next.first, ++next.end) {
      if (over(next).per_ns() > over(best).per_ns()) best = next;
    }
    const double floor = plateau * over(best).per_ns();
    for (;;) {
      const Window left{best.first - 1, best.end}, right{best.first, best.end + 1};
      const double to_left = best.first > 0 ? over(left).per_ns() : -1;
      const double to_right = best.end < whole().end ? over(right).per_ns() : -1;
      if (std::max(to_left, to_right) < floor) return best;
      best = to_left > to_right ? left : right;
    }
  }

 private:
  std::vector<Rate> totals_{Rate{}};
};

std::string rate_text(Rate rate) {
  return readable(ByteCount{static_cast<std::uint64_t>(rate.per_ns() * 1e9)}) + "/s";
}

class WindowFinder {
 public:
  explicit WindowFinder(const AuditFigures& figures)
      : figures_(figures),
        evidence_(figures.evidence),
        catalog_(*figures.recording.catalog()),
        infos_(figures.recording.collections()) {
    std::uint64_t running_ns = 0;
    for (std::uint32_t index = raw(figures.first); index < infos_.size(); ++index) {
      const CollectionInfo& info = infos_[index];
      running_ns += info.start_ns - std::min(info.start_ns, interval_start_ns(infos_, GcIndex{index}));
      if (info.is_observation()) continue;
      if (info.requested_by_recorder && index + 1 == infos_.size()) break;
      // What recording itself took is left out.
      const std::uint64_t pause_ns = info.requested_by_recorder ? 0 : info.pause_ns;
      garbage_.add(evidence_.collections[index].short_lived.amount().bytes, running_ns + pause_ns);
      pauses_.add(pause_ns, std::exchange(running_ns, 0) + pause_ns);
      collections_.push_back(GcIndex{index});
    }
  }

  std::vector<AuditFinding> run() {
    if (pauses_.whole().end < shortest_window) return {};
    high_churn();
    gc_overhead();
    return std::move(findings_);
  }

 private:
  /// When the interval before a collection of the series began.
  Nanoseconds start_of(std::size_t index) const {
    return Nanoseconds{
        interval_start_ns(infos_, index == 0 ? figures_.first : GcIndex{raw(collections_[index - 1]) + 1})};
  }

  AuditFinding& add(FindingKind kind, Window window, Blame CollectionEvidence::*part) {
    Blame blame;
    for (std::size_t index = window.first; index < window.end; ++index)
      blame.merge(evidence_.collections[raw(collections_[index])].*part);
    AuditFinding& finding = findings_.emplace_back(AuditFinding{.kind = kind,
                                                                .pause_ns = pauses_.over(window).sum,
                                                                .first = collections_[window.first],
                                                                .last = collections_[window.end - 1]});
    blame.fill(finding, catalog_);
    finding.evidence =
        fmt::format("From {} to {}, ", readable(start_of(window.first)), readable(start_of(window.end)));
    return finding;
  }

  /// `class is 40% of it`, with the site that leads if there is one.
  static std::string lead_of(const AuditFinding& finding) {
    if (finding.classes.empty()) return "";
    std::string text = fmt::format(" {} is {} of it", finding.classes[0].name,
                                   percent(finding.classes[0].bytes, finding.bytes));
    if (!finding.sites.empty())
      text += fmt::format(", and {} makes about {}", finding.sites[0].name,
                          percent(finding.sites[0].bytes, finding.bytes));
    return text + ".";
  }

  void high_churn() {
    const Window window = garbage_.peak();
    const Rate rate = garbage_.over(window), mean = garbage_.over(garbage_.whole());
    const double per_s = rate.per_ns() * 1e9;
    const bool is_burst =
        per_s >= churn_burst_bytes_per_s && rate.per_ns() >= churn_burst_factor * mean.per_ns();
    if (per_s < churn_bytes_per_s && !is_burst) return;
    AuditFinding& finding = add(FindingKind::high_churn, window, &CollectionEvidence::short_lived);
    finding.evidence += fmt::format("objects that died in their first collection were made at {}; {}, {}.",
                                    rate_text(rate), whole_run(), rate_text(mean));
    finding.advice =
        fmt::format("Allocate less here to collect less often; the pauses took {} of this time.{}",
                    percent(finding.pause_ns, rate.ns), lead_of(finding));
  }

  void gc_overhead() {
    const Window window = pauses_.peak();
    const Rate share = pauses_.over(window), mean = pauses_.over(pauses_.whole());
    if (share.per_ns() < overhead_share) return;
    std::uint64_t full_ns = 0;
    for (std::size_t index = window.first; index < window.end; ++index) {
      const CollectionInfo& info = infos_[raw(collections_[index])];
      if (info.kind == GcKind::full && !info.requested_by_recorder) full_ns += info.pause_ns;
    }
    AuditFinding& finding = add(FindingKind::gc_overhead, window, &CollectionEvidence::copied);
    const double whole = figures_.first == GcIndex{} ? pause_share(figures_.recording) : mean.per_ns();
    finding.evidence += fmt::format("pauses took {} of the time, and copied {}; {} they took {:.1f}%.",
                                    percent(share.sum, share.ns), readable(ByteCount{finding.bytes}),
                                    whole_run(), 100 * whole);
    if (full_ns > share.sum / 2) {
      finding.advice = fmt::format(
          "Full collections are {} of these pauses: see their causes in 'gcs'. If the heap was full, raise "
          "-Xms and -Xmx, or keep less alive.",
          percent(full_ns, share.sum));
    } else {
      finding.advice = fmt::format(
          "Copying survivors makes these pauses: keep fewer objects across collections.{} {}",
          lead_of(finding), sizing_advice(figures_.recording.run(), figures_.demand, figures_.first));
    }
  }

  const char* whole_run() const {
    return figures_.first == GcIndex{} ? "over the whole run" : "over the whole run after start-up";
  }

  const AuditFigures& figures_;
  const AuditEvidence& evidence_;
  const Catalog& catalog_;
  const std::vector<CollectionInfo>& infos_;
  std::vector<GcIndex> collections_;  ///< Those of the series.
  Series garbage_;
  Series pauses_;
  std::vector<AuditFinding> findings_;
};

}  // namespace

std::vector<AuditFinding> find_windows(const AuditFigures& figures) { return WindowFinder(figures).run(); }

}  // namespace heapreel
