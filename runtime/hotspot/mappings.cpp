#include "runtime/hotspot/mappings.h"

#include <fstream>
#include <sstream>
#include <string>

namespace heapreel::hotspot {

std::vector<Mapping> mappings_in(Range range) {
  std::vector<Mapping> mappings;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    std::istringstream words(line);
    std::uint64_t begin = 0, end = 0;
    char dash = 0;
    std::string access;
    words >> std::hex >> begin >> dash >> end >> access;
    if (Address{end} > range.begin && Address{begin} < range.end)
      mappings.push_back({{Address{begin}, Address{end}}, access.ends_with('p')});
  }
  return mappings;
}

}  // namespace heapreel::hotspot
