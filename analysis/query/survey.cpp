#include "analysis/query/survey.h"

#include <array>

#include "analysis/audit/observer.h"
#include "analysis/leaks/observer.h"
#include "analysis/query/leaks_query.h"
#include "analysis/stats/observer.h"

namespace heapreel {
namespace {

struct TotalsObserver : Observer {
  void observe(Replay& replay) override {
    if (replay.state().side == Side::after) totals.push_back(replay.totals());
  }

  std::vector<CollectionTotals> totals;
};

/// The audit and the survival curves. It takes their results and frees their memory as soon as it has seen
/// the last state, because the verdict then needs as much again to search that state.
class LifeObserver : public Observer {
 public:
  explicit LifeObserver(const Recording& recording) : parts_(std::make_unique<Parts>(recording)) {}

  void observe(Replay& replay) override {
    const std::array<Observer*, 3> observers{&parts_->lives, &parts_->audit, &parts_->stats};
    for (Observer* observer : observers) observer->observe(replay);
    if (replay.state().ordinal() + 1 < 2 * replay.recording().collections().size()) return;
    for (Observer* observer : observers) observer->finish();
    audit = parts_->audit.result();
    survival = parts_->stats.result();
    parts_.reset();
  }

  Audit audit;
  Stats survival;

 private:
  struct Parts {
    explicit Parts(const Recording& recording)
        : audit(recording, lives), stats(recording, lives, {}, StatsObserver::Scope::survival) {}

    LifeTracker lives;
    AuditObserver audit;
    StatsObserver stats;
  };

  std::unique_ptr<Parts> parts_;
};

}  // namespace

Survey survey(Input& input, const SurveyOptions& options) {
  TotalsObserver totals;
  std::optional<LeakObserver> leaks;
  std::optional<LifeObserver> lives;
  std::vector<Observer*> observers{&totals};
  if (options.follows_lives) observers.push_back(&lives.emplace(input.recording()));
  Survey found;
  if (options.verdict_apart) {
    found.leaks = verdict_on(input, {.descriptions = options.descriptions});
  } else {
    observers.push_back(&leaks.emplace(input.recording(), options.descriptions));
  }
  observers.insert(observers.end(), options.observers.begin(), options.observers.end());
  observe_trace(input.replay(), observers, input.progress("replaying"));

  found.totals = input.kept("", [&] { return std::move(totals.totals); });
  if (lives) {
    found.audit = input.kept("", [&] { return std::move(lives->audit); });
    found.survival = std::move(lives->survival);
  }
  if (leaks) found.leaks = std::make_shared<const LeakReport>(leaks->report());
  return found;
}

}  // namespace heapreel
