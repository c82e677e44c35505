// The live channel's transport: lists of strings over a Unix socket. A connection serves one shell command,
// and each reply begins with `ok`, or with `error` and a reason.
//
//   request                         the rest of the reply
//   gc                              COLLECTIONS
//   count                           COLLECTIONS
//   threads                         for each: ID NAME STATE FRAMES, then for each frame METHOD FILE BCI LINE
//   run|bg CLASS ARGUMENT...        nothing; `run` replies when `main` has returned
//   find class|root CLASS STEP...   COLLECTIONS, then the ADDRESS of each object at the end of such a path
//   show N                          after `find`, of the Nth of those: TEXT, then NAME VALUE for each field
//
// COLLECTIONS is how many the agent has recorded. A step is three words: `field CLASS NAME`, `static CLASS
// NAME` or `element CLASS INDEX`.
#pragma once

#include <sys/un.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace heapreel::live {

using Message = std::vector<std::string>;

/// Failures throw std::system_error.
class Connection {
 public:
  explicit Connection(int socket) : socket_(socket) {}
  explicit Connection(const std::filesystem::path& path);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  void send(const Message& message) const;
  /// Empty if the other end has gone, or sent what is no message. A message has at most 64 MiB.
  std::optional<Message> receive() const;
  /// Whether `receive` would find something, waiting this long at most.
  bool is_ready(int milliseconds) const;
  bool is_from_own_user() const;

  /// For a peer with a protocol of its own. `read` is false if the other end goes first.
  void send_bytes(const std::string& bytes) const;
  bool read(void* place, std::size_t bytes) const;

 private:
  int socket_;
};

sockaddr_un socket_address(const std::filesystem::path& path);

}  // namespace heapreel::live
