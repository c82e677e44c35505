// One recording, from its first byte to its last. Nothing here throws once it is made: trouble ends the
// recording.
#pragma once

#include <jvmti.h>

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "runtime/agent/options.h"
#include "runtime/agent/reporter.h"
#include "runtime/agent/site_finder.h"
#include "runtime/capture/recorder.h"
#include "runtime/detail/log.h"
#include "runtime/detail/watch.h"
#include "runtime/hotspot/hotspot_heap.h"

namespace heapreel::agent {

class Session {
 public:
  /// What a recording's own thread is woken for.
  enum class Due : std::uint8_t { observation, end, end_with_collection };

  /// Throws if this JVM cannot be recorded or the trace cannot be made.
  Session(jvmtiEnv& jvmti, JNIEnv& jni, Options options, bool attached);

  const Options& options() const { return options_; }
  const Reporter& reporter() const { return reporter_; }

  // The JVM's events. The first two come on its VM thread, and may nest.
  void collection_starts() noexcept;
  void collection_finishes() noexcept;
  void object_sampled(JNIEnv& jni, jthread thread, jobject object) noexcept;
  void out_of_memory(jint flags, const char* message) noexcept;
  // These come after `start_detail`. `object` is null for a static field, and `target` for all but a store.
  void class_prepared(JNIEnv& jni, jclass type) noexcept;
  void field_touched(JNIEnv& jni, jthread thread, DetailKind kind, jclass type, jobject object,
                     jfieldID field, jobject target) noexcept;
  void method_crossed(JNIEnv& jni, jthread thread, DetailKind kind, jmethodID method) noexcept;

  /// Turns on what `Options::detail` asks for, if anything.
  void start_detail(JNIEnv& jni) noexcept;

  /// From a thread of the JVM: a full collection or a concurrent cycle, marked as the recorder's own. A
  /// concurrent collector that has been stopped for the JVM's exit never answers.
  void request_collection(bool at_exit = false);
  /// From a thread of the JVM: a state without a collection. Needs `Options::observations`.
  void observe(JNIEnv& jni, bool at_exit = false) noexcept;
  /// Whether no state can be read before `request_collection`. It says so only once in a while.
  bool needs_cycle() noexcept;
  /// How many collections and observations have been recorded.
  std::uint64_t collections() const;
  /// Calls `use(address, collections)` with where a JNI local reference points, and how many collections have
  /// been recorded. None begins before `use` returns, so it must not call into the JVM.
  template <typename Use>
  void with_address(JNIEnv& jni, jobject local, const Use& use) {
    between_collections(jni, [&] { use(load(address_of(local)), collections_); });
  }

  Due wait_until_due();
  bool is_halted();
  /// Writes the rest and says how the recording ended.
  void close(bool lacks_last_state);

 private:
  using Clock = std::chrono::steady_clock;
  enum class State : std::uint8_t { recording, halted, closed };

  template <typename Work>
  void guarded(const Work& work) noexcept;
  /// For events on the program's threads. Takes no lock unless `work` throws.
  template <typename Work>
  void on_program_thread(const Work& work) noexcept;
  /// Calls `work` with `mutex_` held, once no collection is under way.
  template <typename Work>
  void between_collections(JNIEnv& jni, const Work& work) {
    // Any call into the JVM waits for a pause to end. A concurrent collector updates the thread's handles
    // only then, so there must be one after the last pause.
    for (std::uint64_t seen = is_concurrent_ ? 0 : pauses_.load();; seen = pauses_, jni.ExceptionCheck()) {
      const std::lock_guard lock(mutex_);
      if ((!collecting_ && seen == pauses_) || state_ != State::recording) return work();
    }
  }
  void finish_collection();
  bool wants_state();
  void note_pause(const RecordedPause& pause);
  void halt(std::string_view why) noexcept;

  jvmtiEnv& jvmti_;
  NameRegistry names_;
  hotspot::HotSpotHeap heap_;
  const bool is_concurrent_ = heap_.concurrent() != nullptr;
  const Options options_;
  const Reporter reporter_;
  const bool exits_on_out_of_memory_ = heap_.describe().exits_on_out_of_memory;
  SiteFinder sites_;
  const std::unique_ptr<detail::Watch> watch_;  ///< Null without detail.

  // Never held across a call into the JVM. The writer's thread takes only `halt_mutex_`.
  mutable std::mutex mutex_;
  State state_ = State::recording;
  bool collecting_ = false;
  std::atomic<std::uint64_t> pauses_ = 0;  ///< The collector's, that have ended.
  unsigned requests_ = 0;
  std::optional<Clock::time_point> last_needed_cycle_;
  bool exiting_ = false;
  std::uint64_t collections_ = 0;
  std::uint64_t own_collections_ = 0;  ///< The JVM's, skipped or not.
  std::set<Resource> exhausted_;
  std::vector<Allocation> sampled_;

  std::mutex halt_mutex_;
  std::condition_variable halted_;
  bool is_halted_ = false;
  std::array<char, 1024> stop_reason_{};
  std::optional<ObservationSchedule> schedule_ = options_.observations;

  BackgroundWriter output_;
  detail::Log details_{heap_.encoding().reserved, output_};
  std::optional<Recorder> recorder_;
  const Clock::time_point began_ = Clock::now();
};

}  // namespace heapreel::agent
