#include "analysis/shell/session.h"

#include <thread>

#include "analysis/cli/parameters.h"
#include "analysis/shell/interruption.h"
#include "tracing/format/errors.h"

namespace heapreel::shell {
namespace {

void pause() {
  check_interruption();
  std::this_thread::sleep_for(std::chrono::milliseconds(10));
}

/// The agent writes in the background, so a new trace may not have its header yet.
std::unique_ptr<Input> open_when_begun(LiveJvm& jvm, Console& console) {
  for (;; pause()) {
    const bool is_growing = jvm.is_recording();
    try {
      InputOptions options = input_options_from({}, console);
      options.cache = nullptr;  // A live JVM's states are soon out of date, and its trace is usually deleted.
      return std::make_unique<Input>(jvm.trace(), options);
    } catch (const InputError&) {
      if (!is_growing) throw;
    }
  }
}

/// Returns how many collections there are, having asked for one if there was none.
std::uint64_t first_collections(LiveJvm& jvm, Console& console) {
  try {
    const LiveClient client = jvm.connect();
    if (const std::uint64_t collections = client.collections(); collections != 0) return collections;
    console.say("asking for a collection, to have a first state");
    return client.collect();
  } catch (const InputError&) {
  } catch (const std::system_error&) {
  }
  // The program is exiting already. The agent records one last collection as it does.
  return 1;
}

}  // namespace

Session::Session(const Arguments& arguments, LiveJvm* jvm, Console& console) : jvm_(jvm) {
  if (jvm == nullptr) {
    input_ = std::make_unique<Input>(arguments.text("TRACE"), input_options_from(arguments, console));
    if (input_->is_dump()) console.say(hprof::describe_layout(input_->dump().info));
    console.warn(input_->caveats());
  } else {
    const std::uint64_t collections = first_collections(*jvm, console);
    input_ = open_when_begun(*jvm, console);
    await(collections);
  }
}

LiveClient Session::connect() {
  if (jvm_ == nullptr)
    throw UsageError(
        "this needs a running JVM: use 'heapreel shell --pid PID' or 'heapreel shell -- java ...'");
  return jvm_->connect();
}

void Session::collect() { await(connect().collect()); }

State Session::await(std::uint64_t collections) {
  for (;; pause()) {
    const bool is_growing = is_live();
    input_->refresh();
    if (input_->recording().collections().size() >= collections)
      return after(static_cast<GcIndex>(collections - 1));
    if (!is_growing) throw InputError("the recording ended before the collection was written");
  }
}

}  // namespace heapreel::shell
