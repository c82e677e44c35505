#include "analysis/query/survey.h"

#include "analysis/audit/observer.h"
#include "analysis/leaks/observer.h"
#include "analysis/stats/observer.h"

namespace heapreel {
namespace {

struct TotalsObserver : Observer {
  void observe(Replay& replay) override {
    if (replay.state().side == Side::after) totals.push_back(replay.totals());
  }

  std::vector<CollectionTotals> totals;
};

struct LifeObservers {
  explicit LifeObservers(const Recording& recording)
      : audit(recording, lives), stats(recording, lives, {}, StatsObserver::Scope::survival) {}

  LifeTracker lives;
  AuditObserver audit;
  StatsObserver stats;
};

}  // namespace

Survey survey(Input& input, const SurveyOptions& options) {
  TotalsObserver totals;
  LeakObserver leaks(input.recording(), options.descriptions);
  std::vector<Observer*> observers{&totals, &leaks};
  std::unique_ptr<LifeObservers> lives;
  if (options.follows_lives) {
    lives = std::make_unique<LifeObservers>(input.recording());
    observers.insert(observers.end(), {&lives->lives, &lives->audit, &lives->stats});
  }
  observers.insert(observers.end(), options.observers.begin(), options.observers.end());
  observe_trace(input.replay(), observers, input.progress("replaying"));

  Survey found{.totals = input.kept("", [&] { return std::move(totals.totals); })};
  if (lives) {
    found.audit = input.kept("", [&] { return lives->audit.result(); });
    found.survival = lives->stats.result();
    lives.reset();
  }
  found.leaks = std::make_shared<const LeakReport>(leaks.report());
  return found;
}

}  // namespace heapreel
