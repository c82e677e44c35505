// Serves the page and its questions over HTTP, on the loopback interface alone.
//
//   GET  /SECRET/           the page
//   POST /SECRET/ask/NAME   a question, with its parameters as a JSON object of strings
//
// The reply to a question is lines of JSON: any number of {"progress": ...}, and then {"answer": ...} or
// {"error": ...}. Closing the connection cancels the question.
//
// Any other user of the machine can connect, and any web page can make a browser send requests here. So a
// request must have the secret, a Host that names this server, and no Origin but its own.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <thread>

#include "analysis/explorer/explorer.h"

namespace httplib {
class Server;
struct Request;
struct Response;
}  // namespace httplib

namespace heapreel {

class ExplorerServer {
 public:
  /// Serves on threads of its own. `port` 0 takes a free one. Throws InputError if it cannot listen.
  ExplorerServer(Explorer& explorer, std::uint16_t port);
  ExplorerServer(const ExplorerServer&) = delete;
  ExplorerServer& operator=(const ExplorerServer&) = delete;
  /// Cancels the questions that are being answered, and waits for them.
  ~ExplorerServer();

  std::string url() const;

 private:
  /// Empty if the request may pass.
  std::string why_refused(const httplib::Request& request) const;
  void ask(const httplib::Request& request, httplib::Response& response);

  Explorer& explorer_;
  std::string secret_;
  int port_ = 0;
  std::atomic<bool> is_stopping_ = false;
  std::unique_ptr<httplib::Server> server_;
  std::thread listener_;
};

}  // namespace heapreel
