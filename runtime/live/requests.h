// The work behind the requests that connection.h lists. Failures throw std::exception.
#pragma once

#include <vector>

#include "runtime/live/connection.h"
#include "runtime/live/java.h"
#include "runtime/live/server.h"

namespace heapreel::live {

void list_threads(const Java& java, Message& reply);

/// The objects at the end of a `find` request's path, from every start that fits it. Each handle comes from
/// the JVM, by a field or an element of the one before.
std::vector<jobject> follow_path(const Java& java, const Message& request);
/// All as of the same collection.
void list_addresses(const Java& java, const Host& host, const std::vector<jobject>& objects, Message& reply);

/// The result of `toString()`, or the nearest to it for an object that the program is changing.
std::string object_text(const Java& java, jobject object);
void show_object(const Java& java, jobject object, Message& reply);

/// The `main` of a `run` or `bg` request, with its arguments.
class MainMethod {
 public:
  MainMethod(const Java& java, const Message& request);

  void call() const;
  /// An exception goes to the thread's handler, as it would for any thread of the program.
  void call_as_thread() const;

 private:
  const Java& java_;
  std::string name_;
  jclass type_ = nullptr;
  jmethodID method_ = nullptr;
  jobjectArray arguments_ = nullptr;
};

}  // namespace heapreel::live
