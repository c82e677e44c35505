// An object as text, while the program goes on changing it.
//
// A collection's `toString()` iterates, and an iterator throws at the first change. But `forEach` and a
// spliterator's `forEachRemaining` mostly look for changes only at the end, so the entries are copied out by
// those, and printed afterwards. The program's threads are never suspended: one may hold a lock that is
// needed.
#include "runtime/live/requests.h"

namespace heapreel::live {
namespace {

constexpr int attempts = 3;
constexpr int deepest_nesting = 3;

bool is_a(const Java& java, jobject object, const char* type) {
  return java->IsInstanceOf(object, java->FindClass(type)) == JNI_TRUE;
}

jmethodID method(const Java& java, const char* type, const char* name, const char* signature) {
  return java->GetMethodID(java->FindClass(type), name, signature);
}

/// Calls a method without parameters that returns an object.
jobject get(const Java& java, jobject object, const char* type, const char* name, const std::string& result) {
  jobject value = java->CallObjectMethod(object, method(java, type, name, ("()" + result).c_str()));
  java.rethrow(std::string(name) + "() threw");
  if (value == nullptr) throw std::runtime_error(std::string(name) + "() returned null");
  return value;
}

/// What a method that takes a `Consumer` hands over before it returns or throws.
jobjectArray entries_from(const Java& java, jobject source, const char* type, const char* name) {
  jclass stream = java->FindClass("java/util/stream/Stream");
  java.rethrow("the JVM threw");
  jmethodID make = java->GetStaticMethodID(stream, "builder", "()Ljava/util/stream/Stream$Builder;");
  jobject builder = java->CallStaticObjectMethod(stream, make);
  java.rethrow("the JVM threw");
  java->CallVoidMethod(source, method(java, type, name, "(Ljava/util/function/Consumer;)V"), builder);
  java->ExceptionClear();
  jobject built = get(java, builder, "java/util/stream/Stream$Builder", "build", "Ljava/util/stream/Stream;");
  return static_cast<jobjectArray>(
      get(java, built, "java/util/stream/Stream", "toArray", "[Ljava/lang/Object;"));
}

/// Which of the two ways gets to the end differs from class to class.
jobjectArray entries_of(const Java& java, jobject collection) {
  jobject spliterator = get(java, collection, "java/lang/Iterable", "spliterator", "Ljava/util/Spliterator;");
  jobjectArray first = entries_from(java, spliterator, "java/util/Spliterator", "forEachRemaining");
  jobjectArray second = entries_from(java, collection, "java/lang/Iterable", "forEach");
  return java->GetArrayLength(first) >= java->GetArrayLength(second) ? first : second;
}

std::string text_of(const Java& java, jobject object, int depth);

std::string changing_collection_text(const Java& java, jobject object, int depth) {
  const bool is_map = is_a(java, object, "java/util/Map");
  jobjectArray entries =
      entries_of(java, is_map ? get(java, object, "java/util/Map", "entrySet", "Ljava/util/Set;") : object);
  const jsize count = java->GetArrayLength(entries);
  std::string text = is_map ? "{" : "[";
  jsize shown = 0;
  for (; shown < count && std::ssize(text) < longest_text; ++shown)
    text += (shown == 0 ? "" : ", ") + text_of(java, java->GetObjectArrayElement(entries, shown), depth + 1);
  return text + (shown < count ? ", ..." : "") + (is_map ? "}" : "]") +
         " (the program was changing it, so entries may be missing or repeated)";
}

std::string text_of(const Java& java, jobject object, int depth) {
  if (object == nullptr) return "null";
  for (int attempt = 0; attempt < attempts; ++attempt) {
    try {
      return java.to_string(object);
    } catch (const ConcurrentModification&) {
      // A rare change may spare the next attempt.
    }
  }
  if (depth < deepest_nesting &&
      (is_a(java, object, "java/util/Map") || is_a(java, object, "java/util/Collection")))
    return changing_collection_text(java, object, depth);
  return "(toString() did not finish: the program kept changing it)";
}

}  // namespace

std::string object_text(const Java& java, jobject object) { return text_of(java, object, 0); }

}  // namespace heapreel::live
