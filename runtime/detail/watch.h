// Has the JVM report the field accesses and calls of chosen classes, and says what each report is about.
// While it is on, the JVM interprets all code. Thread-safe. No lock is held across a call into the JVM.
#pragma once

#include <jvmti.h>

#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "runtime/detail/choice.h"
#include "runtime/hotspot/frame_sizes.h"
#include "tracing/format/detail_codec.h"

namespace heapreel::detail {

/// While one exists, this thread's accesses are the agent's own.
class Muted {
 public:
  Muted() { ++depth; }
  Muted(const Muted&) = delete;
  Muted& operator=(const Muted&) = delete;
  ~Muted() { --depth; }

  static bool is_on() { return depth > 0; }

 private:
  static inline thread_local unsigned depth = 0;
};

class Watch {
 public:
  /// The JVM grants these only while it loads its agents.
  static jvmtiCapabilities capabilities(const Choice& choice);
  static void stop(jvmtiEnv& jvmti);

  /// Throws Unsupported unless `jvmti` has the capabilities.
  Watch(jvmtiEnv& jvmti, Choice choice);

  void start(JNIEnv& jni);
  void class_prepared(JNIEnv& jni, jclass type);

  /// Null for an object whose class is not chosen. `object` is null for a static field.
  const WatchedField* field(JNIEnv& jni, jclass declaring, jobject object, jfieldID id);
  /// For the running method, without its `method`. Empty if its class is not chosen.
  std::optional<CallFrame> frame(JNIEnv& jni, jmethodID method);
  /// Whether any class has been chosen so far.
  bool has_matched() const { return has_matched_; }

 private:
  struct Class {
    std::string name;
    bool is_chosen = false;
    std::map<jfieldID, WatchedField> fields;
  };

  Class& describe(jclass type);
  bool is_chosen(JNIEnv& jni, jmethodID method);
  void watch_fields(jclass type, bool statics_too);

  jvmtiEnv& jvmti_;
  const Choice choice_;
  const hotspot::FrameSizes sizes_;
  std::atomic<bool> has_matched_ = false;

  std::mutex mutex_;
  std::deque<Class> classes_;  ///< A class's JVMTI tag is the address of its entry.
  std::unordered_map<jmethodID, bool> chosen_methods_;
};

}  // namespace heapreel::detail
