#include "analysis/cli/attached_recording.h"

#include "tracing/format/errors.h"

namespace heapreel {

AttachedRecording::AttachedRecording(const TargetJvm& jvm, PlaceFrom place_from, const Arguments& arguments,
                                     Console& console)
    : console_(console),
      place_(place_from(arguments)),
      attachment_(jvm, find_agent(), [&console](const std::string& note) { console.say(note); }) {}

void AttachedRecording::start(AgentSettings settings) {
  settings.output = place_.path();
  attachment_.start(std::move(settings), [this] { return is_interrupted(); });
}

bool AttachedRecording::stop() {
  attachment_.stop([this] { return is_interrupted(); });
  const std::string failure = attachment_.failure();
  if (!failure.empty()) console_.say("the recording ended early: " + failure);
  if (place_.written().empty()) throw InputError("no trace was written");
  return failure.empty();
}

}  // namespace heapreel
