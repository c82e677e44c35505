#include "runtime/agent/agent.h"

#include <malloc.h>

#include <algorithm>

#include "runtime/agent/safepoint.h"
#include "tracing/write/quiet_thread.h"

namespace heapreel::agent {
namespace {

constexpr std::chrono::seconds longest_start{30};
constexpr std::chrono::seconds longest_detach{1};
constexpr std::chrono::seconds longest_wait_for_last_state{5};
/// JVMTI cannot read the interval, so this is what a recording leaves behind.
constexpr jint jvm_default_sample_interval = 512 << 10;

constexpr std::array session_events = {JVMTI_EVENT_GARBAGE_COLLECTION_FINISH,
                                       JVMTI_EVENT_GARBAGE_COLLECTION_START, JVMTI_EVENT_VM_DEATH,
                                       JVMTI_EVENT_RESOURCE_EXHAUSTED, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC};

jvmtiCapabilities sampling_capabilities() {
  jvmtiCapabilities wanted{};
  wanted.can_generate_sampled_object_alloc_events = 1;
  wanted.can_get_line_numbers = 1;
  wanted.can_get_source_file_name = 1;
  return wanted;
}

/// A global reference. A thread in this group is not among those that a program counts or waits for.
jobject system_thread_group(jvmtiEnv& jvmti, JNIEnv& jni) {
  jint count = 0;
  jthreadGroup* groups = nullptr;
  if (jvmti.GetTopThreadGroups(&count, &groups) != JVMTI_ERROR_NONE) return nullptr;
  jobject group = jni.NewGlobalRef(groups[0]);
  jni.DeleteLocalRef(groups[0]);
  jvmti.Deallocate(reinterpret_cast<unsigned char*>(groups));
  return group;
}

/// Makes the calling thread one of the JVM's, and deletes the reference to `group`. Null if it cannot.
JNIEnv* attach_thread(JavaVM& vm, jobject group) {
  JNIEnv* jni = nullptr;
  JavaVMAttachArgs arguments{JNI_VERSION_10, const_cast<char*>("heapreel"), group};
  if (vm.AttachCurrentThreadAsDaemon(reinterpret_cast<void**>(&jni), &arguments) != JNI_OK) return nullptr;
  jni->DeleteGlobalRef(group);
  return jni;
}

}  // namespace

Agent& Agent::of(JavaVM& vm) {
  if (instance == nullptr) instance = new Agent(vm);
  return *instance;
}

Agent::Agent(JavaVM& vm) : vm_(vm) {
  const auto ask = [&] { return vm.GetEnv(reinterpret_cast<void**>(&jvmti_), JVMTI_VERSION_11); };
  // A JVM takes attach requests a little before it has finished starting, and offers no JVMTI until then.
  const auto deadline = std::chrono::steady_clock::now() + longest_start;
  while (ask() == JNI_EDETACHED) {
    if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("this JVM is still starting");
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  if (jvmti_ == nullptr) throw hotspot::Unsupported("this JVM is not supported: use JDK 17, 21 or 25");
  jvmtiEventCallbacks callbacks{};
  callbacks.VMInit = [](jvmtiEnv*, JNIEnv* jni, jthread) {
    if (instance->waiting_) instance->start(*jni, std::move(*instance->waiting_), false);
  };
  callbacks.VMDeath = [](jvmtiEnv*, JNIEnv*) { instance->stop(true); };
  callbacks.ResourceExhausted = [](jvmtiEnv*, JNIEnv*, jint flags, const void*, const char* message) {
    if (const auto current = session()) current->out_of_memory(flags, message);
  };
  callbacks.GarbageCollectionStart = [](jvmtiEnv*) {
    if (const auto current = session()) current->collection_starts();
  };
  callbacks.GarbageCollectionFinish = [](jvmtiEnv*) {
    if (const auto current = session()) current->collection_finishes();
  };
  callbacks.SampledObjectAlloc = [](jvmtiEnv*, JNIEnv* jni, jthread thread, jobject object, jclass, jlong) {
    if (const auto current = session()) current->object_sampled(*jni, thread, object);
  };
  set_detail_callbacks(callbacks);
  jvmti_->SetEventCallbacks(&callbacks, sizeof(callbacks));
}

void Agent::set_detail_callbacks(jvmtiEventCallbacks& callbacks) {
  callbacks.ClassPrepare = [](jvmtiEnv*, JNIEnv* jni, jthread, jclass type) {
    if (const auto current = session()) current->class_prepared(*jni, type);
  };
  callbacks.FieldAccess = [](jvmtiEnv*, JNIEnv* jni, jthread thread, jmethodID, jlocation, jclass type,
                             jobject object, jfieldID field) {
    if (const auto current = session())
      current->field_touched(*jni, thread, DetailKind::read, type, object, field, nullptr);
  };
  callbacks.FieldModification = [](jvmtiEnv*, JNIEnv* jni, jthread thread, jmethodID, jlocation, jclass type,
                                   jobject object, jfieldID field, char signature, jvalue value) {
    const bool is_store = signature == 'L' || signature == '[';
    if (const auto current = session()) {
      current->field_touched(*jni, thread, is_store ? DetailKind::store : DetailKind::write, type, object,
                             field, is_store ? value.l : nullptr);
    }
  };
  callbacks.MethodEntry = [](jvmtiEnv*, JNIEnv* jni, jthread thread, jmethodID method) {
    if (const auto current = session()) current->method_crossed(*jni, thread, DetailKind::enter, method);
  };
  callbacks.MethodExit = [](jvmtiEnv*, JNIEnv* jni, jthread thread, jmethodID method, jboolean threw,
                            jvalue) {
    if (const auto current = session())
      current->method_crossed(*jni, thread, threw != 0 ? DetailKind::unwind : DetailKind::exit, method);
  };
}

// Only one agent can sample allocations. Starting at VMInit lets one that asks in its Agent_OnLoad have that.
void Agent::start_later(Options options) {
  if (waiting_)
    return Reporter().note("the agent is named twice, and records only to " + waiting_->output.string());
  // A thread draws the distance to its first sample when it is made, and the main thread is about to be.
  const jvmtiCapabilities sampling = sampling_capabilities();
  if (options.sites == SiteMode::all && jvmti_->AddCapabilities(&sampling) == JVMTI_ERROR_NONE) {
    jvmti_->SetHeapSamplingInterval(0);
    jvmti_->RelinquishCapabilities(&sampling);
  }
  if (options.detail.any()) {
    const jvmtiCapabilities wanted = detail::Watch::capabilities(options.detail);
    jvmti_->AddCapabilities(&wanted);
  }
  waiting_ = std::move(options);
  jvmti_->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, nullptr);
}

bool Agent::start(JNIEnv& jni, Options options, bool attached) noexcept {
  const Reporter reporter(options.report);
  const std::lock_guard lock(mutex_);
  if (session()) {
    reporter.refused("this JVM is already being recorded");
    return false;
  }
  try {
    listen(jni, std::move(options), attached);
    return true;
  } catch (const std::bad_alloc&) {
    reporter.refused("there is no memory for the agent");
  } catch (const std::exception& error) {
    reporter.refused(error.what());
  }
  stop_listening();
  return false;
}

void Agent::listen(JNIEnv& jni, Options options, bool attached) {
  jvmtiCapabilities wanted{};
  wanted.can_generate_garbage_collection_events = 1;
  wanted.can_generate_resource_exhaustion_heap_events = 1;
  wanted.can_generate_resource_exhaustion_threads_events = 1;
  if (jvmti_->AddCapabilities(&wanted) != JVMTI_ERROR_NONE)
    throw hotspot::Unsupported("this JVM reports no collections");
  wanted = sampling_capabilities();
  const bool sampling_is_taken =
      options.sites != SiteMode::off && jvmti_->AddCapabilities(&wanted) != JVMTI_ERROR_NONE;
  if (sampling_is_taken) options.sites = SiteMode::off;

  if (!options.channel.empty()) channel_.emplace(options.channel, live_host());
  const auto current = std::make_shared<Session>(*jvmti_, jni, std::move(options), attached);
  const bool observes = current->options().observations.has_value();
  if (observes) prepare_safepoints(*jvmti_, jni);
  const SiteMode sites = current->options().sites;
  jobject group = observes ? system_thread_group(*jvmti_, jni) : nullptr;
  const auto done = std::make_shared<std::promise<void>>();
  start_quiet_thread("heapreel", [this, own = current, group, done]() mutable {
    supervise(std::move(own), group);
    done->set_value();
  }).detach();
  supervisor_done_ = done->get_future();
  session_ = current;
  if (sites != SiteMode::off)
    jvmti_->SetHeapSamplingInterval(static_cast<jint>(current->options().sample_interval_bytes()));
  for (const jvmtiEvent event : session_events)
    jvmti_->SetEventNotificationMode(JVMTI_ENABLE, event, nullptr);

  if (sampling_is_taken)
    current->reporter().note("another agent samples allocations, so this trace has no sites");
  if (sites == SiteMode::all) {
    // An allocation buffer that already exists is not sampled, and a collection retires them all.
    if (attached)
      current->reporter().note("forcing a full collection, so that every allocation is seen from now on");
    current->request_collection();
  }
  current->start_detail(jni);
  current->reporter().started();
  if (observes && current->collections() == 0) current->observe(jni);
}

live::Host Agent::live_host() const {
  const auto recording = [] {
    std::shared_ptr<Session> current = session();
    if (!current) throw std::runtime_error("the recording has ended");
    return current;
  };
  return {&vm_, [recording] { recording()->request_collection(); },
          [recording] { return recording()->collections(); },
          [recording](JNIEnv& jni, jobject object) {
            live::Whereabouts place;
            recording()->with_address(jni, object, [&](Address address, std::uint64_t collections) {
              place = {address, collections};
            });
            return place;
          }};
}

// The recording's own thread: it observes, and ends the recording when that is due. It joins the JVM only
// when it has to, and only with `mutex_` held, so that the JVM cannot exit meanwhile.
void Agent::supervise(std::shared_ptr<Session> current, jobject group) noexcept {
  std::unique_lock lock(mutex_);
  JNIEnv* jni = nullptr;
  if (current->options().observations && session() == current) {
    jni = attach_thread(vm_, group);
    if (jni == nullptr)
      current->reporter().note("the JVM has no room for another thread, so it is not observed");
  }
  while (session() == current) {
    lock.unlock();
    const Session::Due due = current->wait_until_due();
    lock.lock();
    if (session() != current) break;
    if (due != Session::Due::observation) {
      if (jni == nullptr) jni = attach_thread(vm_, nullptr);
      end(std::move(current), jni, due == Session::Due::end_with_collection, false);
      break;
    }
    if (jni != nullptr && current->needs_cycle()) {
      // If the JVM exits meanwhile, this never returns, and the exit must not wait for it.
      lock.unlock();
      current->request_collection();
      lock.lock();
    }
    if (jni != nullptr && session() == current) current->observe(*jni);
  }
  lock.unlock();
  if (jni != nullptr) vm_.DetachCurrentThread();
}

void Agent::stop(bool at_exit) noexcept {
  JNIEnv* jni = nullptr;
  vm_.GetEnv(reinterpret_cast<void**>(&jni), JNI_VERSION_10);
  std::unique_lock lock(mutex_);
  if (std::shared_ptr<Session> current = session()) {
    const bool with_collection = current->options().final_gc;
    end(std::move(current), jni, with_collection, at_exit);
  }
  const std::shared_future<void> done = supervisor_done_;
  lock.unlock();
  // An exiting JVM waits 300 ms for any of its threads that is in native code, so let this one leave first.
  if (done.valid()) done.wait_for(longest_detach);
}

void Agent::end(std::shared_ptr<Session> current, JNIEnv* jni, bool with_collection, bool at_exit) noexcept {
  const std::uint64_t states = current->collections();
  const auto lacks_last_state = [&] {
    return current->options().observations && current->collections() == states && !current->is_halted();
  };
  if (jni != nullptr && !current->is_halted()) {
    if (with_collection) current->request_collection(at_exit);
    // A concurrent collector can be in the way. At the exit it has stopped, and will not get out of it.
    const auto deadline = std::chrono::steady_clock::now() + longest_wait_for_last_state;
    while (lacks_last_state()) {
      current->observe(*jni, at_exit);
      if (at_exit || !lacks_last_state() || std::chrono::steady_clock::now() > deadline) break;
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }
  stop_listening();
  try {
    current->close(lacks_last_state());
  } catch (const std::exception& error) {
    current->reporter().stopped(error.what());
  }
  current.reset();
  malloc_trim(0);
}

void Agent::stop_listening() noexcept {
  channel_.reset();
  detail::Watch::stop(*jvmti_);
  // In reverse order, so that no collection's start is seen without its finish. VMDeath stays on, so that an
  // exit waits for the trace's end.
  std::for_each(session_events.rbegin(), session_events.rend(), [&](jvmtiEvent event) {
    if (event != JVMTI_EVENT_VM_DEATH) jvmti_->SetEventNotificationMode(JVMTI_DISABLE, event, nullptr);
  });
  // The interval is the whole JVM's, and the next profiler may not set one. This fails without the
  // capability.
  jvmti_->SetHeapSamplingInterval(jvm_default_sample_interval);
  jvmtiCapabilities held{};
  if (jvmti_->GetCapabilities(&held) == JVMTI_ERROR_NONE) jvmti_->RelinquishCapabilities(&held);
  session_.store(nullptr);
}

}  // namespace heapreel::agent
