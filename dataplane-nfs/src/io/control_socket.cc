#include "io/control_socket.hh"

#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <array>
#include <cstdio>
#include <span>

namespace scalims {
namespace {

/// The socket is bound under this suffix and renamed once it listens.
constexpr std::string_view kUnreadySuffix = "~";

Descriptor unix_socket() {
  return Descriptor(check_system(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0),
                                 "cannot create the control socket"));
}

/// Calls bind or connect.
int with_address(int (*call)(int, const sockaddr*, socklen_t), const Descriptor& socket,
                 const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  return call(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address);
}

void remove_dead_socket(const std::string& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0) {
    return;
  }
  if (!S_ISSOCK(status.st_mode)) {
    throw std::runtime_error(path + ": exists and is not a socket");
  }
  if (with_address(connect, unix_socket(), path) == 0 || errno != ECONNREFUSED) {
    throw std::runtime_error(path + ": another process is using this control socket");
  }
  check_system(unlink(path.c_str()), path);
}

}  // namespace

void ControlSocket::clear_path(const std::string& path) {
  constexpr size_t kMaxPathBytes = sizeof(sockaddr_un::sun_path) - 1 - kUnreadySuffix.size();
  if (path.size() > kMaxPathBytes) {
    throw std::runtime_error(path + ": a socket's path has at most " +
                             std::to_string(kMaxPathBytes) + " bytes");
  }
  remove_dead_socket(path);
  remove_dead_socket(path + std::string(kUnreadySuffix));
}

ControlSocket::ControlSocket(std::string path, Handler handler)
    : path_(std::move(path)),
      handler_(std::move(handler)),
      listener_(unix_socket()),
      events_(check_system(epoll_create1(EPOLL_CLOEXEC), path_)) {
  clear_path(path_);
  const std::string unready = path_ + std::string(kUnreadySuffix);
  check_system(with_address(bind, listener_, unready), path_);
  check_system(chmod(unready.c_str(), S_IRUSR | S_IWUSR), path_);
  check_system(listen(listener_.get(), kMaxClients), path_);
  watch(EPOLL_CTL_ADD, listener_.get(), EPOLLIN);
  check_system(std::rename(unready.c_str(), path_.c_str()), path_);
}

ControlSocket::~ControlSocket() {
  unlink(path_.c_str());
}

void ControlSocket::serve() {
  std::array<epoll_event, kMaxClients + 1> ready;  // NOLINT(*-member-init): filled by the kernel.
  const int count = epoll_wait(events_.get(), ready.data(), ready.size(), 0);
  bool connecting = false;
  for (const epoll_event& event :
       std::span(ready).first(count > 0 ? static_cast<size_t>(count) : 0)) {
    if (event.data.fd == listener_.get()) {
      connecting = true;
    } else {
      serve_client(event.data.fd);
    }
  }
  // Last, so that clients that have left do not count against the limit.
  if (connecting) {
    accept_clients();
  }
}

void ControlSocket::accept_clients() {
  for (size_t accepted = 0; accepted <= kMaxClients; ++accepted) {
    Descriptor socket(accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    const int number = socket.get();
    if (number < 0) {
      return;
    }
    if (clients_.size() == kMaxClients) {
      constexpr std::string_view kRefusal = "{\"error\":\"too many clients\"}\n";
      send(number, kRefusal.data(), kRefusal.size(), MSG_NOSIGNAL);
      continue;
    }
    watch(EPOLL_CTL_ADD, number, EPOLLIN);
    clients_[number].socket = std::move(socket);
    serve_client(number);
  }
}

void ControlSocket::serve_client(int socket) {
  Client& client = clients_.at(socket);
  read_requests(client);
  if (!client.unsent.empty()) {
    const ssize_t sent = send(socket, client.unsent.data(), client.unsent.size(), MSG_NOSIGNAL);
    if (sent >= 0) {
      client.unsent.erase(0, static_cast<size_t>(sent));
    } else if (errno != EAGAIN) {
      client.unsent.clear();  // The client has gone; its requests still count.
    }
  }
  if (client.unsent.size() > kMaxUnsentBytes || (client.input_ended && client.unsent.empty())) {
    clients_.erase(socket);
    return;
  }
  watch(EPOLL_CTL_MOD, socket,
        (client.input_ended ? 0U : EPOLLIN) | (client.unsent.empty() ? 0U : EPOLLOUT));
}

void ControlSocket::read_requests(Client& client) {
  // More than a socket's buffer holds, yet a client that never pauses cannot starve the packets.
  constexpr size_t kMaxReads = 64;
  std::array<char, 4096> buffer{};
  for (size_t reads = 0; reads < kMaxReads && !client.input_ended; ++reads) {
    const ssize_t received = recv(client.socket.get(), buffer.data(), buffer.size(), 0);
    if (received < 0 && errno == EAGAIN) {
      return;
    }
    if (received <= 0) {
      client.input_ended = true;
      if (!client.line.empty()) {
        answer_line(client);
      }
      return;
    }
    for (const char c : std::span(buffer).first(static_cast<size_t>(received))) {
      if (c == '\n') {
        answer_line(client);
      } else if (client.line.size() <= kMaxLineBytes) {
        client.line += c;
      }
    }
  }
}

void ControlSocket::answer_line(Client& client) {
  client.unsent +=
      client.line.size() > kMaxLineBytes
          ? R"({"error":"the request is over )" + std::to_string(kMaxLineBytes) + R"( bytes"})"
          : handler_(client.line);
  client.unsent += '\n';
  client.line.clear();
}

void ControlSocket::watch(int operation, int socket, uint32_t events) const {
  epoll_event event{.events = events, .data = {.fd = socket}};
  check_system(epoll_ctl(events_.get(), operation, socket, &event), path_);
}

}  // namespace scalims
