#include "runtime/capture/background_task.h"

#include <utility>

#include "tracing/write/quiet_thread.h"

namespace heapreel {

BackgroundTask::BackgroundTask() : thread_(start_quiet_thread("heapreel reader", [this] { serve(); })) {}

BackgroundTask::~BackgroundTask() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void BackgroundTask::start(std::function<void()> job) {
  {
    const std::lock_guard lock(mutex_);
    job_ = std::move(job);
  }
  changed_.notify_all();
}

bool BackgroundTask::wait() {
  std::unique_lock lock(mutex_);
  const bool is_busy = job_ != nullptr;
  changed_.wait(lock, [&] { return !job_; });
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
  return is_busy;
}

void BackgroundTask::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return job_ || stopping_; });
    if (!job_) return;
    lock.unlock();
    try {
      job_();
    } catch (...) {
      error_ = std::current_exception();
    }
    lock.lock();
    job_ = nullptr;
    changed_.notify_all();
  }
}

}  // namespace heapreel
