#include "runtime/live/java.h"

#include <algorithm>
#include <stdexcept>

#include "tracing/format/jvm_names.h"

namespace heapreel::live {
namespace {

/// The most that HotSpot grants. Asking costs nothing, and `-Xcheck:jni` warns of more than was asked for.
constexpr jint most_local_handles = 65536;

}  // namespace

Java::Java(JavaVM* vm) : vm_(vm) {
  JavaVMAttachArgs arguments{JNI_VERSION_1_8, const_cast<char*>("heapreel shell"), nullptr};
  if (vm->AttachCurrentThreadAsDaemon(reinterpret_cast<void**>(&jni_), &arguments) != JNI_OK) {
    throw std::runtime_error("the JVM cannot take another thread");
  }
  if (vm->GetEnv(reinterpret_cast<void**>(&jvmti_), JVMTI_VERSION_11) != JNI_OK) {
    vm->DetachCurrentThread();
    throw std::runtime_error("the JVM offers no JVMTI");
  }
  jni_->EnsureLocalCapacity(most_local_handles);
  jvmtiCapabilities wanted{};
  wanted.can_tag_objects = 1;
  wanted.can_get_line_numbers = 1;
  wanted.can_get_source_file_name = 1;
  jvmti_->AddCapabilities(&wanted);  // Were one missing, the call that needs it would say so.
}

Java::~Java() {
  jvmti_->DisposeEnvironment();
  vm_->DetachCurrentThread();
}

void Java::check(jvmtiError error) {
  if (error != JVMTI_ERROR_NONE)
    throw std::runtime_error("the JVM answered with JVMTI error " + std::to_string(error));
}

void Java::rethrow(const std::string& context) const {
  jthrowable thrown = jni_->ExceptionOccurred();
  if (thrown == nullptr) return;
  jni_->ExceptionClear();
  jclass type = jni_->GetObjectClass(thrown);
  jobject words = jni_->CallObjectMethod(thrown, jni_->GetMethodID(type, "toString", "()Ljava/lang/String;"));
  jni_->ExceptionClear();
  const std::string message =
      context + " " + (words != nullptr ? text(static_cast<jstring>(words)) : class_name(type));
  if (has_name(type, "java.util.ConcurrentModificationException")) throw ConcurrentModification(message);
  throw std::runtime_error(message);
}

std::string Java::text(jstring string) const {
  if (string == nullptr) return "null";
  const jsize length = jni_->GetStringLength(string);
  std::u16string units(std::min(length, longest_text), u'\0');
  jni_->GetStringRegion(string, 0, static_cast<jsize>(units.size()), reinterpret_cast<jchar*>(units.data()));
  return from_utf16(units) + (length > longest_text ? "..." : "");
}

jstring Java::string(const std::string& utf8) const {
  const auto length = static_cast<jsize>(utf8.size());
  jbyteArray bytes = jni_->NewByteArray(length);
  rethrow("the JVM threw");
  jni_->SetByteArrayRegion(bytes, 0, length, reinterpret_cast<const jbyte*>(utf8.data()));
  jstring encoding = jni_->NewStringUTF("UTF-8");
  rethrow("the JVM threw");
  jclass type = jni_->GetObjectClass(encoding);
  jobject made =
      jni_->NewObject(type, jni_->GetMethodID(type, "<init>", "([BLjava/lang/String;)V"), bytes, encoding);
  rethrow("the JVM threw");
  return static_cast<jstring>(made);
}

std::string Java::to_string(jobject object) const {
  jmethodID method =
      jni_->GetMethodID(jni_->FindClass("java/lang/Object"), "toString", "()Ljava/lang/String;");
  jobject result = jni_->CallObjectMethod(object, method);
  rethrow("toString() threw");
  return text(static_cast<jstring>(result));
}

bool Java::has_name(jclass type, std::string_view name) const { return class_name(type) == name; }

std::vector<jclass> Java::classes_named(std::string_view name) const {
  jint count = 0;
  jclass* loaded = nullptr;
  check(jvmti_->GetLoadedClasses(&count, &loaded));
  std::vector<jclass> found;
  for (jclass type : take(loaded, count)) {
    if (has_name(type, name)) {
      found.push_back(type);
    } else {
      jni_->DeleteLocalRef(type);
    }
  }
  return found;
}

std::vector<JavaField> Java::fields(jclass type) const {
  jint count = 0;
  jfieldID* ids = nullptr;
  const jvmtiError error = jvmti_->GetClassFields(type, &count, &ids);
  if (error == JVMTI_ERROR_CLASS_NOT_PREPARED) return {};
  check(error);
  std::vector<JavaField> declared;
  for (jfieldID id : take(ids, count)) {
    char *name = nullptr, *descriptor = nullptr;
    jint modifiers = 0;
    check(jvmti_->GetFieldModifiers(type, id, &modifiers));
    check(jvmti_->GetFieldName(type, id, &name, &descriptor, nullptr));
    declared.push_back({id, take(name), take(descriptor).at(0), (modifiers & static_modifier) != 0});
  }
  return declared;
}

}  // namespace heapreel::live
