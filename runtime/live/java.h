// The calling thread's way into the JVM. Failures, Java's exceptions included, throw std::runtime_error.
#pragma once

#include <jvmti.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/detail/jvmti_text.h"

namespace heapreel::live {

/// The text of one value is cut off after so many characters.
inline constexpr jsize longest_text = 4000;

struct JavaField {
  jfieldID id = nullptr;
  std::string name;
  char type = 0;  ///< The first letter of its descriptor.
  bool is_static = false;
};

/// A `ConcurrentModificationException`.
class ConcurrentModification : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Attaches the thread as a daemon, with a JVMTI environment of its own. The end frees every handle and tag.
class Java {
 public:
  explicit Java(JavaVM* vm);
  Java(const Java&) = delete;
  Java& operator=(const Java&) = delete;
  ~Java();

  JNIEnv* operator->() const { return jni_; }
  JNIEnv& jni() const { return *jni_; }
  jvmtiEnv& tools() const { return *jvmti_; }

  static void check(jvmtiError error);
  /// Clears a pending Java exception and throws it, after `context`.
  void rethrow(const std::string& context) const;
  /// Copies and frees what JVMTI allocated.
  template <typename T>
  std::vector<T> take(T* entries, jint count) const {
    std::vector<T> copy(entries, entries + count);
    jvmti_->Deallocate(reinterpret_cast<unsigned char*>(entries));
    return copy;
  }
  std::string take(char* text) const { return take_text(*jvmti_, text); }

  /// In UTF-8, and cut short after some thousands of characters.
  std::string text(jstring string) const;
  jstring string(const std::string& utf8) const;
  /// The result of `toString()`.
  std::string to_string(jobject object) const;

  /// As in source: `java.util.HashMap$Node`, `byte[]`.
  std::string class_name(jclass type) const { return heapreel::class_name(*jvmti_, type); }
  bool has_name(jclass type, std::string_view name) const;
  /// One for each loader that has such a class.
  std::vector<jclass> classes_named(std::string_view name) const;
  /// Those that the class itself declares.
  std::vector<JavaField> fields(jclass type) const;

 private:
  JavaVM* vm_;
  JNIEnv* jni_ = nullptr;
  jvmtiEnv* jvmti_ = nullptr;
};

}  // namespace heapreel::live
