#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "runtime/live/requests.h"

namespace heapreel::live {
namespace {

constexpr jsize most_elements = 32;

/// Only the object that was asked for runs its `toString()`; of the others, only strings and boxes are
/// opened.
std::string reference_text(const Java& java, jobject object) {
  if (object == nullptr) return "null";
  std::string name = java.class_name(java->GetObjectClass(object));
  if (name == "java.lang.String") return '"' + java.text(static_cast<jstring>(object)) + '"';
  for (const char* box : {"Boolean", "Byte", "Character", "Short", "Integer", "Long", "Float", "Double"}) {
    if (name == std::string("java.lang.") + box) return java.to_string(object);
  }
  const std::size_t bracket = name.find("[]");
  if (bracket != std::string::npos)
    name.insert(bracket + 1, std::to_string(java->GetArrayLength(static_cast<jarray>(object))));
  return name;
}

std::string value_text(const Java& java, char type, jvalue value) {
  switch (type) {
    case 'Z': return value.z != 0 ? "true" : "false";
    case 'B': return std::to_string(value.b);
    case 'C':
      return value.c >= ' ' && value.c <= '~' ? fmt::format("'{:c}'", static_cast<char>(value.c))
                                              : fmt::format("'\\u{:04x}'", value.c);
    case 'S': return std::to_string(value.s);
    case 'I': return std::to_string(value.i);
    case 'J': return std::to_string(value.j);
    case 'F': return fmt::format("{}", value.f);
    case 'D': return fmt::format("{}", value.d);
    default: return reference_text(java, value.l);
  }
}

jvalue field_value(const Java& java, jobject object, const JavaField& field) {
  switch (field.type) {
    case 'Z': return {.z = java->GetBooleanField(object, field.id)};
    case 'B': return {.b = java->GetByteField(object, field.id)};
    case 'C': return {.c = java->GetCharField(object, field.id)};
    case 'S': return {.s = java->GetShortField(object, field.id)};
    case 'I': return {.i = java->GetIntField(object, field.id)};
    case 'J': return {.j = java->GetLongField(object, field.id)};
    case 'F': return {.f = java->GetFloatField(object, field.id)};
    case 'D': return {.d = java->GetDoubleField(object, field.id)};
    default: return {.l = java->GetObjectField(object, field.id)};
  }
}

jvalue element_value(const Java& java, jobject array, char type, jsize index) {
  jvalue value{};
  switch (type) {
    case 'Z': java->GetBooleanArrayRegion(static_cast<jbooleanArray>(array), index, 1, &value.z); break;
    case 'B': java->GetByteArrayRegion(static_cast<jbyteArray>(array), index, 1, &value.b); break;
    case 'C': java->GetCharArrayRegion(static_cast<jcharArray>(array), index, 1, &value.c); break;
    case 'S': java->GetShortArrayRegion(static_cast<jshortArray>(array), index, 1, &value.s); break;
    case 'I': java->GetIntArrayRegion(static_cast<jintArray>(array), index, 1, &value.i); break;
    case 'J': java->GetLongArrayRegion(static_cast<jlongArray>(array), index, 1, &value.j); break;
    case 'F': java->GetFloatArrayRegion(static_cast<jfloatArray>(array), index, 1, &value.f); break;
    case 'D': java->GetDoubleArrayRegion(static_cast<jdoubleArray>(array), index, 1, &value.d); break;
    default: value.l = java->GetObjectArrayElement(static_cast<jobjectArray>(array), index);
  }
  return value;
}

void show_elements(const Java& java, jobject array, char type, Message& reply) {
  const jsize length = java->GetArrayLength(static_cast<jarray>(array));
  reply.insert(reply.end(), {"length", std::to_string(length)});
  for (jsize index = 0; index < std::min(length, most_elements); ++index) {
    reply.insert(reply.end(), {fmt::format("[{}]", index),
                               value_text(java, type, element_value(java, array, type, index))});
  }
  if (length > most_elements)
    reply.insert(reply.end(), {"...", fmt::format("{} more", length - most_elements)});
}

/// Inherited ones first.
void show_fields(const Java& java, jobject object, jclass type, Message& reply) {
  if (type == nullptr) return;
  show_fields(java, object, java->GetSuperclass(type), reply);
  for (const JavaField& field : java.fields(type)) {
    if (!field.is_static)
      reply.insert(reply.end(), {field.name, value_text(java, field.type, field_value(java, object, field))});
  }
}

}  // namespace

void show_object(const Java& java, jobject object, Message& reply) {
  try {
    reply.push_back(object_text(java, object));
  } catch (const std::runtime_error& error) {
    reply.push_back(fmt::format("({})", error.what()));
  }
  jclass type = java->GetObjectClass(object);
  char* signature = nullptr;
  Java::check(java.tools().GetClassSignature(type, &signature, nullptr));
  const std::string descriptor = java.take(signature);
  if (descriptor.starts_with('[')) return show_elements(java, object, descriptor[1], reply);
  show_fields(java, object, type, reply);
}

}  // namespace heapreel::live
