#include "analysis/explorer/server.h"

#include <fmt/format.h>
#include <httplib.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstring>
#include <nlohmann/json.hpp>

#include "analysis/output/formats.h"
#include "analysis/report/page.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr const char* loopback = "127.0.0.1";
/// A question holds a thread while it waits for its turn, and a browser asks six at a time.
constexpr std::size_t threads = 32;
constexpr std::size_t most_request_bytes = 1 << 20;
constexpr Clock::duration progress_interval = 100ms;

std::string new_secret() {
  std::array<unsigned char, 16> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0)
    throw InputError(fmt::format("cannot make a secret: {}", std::strerror(errno)));
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

/// Takes the same time wherever the first difference is.
bool starts_with_secret(std::string_view text, std::string_view secret) {
  if (text.size() < secret.size()) return false;
  int difference = 0;
  for (std::size_t index = 0; index < secret.size(); ++index) difference |= text[index] ^ secret[index];
  return difference == 0;
}

Question question_in(const std::string& name, const std::string& body) {
  // The callback keeps nothing that is nested.
  const auto is_flat = [](int depth, nlohmann::json::parse_event_t, nlohmann::json&) { return depth <= 1; };
  try {
    return {name, nlohmann::json::parse(body, is_flat).get<std::map<std::string, std::string>>()};
  } catch (const nlohmann::json::exception&) {
    throw UsageError("a question's parameters must be a JSON object of strings");
  }
}

/// The last line of a reply.
std::string outcome_of(const std::function<std::string()>& answer) {
  const auto error = [](const std::string& text) { return to_json(Record{{"error", text}}); };
  try {
    return R"({"answer":)" + answer() + "}";
  } catch (const Cancelled&) {
    return error("the question was cancelled");
  } catch (const std::bad_alloc&) {
    return error("heapreel ran out of memory");
  } catch (const std::exception& failure) {
    return error(failure.what());
  }
}

}  // namespace

ExplorerServer::ExplorerServer(Explorer& explorer, std::uint16_t port)
    : explorer_(explorer), secret_(new_secret()), server_(std::make_unique<httplib::Server>()) {
  using httplib::Request;
  using httplib::Response;
  httplib::Server& server = *server_;
  server.new_task_queue = [] { return new httplib::ThreadPool(threads); };
  // The library's default lets a second program listen on the same port, and take some of the requests.
  server.set_socket_options([](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  server.set_tcp_nodelay(true).set_keep_alive_max_count(1).set_keep_alive_timeout(1);
  server.set_payload_max_length(most_request_bytes);
  server.set_default_headers({{"Cache-Control", "no-store"},
                              {"Referrer-Policy", "same-origin"},
                              {"X-Content-Type-Options", "nosniff"},
                              {"X-Frame-Options", "DENY"}});
  server.set_pre_routing_handler([this](const Request& request, Response& response) {
    const std::string reason = why_refused(request);
    if (reason.empty()) return httplib::Server::HandlerResponse::Unhandled;
    response.status = 403;
    response.set_content("heapreel refuses this request: " + reason + ".\n", "text/plain");
    return httplib::Server::HandlerResponse::Handled;
  });
  server.Get("/" + secret_,
             [this](const Request&, Response& response) { response.set_redirect("/" + secret_ + "/"); });
  server.Get("/" + secret_ + "/", [](const Request&, Response& response) {
    response.set_content(served_page(), "text/html; charset=utf-8");
  });
  server.Post("/" + secret_ + "/ask/([a-z]{1,20})",
              [this](const Request& request, Response& response) { ask(request, response); });

  port_ = port == 0 ? server.bind_to_any_port(loopback) : server.bind_to_port(loopback, port) ? port : -1;
  if (port_ < 0) throw InputError(fmt::format("cannot listen on port {}: {}", port, std::strerror(errno)));
  listener_ = std::thread([&server] { server.listen_after_bind(); });
  // Until then, `stop` would do nothing.
  while (!server.is_running()) std::this_thread::sleep_for(1ms);
}

ExplorerServer::~ExplorerServer() {
  is_stopping_ = true;
  server_->stop();
  listener_.join();
}

std::string ExplorerServer::url() const { return fmt::format("http://{}:{}/{}/", loopback, port_, secret_); }

std::string ExplorerServer::why_refused(const httplib::Request& request) const {
  const std::string host = request.get_header_value("Host");
  // A browser leaves out the usual port.
  const std::string port = port_ == 80 ? "" : fmt::format(":{}", port_);
  if (host != loopback + port && host != "localhost" + port) return "its Host is not this server";
  if (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host)
    return "it comes from another site";
  if (!starts_with_secret(request.path, "/" + secret_))
    return "it lacks the secret. Use the whole URL that 'heapreel open' printed";
  return "";
}

void ExplorerServer::ask(const httplib::Request& request, httplib::Response& response) {
  const auto reply = [this, name = request.matches[1].str(), body = request.body](std::size_t /*offset*/,
                                                                                  httplib::DataSink& sink) {
    const auto send = [&](std::string line) {
      line += '\n';
      return sink.is_writable() && sink.write(line.data(), line.size());
    };
    std::string last_work;
    Clock::time_point last_sent;
    const auto listener = [&](const std::string& work, std::size_t done, std::size_t total) {
      if (work == last_work && Clock::now() - last_sent < progress_interval) return;
      last_work = work;
      last_sent = Clock::now();
      const Record progress{{"work", work}, {"done", done}, {"total", total}};
      if (is_stopping_ || !send(to_json(Record{{"progress", progress}}))) throw Cancelled();
    };
    const bool is_sent =
        send(outcome_of([&] { return explorer_.answer(question_in(name, body), listener); }));
    sink.done();
    return is_sent;
  };
  response.set_chunked_content_provider("application/x-ndjson", reply);
}

}  // namespace heapreel
