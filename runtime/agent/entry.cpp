// The library's two exports.
#include "runtime/agent/agent.h"
#include "tracing/format/errors.h"

using heapreel::agent::Agent;
using heapreel::agent::Options;
using heapreel::agent::parse_options;
using heapreel::agent::Reporter;

// A wrong option stops the JVM, as its own do. Any other trouble leaves the program to run unrecorded.
extern "C" JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, void* /*reserved*/) {
  try {
    Agent::of(*vm).start_later(parse_options(options == nullptr ? "" : options));
  } catch (const heapreel::UsageError& error) {
    Reporter().note(error.what());
    return JNI_ERR;
  } catch (const std::exception& error) {
    Reporter().refused(error.what());
  }
  return JNI_OK;
}

extern "C" JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM* vm, char* text, void* /*reserved*/) {
  try {
    Options options = parse_options(text == nullptr ? "" : text);
    if (options.stop) {
      Agent::of(*vm).stop();
      return JNI_OK;
    }
    JNIEnv* jni = nullptr;
    vm->GetEnv(reinterpret_cast<void**>(&jni), JNI_VERSION_10);
    if (jni == nullptr) Reporter(options.report).refused("this JVM is not supported: use JDK 17, 21 or 25");
    return jni != nullptr && Agent::of(*vm).start(*jni, std::move(options), true) ? JNI_OK : JNI_ERR;
  } catch (const std::exception& error) {
    Reporter().refused(error.what());
    return JNI_ERR;
  }
}
