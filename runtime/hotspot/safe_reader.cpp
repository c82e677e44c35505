#include "runtime/hotspot/safe_reader.h"

#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <system_error>

#include "runtime/capture/memory.h"

namespace heapreel::hotspot {

SafeReader::SafeReader() {
  if (pipe2(pipe_.data(), O_CLOEXEC | O_NONBLOCK) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot open a pipe");
  }
}

SafeReader::~SafeReader() {
  for (const int end : pipe_) close(end);
}

// A write is cut short where the pipe is full, and at a page that is not mapped.
bool SafeReader::copy(Address address, void* target, std::size_t bytes) const {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t written =
        address == Address::null ? -1 : write(pipe_[1], pointer_to(address + done), bytes - done);
    if (written <= 0 || ::read(pipe_[0], static_cast<char*>(target) + done, written) != written) return false;
    done += written;
  }
  return true;
}

bool SafeReader::gather(std::span<const Address> addresses, std::uint64_t* words) const {
  std::array<iovec, PIPE_BUF / word_bytes> parts{};
  for (std::size_t first = 0; first < addresses.size(); first += parts.size()) {
    const std::size_t count = std::min(parts.size(), addresses.size() - first);
    for (std::size_t index = 0; index < count; ++index) {
      parts[index] = {const_cast<void*>(pointer_to(addresses[first + index])), word_bytes};
      __builtin_prefetch(parts[index].iov_base);
    }
    const ssize_t written = writev(pipe_[1], parts.data(), static_cast<int>(count));
    if (written <= 0 || ::read(pipe_[0], words + first, written) != static_cast<ssize_t>(count * word_bytes))
      return false;
  }
  return true;
}

}  // namespace heapreel::hotspot
