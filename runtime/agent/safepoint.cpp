#include "runtime/agent/safepoint.h"

#include <algorithm>
#include <span>
#include <stdexcept>
#include <utility>

namespace heapreel::agent {
namespace {

constexpr jlong thread_tag = 1;

}  // namespace

void prepare_safepoints(jvmtiEnv& jvmti, JNIEnv& jni) {
  jvmtiCapabilities wanted{};
  wanted.can_tag_objects = 1;
  if (jvmti.AddCapabilities(&wanted) != JVMTI_ERROR_NONE)
    throw std::runtime_error("this JVM cannot be observed, since it cannot tag objects");
  // The first thread is `main`, which may end. The second is one of the JVM's own, which does not.
  constexpr jint first_threads = 2;
  jint count = 0;
  jthread* threads = nullptr;
  if (jni.PushLocalFrame(first_threads) != JNI_OK) return jni.ExceptionClear();
  jvmti.GetAllThreads(&count, &threads);
  for (jthread thread : std::span(threads, std::min(count, first_threads))) jvmti.SetTag(thread, thread_tag);
  jvmti.Deallocate(reinterpret_cast<unsigned char*>(threads));
  jni.PopLocalFrame(nullptr);
}

void run_at_safepoint(jvmtiEnv& jvmti, JNIEnv& jni, bool walks_stacks, const std::function<void()>& work) {
  // The calling thread is sure to be a root. Without a tagged root, the JVM would walk the whole heap.
  jthread self = nullptr;
  if (jvmti.GetCurrentThread(&self) != JVMTI_ERROR_NONE) return;
  const bool is_tagged = jvmti.SetTag(self, thread_tag) == JVMTI_ERROR_NONE;
  // JNI's global references are the first roots after the stacks.
  jobject after_stacks = is_tagged && walks_stacks ? jni.NewGlobalRef(self) : nullptr;
  jni.DeleteLocalRef(self);
  if (!is_tagged || (walks_stacks && after_stacks == nullptr)) return;

  struct Call {
    const std::function<void()>& work;
    bool walks_stacks;
    bool done = false;
  } call{work, walks_stacks};
  jvmtiHeapCallbacks callbacks{};
  callbacks.heap_reference_callback = [](jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo*, jlong,
                                         jlong, jlong, jlong*, jlong*, jint, void* data) -> jint {
    Call& once = *static_cast<Call*>(data);
    if (once.walks_stacks && kind != JVMTI_HEAP_REFERENCE_JNI_GLOBAL) return 0;
    if (!std::exchange(once.done, true)) once.work();
    return JVMTI_VISIT_ABORT;
  };
  jvmti.FollowReferences(JVMTI_HEAP_FILTER_UNTAGGED, nullptr, nullptr, &callbacks, &call);
  jni.DeleteGlobalRef(after_stacks);
}

}  // namespace heapreel::agent
