// An agent that makes life hard for the next one, as its option says:
//   profiler  holds the sampling capability
//   future    makes the JVM's tables say that it is JDK 99
//   layout    makes them give a wrong offset
//   methods   makes a jmethodID lead to no method
//   memory    leaves the process no address space to spare while the next one starts
//   file-size sets a small limit on the size of files
// Attached, it samples allocations without choosing an interval, and prints how many it got at exit.
#include <dlfcn.h>
#include <jvmti.h>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <string_view>

namespace {

struct TableEntry {
  const char* type;
  const char* field;
  const char* field_type;
  std::int32_t is_static;
  std::uint64_t offset;
  const void* address;
};

TableEntry& table_entry(std::string_view type, std::string_view field) {
  TableEntry* entry = *static_cast<TableEntry**>(dlsym(RTLD_DEFAULT, "gHotSpotVMStructs"));
  while (entry->type != type || entry->field != field) ++entry;
  return *entry;
}

void limit(int resource, rlim_t bytes) {
  rlimit limits{};
  getrlimit(resource, &limits);
  limits.rlim_cur = bytes;
  setrlimit(resource, &limits);
}

void JNICALL limit_memory(jvmtiEnv* /*jvmti*/, JNIEnv* /*jni*/, jthread /*thread*/) {
  std::uint64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  limit(RLIMIT_AS, pages * getpagesize() + (200 << 20));
}

}  // namespace

extern "C" JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* option, void* /*reserved*/) {
  static const int future = 99;
  const std::string_view role = option;
  jvmtiEnv* jvmti = nullptr;
  vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_11);
  if (role == "future") table_entry("Abstract_VM_Version", "_vm_major_version").address = &future;
  if (role == "layout") table_entry("Klass", "_name").offset += 8;
  if (role == "methods") table_entry("Method", "_constMethod").offset = std::uint64_t{1} << 60;
  if (role == "file-size") limit(RLIMIT_FSIZE, 100 << 10);
  if (role == "memory") {
    mallopt(M_ARENA_MAX, 1);  // Or a thread that starts later could reserve what the JVM needs to run on.
    jvmtiEventCallbacks callbacks{};
    callbacks.VMInit = limit_memory;
    jvmti->SetEventCallbacks(&callbacks, sizeof(callbacks));
    jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, nullptr);
  }
  jvmtiCapabilities wanted{};
  wanted.can_generate_sampled_object_alloc_events = role == "profiler" ? 1 : 0;
  return jvmti->AddCapabilities(&wanted) == JVMTI_ERROR_NONE ? JNI_OK : JNI_ERR;
}

extern "C" JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM* vm, char* /*option*/, void* /*reserved*/) {
  static std::atomic<int> samples = 0;
  jvmtiEnv* jvmti = nullptr;
  vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_11);
  jvmtiCapabilities wanted{};
  wanted.can_generate_sampled_object_alloc_events = 1;
  if (jvmti->AddCapabilities(&wanted) != JVMTI_ERROR_NONE) return JNI_ERR;
  jvmtiEventCallbacks callbacks{};
  callbacks.SampledObjectAlloc = [](jvmtiEnv*, JNIEnv*, jthread, jobject, jclass, jlong) { ++samples; };
  callbacks.VMDeath = [](jvmtiEnv*, JNIEnv*) { dprintf(STDOUT_FILENO, "%d\n", samples.load()); };
  jvmti->SetEventCallbacks(&callbacks, sizeof(callbacks));
  for (const jvmtiEvent event : {JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, JVMTI_EVENT_VM_DEATH})
    jvmti->SetEventNotificationMode(JVMTI_ENABLE, event, nullptr);
  return JNI_OK;
}
