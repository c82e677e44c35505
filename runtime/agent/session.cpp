#include "runtime/agent/session.h"

#include <fmt/core.h>
#include <signal.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "runtime/agent/memory_room.h"
#include "runtime/agent/process_facts.h"
#include "runtime/agent/safepoint.h"

namespace heapreel::agent {
namespace {

constexpr jint max_threads = 16;
constexpr std::chrono::milliseconds owner_check_interval{200};
constexpr std::chrono::seconds shortest_cycle_spacing{5};

TraceWriter create_trace(jvmtiEnv& jvmti, const Options& options, RunInfo run, bool attached) {
  run.main_class = main_class(jvmti);
  run.max_threads = thread_limit();
  run.process_id = getpid();
  run.start_unix_ns = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  run.pointers = options.pointers;
  run.sites = options.sites;
  run.sample_interval_bytes = options.sample_interval_bytes();
  run.attached = attached;
  run.light = options.light;
  run.value_length = options.value_length;
  // One command can start several JVMs, and process ids repeat between containers.
  std::filesystem::path path = options.output;
  for (unsigned attempt = 1;; ++attempt) {
    try {
      return {path, run, options.max_size};
    } catch (const std::system_error& error) {
      if (error.code() != std::errc::file_exists) throw;
    }
    path = options.output;
    if (path.extension() == ".reel") path.replace_extension();
    path += attempt == 1 ? fmt::format(".{}.reel", getpid()) : fmt::format(".{}-{}.reel", getpid(), attempt);
  }
}

Options for_concurrent(Options options, const RunInfo& run, bool attached) {
  const char* refused = options.detail.any()             ? "--detail"
                        : options.sites == SiteMode::all ? "--sites all"
                        : !options.channel.empty()       ? "the live shell"
                                                         : nullptr;
  if (refused != nullptr)
    throw hotspot::Unsupported(
        fmt::format("{} does not work under {}: use G1, Parallel or Serial", refused, run.collector));
  if (!options.observations) options.observations = ObservationSchedule();
  // A JVM that is already running may have clients, who would feel it.
  if (!attached) options.observations->hurry_at_first();
  options.make_light();
  return options;
}

std::string first_pause_text(std::uint64_t used_bytes, unsigned threads) {
  // As measured on a heap of small objects. The threads share the memory's bandwidth and the disk.
  constexpr double bytes_per_thread_ms = 0.7e6;
  constexpr unsigned most_useful_threads = 6;
  constexpr double roots_and_classes_ms = 20;
  const double ms = roots_and_classes_ms + static_cast<double>(used_bytes) / bytes_per_thread_ms /
                                               std::min(threads, most_useful_threads);
  return fmt::format("the first pause reads the whole heap ({} MiB in use), and will take about {}",
                     used_bytes >> 20,
                     ms < 950 ? fmt::format("{:.0f}0 ms", ms / 10) : fmt::format("{:.1f} s", ms / 1000));
}

Resource resource_of(jint flags, std::string_view message) {
  if ((flags & JVMTI_RESOURCE_EXHAUSTED_JAVA_HEAP) != 0) return Resource::heap;
  if ((flags & JVMTI_RESOURCE_EXHAUSTED_THREADS) != 0) return Resource::threads;
  return message == "Metaspace" || message == "Compressed class space" ? Resource::metaspace
                                                                       : Resource::other;
}

}  // namespace

Session::Session(jvmtiEnv& jvmti, JNIEnv& jni, Options options, bool attached)
    : jvmti_(jvmti),
      heap_(reinterpret_cast<const void*>(jvmti.functions->GetPhase), names_, [&] { jni.ExceptionCheck(); }),
      options_(is_concurrent_ ? for_concurrent(std::move(options), heap_.describe(), attached)
                              : std::move(options)),
      reporter_(options_.report),
      sites_(jvmti, jni, names_),
      watch_(options_.detail.any() ? std::make_unique<detail::Watch>(jvmti, options_.detail) : nullptr),
      output_(create_trace(jvmti, options_, heap_.describe(), attached), {},
              [this](const std::string& why) { halt(why); }) {
  jint processors = 1;
  jvmti.GetAvailableProcessors(&processors);
  RecorderOptions recording{
      .pointers = options_.pointers,
      .preexisting = attached ? RangeSet({heap_.encoding().reserved}) : heap_.made_at_start(),
      .threads = static_cast<unsigned>(std::min(processors, max_threads)),
      .shortcuts = options_.shortcuts,
      .light = options_.light};
  if (options_.value_length > 0) recording.values = {heap_.value_layout(), options_.value_length};
  // Detailed events would be written among the chunks of the collection before them.
  if (!options_.detail.any() && !is_concurrent_ && heap_.has_movable_pages()) {
    recording.has_room_for_eden = [this, room = MemoryRoom()](std::uint64_t bytes, std::uint64_t held) {
      return room.fits(bytes, held, {heap_.encoding().reserved.bytes(), heap_.committed_bytes()});
    };
  }
  // Without a report, the words would go to the program's own stderr.
  if (attached && !options_.report.empty())
    reporter_.note(first_pause_text(heap_.used_bytes(), recording.threads));
  recorder_.emplace(heap_, names_, output_, std::move(recording));
}

/// Needs `mutex_`.
template <typename Work>
void Session::guarded(const Work& work) noexcept {
  if (state_ != State::recording) return;
  try {
    return work();
  } catch (const std::bad_alloc&) {
    halt("there is no memory for the agent");
  } catch (const std::exception& error) {
    halt(error.what());
  }
  state_ = State::halted;
}

void Session::collection_starts() noexcept {
  const std::lock_guard lock(mutex_);
  guarded([&] {
    // Inside another bracket: that one's checkpoint still holds if nothing was collected since.
    if (collecting_ && heap_.has_collected()) finish_collection();
    if (collecting_ || state_ != State::recording) return;
    collecting_ = true;
    details_.flush();
    recorder_->before_collection(sampled_, wants_state());
    sampled_.clear();
  });
}

void Session::collection_finishes() noexcept {
  const std::lock_guard lock(mutex_);
  if (collecting_) guarded([&] { finish_collection(); });
}

bool Session::wants_state() {
  const std::lock_guard lock(halt_mutex_);
  return !schedule_ || schedule_->wants_state(Clock::now() - began_) ||
         own_collections_ + 1 == options_.collections;
}

void Session::finish_collection() {
  const RecordedPause pause = recorder_->after_collection(requests_ > 0, exiting_);
  collecting_ = false;
  ++pauses_;
  // If this made no room, such a JVM exits at once, without an event.
  if (exits_on_out_of_memory_ && pause.info.kind == GcKind::full) output_.flush();
  note_pause(pause);
}

void Session::observe(JNIEnv& jni, bool at_exit) noexcept {
  const auto note_refused = [this] {
    const std::lock_guard lock(halt_mutex_);
    schedule_->note_refused(Clock::now() - began_);
    halted_.notify_all();
  };
  Readiness readiness = Readiness::ready;
  {
    const std::lock_guard lock(mutex_);
    guarded([&] {
      readiness =
          collecting_ && is_concurrent_ && !at_exit ? Readiness::later : recorder_->readiness(at_exit);
    });
  }
  if (readiness != Readiness::ready) return note_refused();
  run_at_safepoint(jvmti_, jni, heap_.updates_stacks_lazily(), [&] {
    const std::lock_guard lock(mutex_);
    guarded([&] {
      details_.flush();
      const RecordedPause pause = recorder_->observe(sampled_, at_exit);
      sampled_.clear();
      pause.records == 0 ? note_refused() : note_pause(pause);
    });
  });
}

bool Session::needs_cycle() noexcept {
  const std::lock_guard lock(mutex_);
  bool is_needed = false;
  guarded([&] {
    if (collecting_ || recorder_->readiness() != Readiness::needs_cycle) return;
    is_needed = !last_needed_cycle_ || Clock::now() > *last_needed_cycle_ + shortest_cycle_spacing;
    if (is_needed && !std::exchange(last_needed_cycle_, Clock::now()) && !options_.report.empty())
      reporter_.note("asking the collector for one concurrent cycle, to learn where the live objects lie");
  });
  if (is_needed) {
    // So that the cycle itself gives the state.
    const std::lock_guard schedule_lock(halt_mutex_);
    schedule_->note_refused(Clock::now() - began_);
  }
  return is_needed;
}

void Session::note_pause(const RecordedPause& pause) {
  const std::chrono::nanoseconds added(pause.info.recorder_ns);
  collections_ += pause.records;
  own_collections_ += pause.ends_collection ? 1 : 0;
  if (const std::lock_guard lock(halt_mutex_); schedule_ && pause.records == 0) {
    if (pause.ends_collection) schedule_->note_skipped(Clock::now() - began_);
  } else if (schedule_) {
    const bool was_for_the_state = pause.info.is_observation() || options_.light;
    schedule_->note_state(Clock::now() - began_, was_for_the_state ? added : std::chrono::nanoseconds(),
                          pause.info.write_tracking == WriteTracking::off);
  }
  if (options_.max_pause && added > *options_.max_pause) {
    const auto ms = [](std::chrono::duration<double, std::milli> time) { return time.count(); };
    throw std::runtime_error(
        fmt::format("it added {:.3g} ms to a pause, more than the max-pause of {:.3g} ms", ms(added),
                    ms(*options_.max_pause)));
  }
  if (own_collections_ == options_.collections) {
    state_ = State::halted;
    halt({});
  }
}

template <typename Work>
void Session::on_program_thread(const Work& work) noexcept {
  const detail::Muted muted;
  try {
    work();
  } catch (const std::exception&) {
    const std::lock_guard lock(mutex_);
    guarded([] { throw; });
  }
}

void Session::object_sampled(JNIEnv& jni, jthread thread, jobject object) noexcept {
  on_program_thread([&] {
    const SiteId site = sites_.current_site(jni);
    const ThreadId thread_id = sites_.thread_id(jni, thread);
    with_address(jni, object, [&](Address address, std::uint64_t) {
      if (state_ == State::recording) sampled_.push_back({address, site, thread_id});
    });
  });
}

void Session::out_of_memory(jint flags, const char* message) noexcept {
  const std::lock_guard lock(mutex_);
  guarded([&] {
    const std::string text = message == nullptr ? "" : message;
    const Resource resource = resource_of(flags, text);
    if (!exhausted_.insert(resource).second) return;
    output_.add(OutOfMemory{resource, recorder_->elapsed_ns(), text});
    // A JVM whose heap stays full cannot shut down in order, and then exits without an event.
    output_.flush();
  });
}

void Session::start_detail(JNIEnv& jni) noexcept {
  if (watch_) on_program_thread([&] { watch_->start(jni); });
}

void Session::class_prepared(JNIEnv& jni, jclass type) noexcept {
  if (watch_) on_program_thread([&] { watch_->class_prepared(jni, type); });
}

void Session::field_touched(JNIEnv& jni, jthread thread, DetailKind kind, jclass type, jobject object,
                            jfieldID field, jobject target) noexcept {
  if (!watch_ || detail::Muted::is_on()) return;
  on_program_thread([&] {
    const WatchedField* watched = watch_->field(jni, type, object, field);
    if (watched == nullptr) return;
    const ThreadId thread_id = sites_.thread_id(jni, thread);
    with_address(jni, object == nullptr ? type : object, [&](Address address, std::uint64_t) {
      if (state_ != State::recording) return;
      details_.add(
          {kind, thread_id, watched, address, target == nullptr ? Address::null : load(address_of(target))});
    });
  });
}

void Session::method_crossed(JNIEnv& jni, jthread thread, DetailKind kind, jmethodID method) noexcept {
  if (!watch_) return;
  on_program_thread([&] {
    std::optional<CallFrame> frame = watch_->frame(jni, method);
    if (!frame) return;
    frame->method = sites_.method_id(jni, method);
    const DetailEvent event{.kind = kind, .thread = sites_.thread_id(jni, thread), .frame = *frame};
    between_collections(jni, [&] {
      if (state_ == State::recording) details_.add(event);
    });
  });
}

void Session::request_collection(bool at_exit) {
  std::unique_lock lock(mutex_);
  exiting_ |= at_exit;
  ++requests_;
  lock.unlock();
  jvmti_.ForceGarbageCollection();
  lock.lock();
  --requests_;
}

std::uint64_t Session::collections() const {
  const std::lock_guard lock(mutex_);
  return collections_;
}

void Session::halt(std::string_view why) noexcept {
  const std::lock_guard lock(halt_mutex_);
  if (!is_halted_) why.copy(stop_reason_.data(), stop_reason_.size() - 1);
  is_halted_ = true;
  halted_.notify_all();
}

bool Session::is_halted() {
  const std::lock_guard lock(halt_mutex_);
  return is_halted_;
}

Session::Due Session::wait_until_due() {
  const Clock::time_point end = options_.duration ? began_ + *options_.duration : Clock::time_point::max();
  std::unique_lock lock(halt_mutex_);
  for (Clock::time_point now = Clock::now(); !is_halted_ && now < end; now = Clock::now()) {
    if (options_.owner && kill(static_cast<pid_t>(*options_.owner), 0) != 0 && errno == ESRCH)
      return Due::end;
    const Clock::time_point observation = schedule_ ? began_ + schedule_->next() : end;
    if (schedule_ && observation <= now) {
      schedule_->note_state(now - began_);  // Even if the JVM refuses, do not ask again at once.
      return Due::observation;
    }
    // Built for a glibc before 2.30, a wait for time_point::max() overflows, and returns with the lock held.
    const Clock::duration longest = options_.owner ? owner_check_interval : std::chrono::hours(1);
    halted_.wait_until(lock, std::min({end, observation, now + longest}));
  }
  return options_.final_gc && !is_halted_ ? Due::end_with_collection : Due::end;
}

void Session::close(bool lacks_last_state) {
  std::uint64_t duration_ns = 0;
  std::string failure;
  {
    const std::lock_guard lock(mutex_);
    try {
      recorder_->finish();
    } catch (const std::exception& error) {
      failure = error.what();
    }
    state_ = State::closed;
    duration_ns = recorder_->elapsed_ns();
    recorder_.reset();
    sampled_ = {};
  }
  halt({});
  if (watch_ && !watch_->has_matched())
    reporter_.note("no class matched the pattern to include, so the trace has no detail");
  const std::string why = stop_reason_.front() != 0 ? stop_reason_.data() : failure;
  failure = output_.finish({duration_ns, why, lacks_last_state});
  reporter_.stopped(why.empty() ? failure : why);
}

}  // namespace heapreel::agent
