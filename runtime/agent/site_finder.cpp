#include "runtime/agent/site_finder.h"

#include <array>
#include <stdexcept>
#include <utility>

#include "runtime/detail/jvmti_text.h"

namespace heapreel::agent {
namespace {

jfieldID field_of(JNIEnv& jni, const std::string& class_name, const char* name, const char* signature) {
  jclass type = jni.FindClass(class_name.c_str());
  jfieldID field = type == nullptr ? nullptr : jni.GetFieldID(type, name, signature);
  jni.ExceptionClear();
  jni.DeleteLocalRef(type);
  if (field == nullptr) throw std::runtime_error("this JVM's " + class_name + " has no field " + name);
  return field;
}

}  // namespace

SiteFinder::SiteFinder(jvmtiEnv& jvmti, JNIEnv& jni, NameRegistry& names)
    : jvmti_(jvmti),
      names_(names),
      thread_id_field_(field_of(jni, "java/lang/Thread", "tid", "J")),
      redefinitions_field_(field_of(jni, "java/lang/Class", "classRedefinedCount", "I")) {}

jint SiteFinder::version_of(JNIEnv& jni, jmethodID method) const {
  jclass owner = nullptr;
  if (jvmti_.GetMethodDeclaringClass(method, &owner) != JVMTI_ERROR_NONE) return 0;
  const jint version = jni.GetIntField(owner, redefinitions_field_);
  jni.DeleteLocalRef(owner);
  return version;
}

void SiteFinder::trim_caches() {
  const std::uint64_t unloadings = names_.unloadings();
  if (std::exchange(unloadings_, unloadings) == unloadings && sites_.size() < NameRegistry::max_sites) return;
  methods_.clear();
  sites_.clear();
}

std::shared_ptr<const SiteFinder::Method> SiteFinder::describe(JNIEnv& jni, jmethodID method, jint version) {
  {
    const std::lock_guard lock(mutex_);
    trim_caches();
    const auto found = methods_.find(method);
    if (found != methods_.end() && found->second->version == version) return found->second;
  }
  char* name = nullptr;
  char* signature = nullptr;
  char* file = nullptr;
  jclass owner = nullptr;
  jvmti_.GetMethodName(method, &name, &signature, nullptr);
  jvmti_.GetMethodDeclaringClass(method, &owner);
  jvmti_.GetSourceFileName(owner, &file);
  MethodInfo info{class_name(jvmti_, owner), take_text(jvmti_, name), take_text(jvmti_, file)};
  jni.DeleteLocalRef(owner);
  const MethodId id = names_.method(std::move(info), take_text(jvmti_, signature));
  jint line_count = 0;
  jvmtiLineNumberEntry* lines = nullptr;
  jvmti_.GetLineNumberTable(method, &line_count, &lines);
  auto described = std::make_shared<const Method>(Method{id, version, {lines, lines + line_count}});
  jvmti_.Deallocate(reinterpret_cast<unsigned char*>(lines));

  const std::lock_guard lock(mutex_);
  return methods_[method] = std::move(described);
}

SiteId SiteFinder::current_site(JNIEnv& jni) {
  std::array<jvmtiFrameInfo, max_frames> stack{};
  std::array<jint, max_frames> versions{};
  jint depth = 0;
  jvmti_.GetStackTrace(nullptr, 0, max_frames, stack.data(), &depth);
  for (jint index = 0; index < depth; ++index) versions.at(index) = version_of(jni, stack.at(index).method);
  std::string key(reinterpret_cast<const char*>(stack.data()), depth * sizeof(jvmtiFrameInfo));
  key.append(reinterpret_cast<const char*>(versions.data()), depth * sizeof(jint));
  {
    const std::lock_guard lock(mutex_);
    if (const auto found = sites_.find(key); found != sites_.end()) return found->second;
  }
  std::vector<Frame> frames;
  for (jint index = 0; index < depth; ++index) {
    const std::shared_ptr<const Method> method = describe(jni, stack.at(index).method, versions.at(index));
    frames.push_back({method->id, line_at(method->lines, stack.at(index).location)});
  }
  const std::lock_guard lock(mutex_);
  return sites_[std::move(key)] = names_.site(std::move(frames));
}

ThreadId SiteFinder::thread_id(JNIEnv& jni, jthread thread) {
  const jlong id = thread == nullptr ? 0 : jni.GetLongField(thread, thread_id_field_);
  if (id == 0) return ThreadId::none;
  if (const std::optional<ThreadId> known = names_.known_thread(id)) return *known;
  jvmtiThreadInfo info{};
  if (jvmti_.GetThreadInfo(thread, &info) != JVMTI_ERROR_NONE) return ThreadId::none;
  jni.DeleteLocalRef(info.thread_group);
  jni.DeleteLocalRef(info.context_class_loader);
  return names_.thread(id, take_text(jvmti_, info.name));
}

}  // namespace heapreel::agent
