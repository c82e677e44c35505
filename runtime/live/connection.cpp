#include "runtime/live/connection.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <system_error>

namespace heapreel::live {
namespace {

constexpr std::size_t largest_message = std::size_t{64} << 20;

void append_number(std::string& bytes, std::size_t number) {
  const auto narrow = static_cast<std::uint32_t>(number);
  bytes.append(reinterpret_cast<const char*>(&narrow), sizeof(narrow));
}

}  // namespace

sockaddr_un socket_address(const std::filesystem::path& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.native().size() >= sizeof(address.sun_path))
    throw std::system_error(ENAMETOOLONG, std::generic_category(), path.string());
  path.native().copy(address.sun_path, sizeof(address.sun_path));
  return address;
}

Connection::Connection(const std::filesystem::path& path)
    : Connection(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const sockaddr_un address = socket_address(path);
  if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot reach the JVM");
  }
}

Connection::~Connection() { close(socket_); }

void Connection::send(const Message& message) const {
  std::string bytes;
  append_number(bytes, message.size());
  for (const std::string& word : message) {
    append_number(bytes, word.size());
    bytes += word;
  }
  send_bytes(bytes);
}

void Connection::send_bytes(const std::string& bytes) const {
  for (std::size_t sent = 0; sent < bytes.size();) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(::send(socket_, &bytes[sent], bytes.size() - sent, MSG_NOSIGNAL));
    if (count < 0) throw std::system_error(errno, std::generic_category(), "the live channel is closed");
    sent += count;
  }
}

bool Connection::read(void* place, std::size_t bytes) const {
  for (std::size_t taken = 0; taken < bytes;) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(recv(socket_, static_cast<char*>(place) + taken, bytes - taken, 0));
    if (count <= 0) return false;
    taken += count;
  }
  return true;
}

std::optional<Message> Connection::receive() const {
  std::uint32_t words = 0;
  if (!read(&words, sizeof(words))) return std::nullopt;
  Message message;
  for (std::size_t total = 0; message.size() < words;) {
    std::uint32_t length = 0;
    if (!read(&length, sizeof(length))) return std::nullopt;
    total += sizeof(std::string) + length;
    if (total > largest_message || !read(message.emplace_back(length, '\0').data(), length))
      return std::nullopt;
  }
  return message;
}

bool Connection::is_ready(int milliseconds) const {
  pollfd waiting{.fd = socket_, .events = POLLIN};
  return poll(&waiting, 1, milliseconds) > 0;
}

bool Connection::is_from_own_user() const {
  ucred peer{};
  socklen_t size = sizeof(peer);
  return getsockopt(socket_, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

}  // namespace heapreel::live
