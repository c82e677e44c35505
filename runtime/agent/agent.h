// The agent's one JVMTI environment, and the session that it serves, if any. It is never destroyed, since the
// JVM can exit while its threads run.
#pragma once

#include <jvmti.h>

#include <atomic>
#include <future>
#include <memory>
#include <mutex>

#include "runtime/agent/session.h"
#include "runtime/live/server.h"

namespace heapreel::agent {

class Agent {
 public:
  /// Throws if the JVM has no JVMTI.
  static Agent& of(JavaVM& vm);

  /// While the JVM starts: recording begins once it has.
  void start_later(Options options);
  /// Says why, and returns false, if recording cannot begin.
  bool start(JNIEnv& jni, Options options, bool attached) noexcept;
  /// Ends the recording, if there is one, and waits for that. The calling thread is one of the JVM's.
  void stop(bool at_exit = false) noexcept;

 private:
  explicit Agent(JavaVM& vm);
  static std::shared_ptr<Session> session() { return instance->session_.load(); }

  static void set_detail_callbacks(jvmtiEventCallbacks& callbacks);
  void listen(JNIEnv& jni, Options options, bool attached);
  live::Host live_host() const;
  void supervise(std::shared_ptr<Session> session, jobject group) noexcept;
  /// Needs `mutex_`. Without `jni`, no last state is recorded.
  void end(std::shared_ptr<Session> session, JNIEnv* jni, bool with_collection, bool at_exit) noexcept;
  void stop_listening() noexcept;

  static inline Agent* instance = nullptr;
  JavaVM& vm_;
  jvmtiEnv* jvmti_ = nullptr;
  std::optional<Options> waiting_;
  std::atomic<std::shared_ptr<Session>> session_;
  std::mutex mutex_;  ///< Held while a session begins, observes or ends. No event but VMDeath takes it.
  std::shared_future<void> supervisor_done_;
  std::optional<live::Server> channel_;
};

}  // namespace heapreel::agent
