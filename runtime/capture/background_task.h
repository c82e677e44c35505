// A thread that does one job at a time between two pauses. One other thread at a time may call it.
#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace heapreel {

class BackgroundTask {
 public:
  BackgroundTask();
  BackgroundTask(const BackgroundTask&) = delete;
  BackgroundTask& operator=(const BackgroundTask&) = delete;
  /// Lets the job finish.
  ~BackgroundTask();

  /// The previous job must have been waited for.
  void start(std::function<void()> job);
  /// Returns once the job is done, and throws what it threw. True if it had to wait.
  bool wait();

 private:
  void serve();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::function<void()> job_;  ///< Empty once it is done.
  std::exception_ptr error_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace heapreel
