#include "runtime/capture/cycle_follower.h"

#include <sched.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "tracing/write/quiet_thread.h"

namespace heapreel {
namespace {

constexpr std::chrono::milliseconds poll_interval{1};
/// With this much in copies that wait to be applied, the recording stops.
constexpr std::size_t most_step_bytes = std::size_t{2} << 30;

}  // namespace

CycleFollower::CycleFollower(const Encoding& encoding) : tracks_(encoding) {
  copier_ = start("heapreel copier", &CycleFollower::copy_zones);
  try {
    applier_ = start("heapreel follow", &CycleFollower::apply_steps);
  } catch (...) {
    stop();
    throw;
  }
}

std::thread CycleFollower::start(const char* name, void (CycleFollower::*work)()) {
  return start_quiet_thread(name, [this, work] {
    // A batch thread that is woken does not take the processor from the pause that woke it.
    const sched_param no_priority{};
    sched_setscheduler(0, SCHED_BATCH, &no_priority);
    try {
      (this->*work)();
    } catch (...) {
      const std::lock_guard lock(mutex_);
      error_ = std::current_exception();
      steps_changed_.notify_all();
    }
  });
}

void CycleFollower::stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  has_unread_.notify_all();
  steps_changed_.notify_all();
  for (std::thread* thread : {&copier_, &applier_}) {
    if (thread->joinable()) thread->join();
  }
}

void CycleFollower::add_step(std::function<void(ObjectTracks&)> step, std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  if (error_) std::rethrow_exception(error_);
  if (step_bytes_ > most_step_bytes) throw std::runtime_error("the agent cannot keep up with the collector");
  steps_.push_back({std::move(step), bytes});
  step_bytes_ += bytes;
  steps_changed_.notify_all();
}

void CycleFollower::abandon_zones() {
  const std::lock_guard lock(mutex_);
  for (const auto& zone : std::exchange(unread_, {})) zone->is_taken = true;
}

void CycleFollower::follow(PauseNews& news) {
  if (news.compacted) {
    abandon_zones();
    add_step([](ObjectTracks& tracks) { tracks.forget_identities(); });
  }
  read(news.expired, ReadTime::expiring);
  if (!news.freed.empty()) {
    add_step([freed = std::move(news.freed)](ObjectTracks& tracks) {
      for (const Range zone : freed) tracks.free(zone);
    });
  }
  evacuate(std::move(news.evacuated));
  // The copier must not get at marks that only this pause can read.
  const std::lock_guard lock(mutex_);
  for (ZoneSource& source : news.marked)
    unread_.emplace_back(std::make_shared<Unread>())->source = std::move(source);
  if (news.needs_reading) read_unread(all_deadlines, ReadTime::needed);
  if (!unread_.empty()) has_unread_.notify_all();
}

void CycleFollower::evacuate(std::vector<ZoneSource> zones) {
  if (zones.empty()) return;
  std::vector<Range> ranges;
  std::vector<std::shared_ptr<Unread>> added;
  for (ZoneSource& source : zones) {
    ranges.push_back(source.zone);
    added.emplace_back(std::make_shared<Unread>())->source = std::move(source);
    added.back()->tags = std::make_shared<ObjectTracks::InTransit>();
  }
  {
    // The marks of these zones go when the zones do, and their moves say as much.
    const RangeSet evacuated(std::move(ranges));
    const std::lock_guard lock(mutex_);
    for (const auto& zone : unread_) {
      if (!zone->tags && evacuated.contains(zone->source.zone.begin)) zone->is_taken = true;
    }
  }
  add_step([added](ObjectTracks& tracks) {
    for (const auto& zone : added) *zone->tags = tracks.take_out(zone->source.zone);
  });
  const std::lock_guard lock(mutex_);
  unread_.insert(unread_.end(), added.begin(), added.end());
  has_unread_.notify_all();
}

void CycleFollower::push_report(Unread& zone, ZoneReport report) {
  if (report.when_used) report.when_used();
  const std::size_t bytes = std::span(report.marks).size_bytes() + std::span(report.moves).size_bytes();
  steps_.push_back({[range = zone.source.zone, tags = zone.tags,
                     report = std::move(report)](ObjectTracks& tracks) mutable {
                      if (!tags) return tracks.set_marks(range, report);
                      tracks.put_back(std::move(*tags), std::move(report));
                    },
                    bytes});
  step_bytes_ += bytes;
  zone.is_taken = true;
}

void CycleFollower::read(Deadlines deadlines, ReadTime time) {
  if (deadlines == 0) return;
  const std::lock_guard lock(mutex_);
  read_unread(deadlines, time);
}

void CycleFollower::read_unread(Deadlines deadlines, ReadTime time) {
  for (const auto& zone : unread_) {
    if (!zone->is_taken && (zone->source.deadline & deadlines) != 0)
      push_report(*zone, zone->source.read(time).value());
  }
  std::erase_if(unread_, [](const auto& zone) { return zone->is_taken.load(); });
  steps_changed_.notify_all();
}

void CycleFollower::copy_zones() {
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    std::erase_if(unread_, [](const auto& zone) { return zone->is_taken.load(); });
    has_unread_.wait(lock, [&] { return stopping_ || !unread_.empty(); });
    const std::vector<std::shared_ptr<Unread>> zones = unread_;
    lock.unlock();
    bool has_copied = false;
    for (const auto& zone : zones) {
      if (zone->is_taken || stopping_) continue;
      std::optional<ZoneReport> report = zone->source.read(ReadTime::running);
      if (!report) continue;
      has_copied = true;
      const std::lock_guard again(mutex_);
      if (!zone->is_taken) push_report(*zone, std::move(*report));
      steps_changed_.notify_all();
    }
    if (!has_copied) std::this_thread::sleep_for(poll_interval);
    lock.lock();
  }
}

void CycleFollower::run_step(std::unique_lock<std::mutex>& lock) {
  Step step = std::move(steps_.front());
  steps_.pop_front();
  is_running_step_ = true;
  lock.unlock();
  std::exception_ptr error;
  try {
    std::exchange(step.run, {})(tracks_);
  } catch (...) {
    error = std::current_exception();
  }
  lock.lock();
  is_running_step_ = false;
  step_bytes_ -= step.bytes;
  if (!error) return;
  error_ = error;
  steps_.clear();
  std::rethrow_exception(error);
}

void CycleFollower::apply_steps() {
  std::unique_lock lock(mutex_);
  while (true) {
    steps_changed_.wait(lock, [&] { return stopping_ || (!steps_.empty() && !is_held_); });
    if (stopping_) return;
    run_step(lock);
    if (is_held_) steps_changed_.notify_all();
  }
}

bool CycleFollower::is_idle() const {
  const std::lock_guard lock(mutex_);
  return !is_running_step_;
}

bool CycleFollower::hold(bool may_wait) {
  std::unique_lock lock(mutex_);
  if (is_running_step_ && !may_wait) return false;
  is_held_ = true;
  steps_changed_.wait(lock, [&] { return !is_running_step_; });
  return true;
}

ObjectTracks& CycleFollower::catch_up() {
  std::unique_lock lock(mutex_);
  if (error_) std::rethrow_exception(error_);
  while (!steps_.empty()) run_step(lock);
  is_held_ = false;
  return tracks_;
}

}  // namespace heapreel
