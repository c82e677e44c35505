#include "runtime/detail/watch.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "runtime/detail/jvmti_text.h"

namespace heapreel::detail {
namespace {

constexpr std::array access_events = {JVMTI_EVENT_CLASS_PREPARE, JVMTI_EVENT_FIELD_ACCESS,
                                      JVMTI_EVENT_FIELD_MODIFICATION};
constexpr std::array call_events = {JVMTI_EVENT_METHOD_ENTRY, JVMTI_EVENT_METHOD_EXIT};

void set_events(jvmtiEnv& jvmti, std::span<const jvmtiEvent> events, jvmtiEventMode mode) {
  for (const jvmtiEvent event : events) jvmti.SetEventNotificationMode(mode, event, nullptr);
}

}  // namespace

jvmtiCapabilities Watch::capabilities(const Choice& choice) {
  jvmtiCapabilities wanted{};
  wanted.can_tag_objects = 1;
  wanted.can_get_source_file_name = 1;
  wanted.can_generate_field_access_events = wanted.can_generate_field_modification_events =
      choice.access ? 1 : 0;
  wanted.can_generate_method_entry_events = wanted.can_generate_method_exit_events = choice.calls ? 1 : 0;
  return wanted;
}

void Watch::stop(jvmtiEnv& jvmti) {
  set_events(jvmti, access_events, JVMTI_DISABLE);
  set_events(jvmti, call_events, JVMTI_DISABLE);
}

Watch::Watch(jvmtiEnv& jvmti, Choice choice)
    : jvmti_(jvmti),
      choice_(std::move(choice)),
      sizes_(hotspot::VmStructs(reinterpret_cast<const void*>(jvmti.functions->GetPhase))) {
  const jvmtiCapabilities wanted = capabilities(choice_);
  if (jvmti.AddCapabilities(&wanted) != JVMTI_ERROR_NONE)
    throw hotspot::Unsupported(
        "a JVM reports accesses and calls only if the agent starts with it, and no debugger does");
}

void Watch::start(JNIEnv& jni) {
  if (choice_.calls) set_events(jvmti_, call_events, JVMTI_ENABLE);
  if (!choice_.access) return;
  set_events(jvmti_, access_events, JVMTI_ENABLE);
  jint count = 0;
  jclass* loaded = nullptr;
  jvmti_.GetLoadedClasses(&count, &loaded);
  jni.EnsureLocalCapacity(count);
  for (jclass type : std::span(loaded, count)) {
    class_prepared(jni, type);
    jni.DeleteLocalRef(type);
  }
  jvmti_.Deallocate(reinterpret_cast<unsigned char*>(loaded));
}

void Watch::class_prepared(JNIEnv& jni, jclass type) {
  if (!describe(type).is_chosen) return;
  watch_fields(type, true);
  for (jclass super = jni.GetSuperclass(type); super != nullptr;) {
    watch_fields(super, false);
    jni.DeleteLocalRef(std::exchange(super, jni.GetSuperclass(super)));
  }
}

// A class that is not prepared yet has no fields to give, and comes again.
void Watch::watch_fields(jclass type, bool statics_too) {
  jint count = 0;
  jfieldID* fields = nullptr;
  if (jvmti_.GetClassFields(type, &count, &fields) != JVMTI_ERROR_NONE) return;
  for (jfieldID id : std::span(fields, count)) {
    jint modifiers = 0;
    jvmti_.GetFieldModifiers(type, id, &modifiers);
    if ((modifiers & static_modifier) != 0 && !statics_too) continue;
    jvmti_.SetFieldAccessWatch(type, id);
    jvmti_.SetFieldModificationWatch(type, id);
  }
  jvmti_.Deallocate(reinterpret_cast<unsigned char*>(fields));
}

// Two threads may both describe a class, which does no harm.
Watch::Class& Watch::describe(jclass type) {
  jlong tag = 0;
  jvmti_.GetTag(type, &tag);
  if (tag != 0) return *reinterpret_cast<Class*>(tag);
  Class described{class_name(jvmti_, type)};
  described.is_chosen =
      choice_.classes.empty() || std::ranges::any_of(choice_.classes, [&](const NamePattern& pattern) {
        return pattern.matches(described.name);
      });
  if (described.is_chosen) has_matched_ = true;
  std::unique_lock lock(mutex_);
  Class& entry = classes_.emplace_back(std::move(described));
  lock.unlock();
  jvmti_.SetTag(type, reinterpret_cast<jlong>(&entry));
  return entry;
}

const WatchedField* Watch::field(JNIEnv& jni, jclass declaring, jobject object, jfieldID id) {
  Class& owner = describe(declaring);
  if (!owner.is_chosen && (object == nullptr || !describe(jni.GetObjectClass(object)).is_chosen))
    return nullptr;
  std::unique_lock lock(mutex_);
  if (const auto found = owner.fields.find(id); found != owner.fields.end()) return &found->second;
  lock.unlock();
  char* name = nullptr;
  jclass declarer = declaring;  // An event may name a subclass.
  jvmti_.GetFieldName(declaring, id, &name, nullptr, nullptr);
  jvmti_.GetFieldDeclaringClass(declaring, id, &declarer);
  WatchedField field{describe(declarer).name, take_text(jvmti_, name)};
  lock.lock();
  return &owner.fields.try_emplace(id, std::move(field)).first->second;
}

bool Watch::is_chosen(JNIEnv& jni, jmethodID method) {
  std::unique_lock lock(mutex_);
  if (const auto found = chosen_methods_.find(method); found != chosen_methods_.end()) return found->second;
  lock.unlock();
  jclass owner = nullptr;
  jvmti_.GetMethodDeclaringClass(method, &owner);
  const bool chosen = describe(owner).is_chosen;
  jni.DeleteLocalRef(owner);
  if (chosen) sizes_.check(method);
  jint locals = 0;
  hotspot::check_layout(
      !chosen || jvmti_.GetMaxLocals(method, &locals) != JVMTI_ERROR_NONE || locals == sizes_.locals(method),
      "a method's frame size");
  lock.lock();
  return chosen_methods_[method] = chosen;
}

// The sizes are read each time, since redefining a class changes them and keeps the jmethodID.
std::optional<CallFrame> Watch::frame(JNIEnv& jni, jmethodID method) {
  if (!is_chosen(jni, method)) return std::nullopt;
  CallFrame frame{.locals = sizes_.locals(method), .stack = sizes_.stack(method)};
  jint depth = 0;
  if (jvmti_.GetFrameCount(nullptr, &depth) == JVMTI_ERROR_NONE) frame.depth = depth;
  return frame;
}

}  // namespace heapreel::detail
