#include "runtime/capture/worker_pool.h"

#include <utility>

#include "tracing/write/quiet_thread.h"

namespace heapreel {

WorkerPool::WorkerPool(unsigned size) : limit_(size) {
  threads_.reserve(size);
  try {
    for (unsigned worker = 1; worker < size; ++worker) {
      threads_.push_back(start_quiet_thread("heapreel worker", [this, worker] { serve(worker); }));
    }
  } catch (...) {
    stop();
    throw;
  }
}

void WorkerPool::stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  work_came_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void WorkerPool::run(std::size_t count, const Task& task) {
  std::unique_lock lock(mutex_);
  task_ = &task;
  count_ = count;
  next_ = 0;
  lock.unlock();
  if (count > 1) work_came_.notify_all();
  take_tasks(0);
  lock.lock();
  work_done_.wait(lock, [&] { return busy_ == 0; });
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

void WorkerPool::limit_to(unsigned workers) {
  const std::lock_guard lock(mutex_);
  limit_ = workers;
  if (next_ < count_) work_came_.notify_all();
}

void WorkerPool::serve(unsigned worker) {
  std::unique_lock lock(mutex_);
  while (true) {
    work_came_.wait(lock, [&] { return stopping_ || (next_ < count_ && worker < limit_); });
    if (stopping_) return;
    ++busy_;
    lock.unlock();
    take_tasks(worker);
    lock.lock();
    if (--busy_ == 0) work_done_.notify_one();
  }
}

void WorkerPool::take_tasks(unsigned worker) {
  try {
    for (std::size_t index = next_++; index < count_; index = next_++) (*task_)(index, worker);
  } catch (...) {
    const std::lock_guard lock(mutex_);
    if (!error_) error_ = std::current_exception();
    next_ = count_;
  }
}

}  // namespace heapreel
