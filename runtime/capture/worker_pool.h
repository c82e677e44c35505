// A few plain threads that sleep between pauses.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace heapreel {

class WorkerPool {
 public:
  using Task = std::function<void(std::size_t index, unsigned worker)>;

  /// The caller of `run` is one of the `size` workers.
  explicit WorkerPool(unsigned size);
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  ~WorkerPool() { stop(); }

  /// Runs the task for each index below `count`, and waits. Rethrows the first exception.
  void run(std::size_t count, const Task& task);
  /// From any thread, and at any time: lets so many workers take tasks.
  void limit_to(unsigned workers);

 private:
  void serve(unsigned worker);
  void take_tasks(unsigned worker);
  void stop();

  std::vector<std::thread> threads_;
  std::mutex mutex_;
  std::condition_variable work_came_;
  std::condition_variable work_done_;
  const Task* task_ = nullptr;
  std::size_t count_ = 0;
  std::atomic<std::size_t> next_ = 0;
  unsigned limit_;
  unsigned busy_ = 0;
  bool stopping_ = false;
  std::exception_ptr error_;
};

}  // namespace heapreel
