// Turns the current stack and thread into a site and a thread of the catalog. Thread-safe. No lock is held
// across a call into the JVM, since that can wait for a collection.
#pragma once

#include <jvmti.h>

#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/capture/name_registry.h"

namespace heapreel::agent {

class SiteFinder {
 public:
  static constexpr std::size_t max_frames = 16;

  SiteFinder(jvmtiEnv& jvmti, JNIEnv& jni, NameRegistry& names);

  SiteId current_site(JNIEnv& jni);
  ThreadId thread_id(JNIEnv& jni, jthread thread);
  /// For a method that is running.
  MethodId method_id(JNIEnv& jni, jmethodID method) {
    return describe(jni, method, version_of(jni, method))->id;
  }

 private:
  struct Method {
    MethodId id{};
    jint version = 0;
    std::vector<jvmtiLineNumberEntry> lines;
  };

  /// How often the method's class has been redefined. A jmethodID stays the same while its code changes.
  jint version_of(JNIEnv& jni, jmethodID method) const;
  std::shared_ptr<const Method> describe(JNIEnv& jni, jmethodID method, jint version);
  /// Needs `mutex_`.
  void trim_caches();

  jvmtiEnv& jvmti_;
  NameRegistry& names_;
  jfieldID thread_id_field_;
  jfieldID redefinitions_field_;

  // These only save asking the JVM again: `names_` gives the same ids after they are emptied.
  std::mutex mutex_;
  std::unordered_map<jmethodID, std::shared_ptr<const Method>> methods_;
  std::unordered_map<std::string, SiteId>
      sites_;  ///< By the bytes of the JVM's frames and of their versions.
  std::uint64_t unloadings_ = 0;
};

}  // namespace heapreel::agent
