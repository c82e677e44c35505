// Prints the tables of docs/performance.md. Run it on an otherwise idle machine.
#include <fmt/core.h>

#include <algorithm>

#include "tests/bench/measure.h"

int main(int count, char** arguments) try {
  using namespace heapreel::test;
  const std::vector<std::pair<std::string, void (*)()>> parts = {{"workloads", measure_workloads},
                                                                 {"pauses", measure_pauses},
                                                                 {"service", measure_service},
                                                                 {"concurrent", measure_concurrent},
                                                                 {"virtual-threads", measure_virtual_threads},
                                                                 {"scale", measure_scale},
                                                                 {"dump", measure_dump},
                                                                 {"first-use", measure_first_use},
                                                                 {"second-use", measure_second_use},
                                                                 {"idle", measure_idle},
                                                                 {"huge", measure_huge}};
  const Words chosen(arguments + 1, arguments + count);
  for (const std::string& name : chosen) {
    if (std::ranges::none_of(parts, [&](const auto& part) { return part.first == name; })) {
      throw std::runtime_error("there is no part '" + name + "': ./dev lists them");
    }
  }
  for (const auto& [name, measure] : parts) {
    if (chosen.empty() || std::ranges::count(chosen, name) > 0) measure();
  }
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "bench: {}\n", error.what());
  return 1;
}
