// Whether the agent may take the memory for an image of eden, without being what gets the JVM killed.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace heapreel::agent {

struct HeapSizes {
  std::uint64_t largest = 0;
  std::uint64_t committed = 0;
};

class MemoryRoom {
 public:
  /// `root` is where `proc` and `sys` are.
  explicit MemoryRoom(const std::filesystem::path& root = "/");

  /// Holds the image against the machine's memory and each control group's limit, as they are now. The agent
  /// already has `held` bytes of it.
  bool fits(std::uint64_t image_bytes, std::uint64_t held, HeapSizes heap) const;

 private:
  std::filesystem::path root_;
  std::vector<std::filesystem::path> groups_;
};

/// The folders of this process's control group for a controller and of those above it, in version 1 or 2.
std::vector<std::filesystem::path> control_groups(const std::string& controller,
                                                  const std::filesystem::path& root = "/");

}  // namespace heapreel::agent
