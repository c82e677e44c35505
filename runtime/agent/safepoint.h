// Runs code at a safepoint, without a collection.
//
// JVMTI has no call for that, but FollowReferences reports the roots from the VM thread at a safepoint, and
// stops when a callback says so. The work is done in the first callback. Only tagged objects are asked for,
// since HotSpot otherwise deoptimises every frame that escape analysis has changed. The threads that it
// reports first are tagged, so it walks no stack before that callback.
#pragma once

#include <jvmti.h>

#include <functional>

namespace heapreel::agent {

/// Call once, before `run_at_safepoint`. Throws if the JVM cannot tag objects.
void prepare_safepoints(jvmtiEnv& jvmti, JNIEnv& jni);

/// From a thread of the JVM. `work` must not throw or call into the JVM. It is not run if the JVM has ended.
/// With `walks_stacks`, the JVM first walks every stack, which brings the addresses on it up to date.
void run_at_safepoint(jvmtiEnv& jvmti, JNIEnv& jni, bool walks_stacks, const std::function<void()>& work);

}  // namespace heapreel::agent
