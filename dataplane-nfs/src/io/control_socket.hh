#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "io/descriptor.hh"

namespace scalims {

/// A Unix stream socket on which each line from a client gets one line in reply. It never blocks,
/// and no client can make it hold more than a bounded amount of memory.
class ControlSocket {
 public:
  static constexpr size_t kMaxClients = 64;
  static constexpr size_t kMaxLineBytes = 16'384;
  /// A client that leaves this much unread is disconnected.
  static constexpr size_t kMaxUnsentBytes = size_t{1} << 20;

  /// From a request to its reply, both without the newline.
  using Handler = std::function<std::string(std::string_view)>;

  /// Removes a socket that a dead process left at `path`. Throws if the path cannot be used.
  static void clear_path(const std::string& path);

  /// The socket accepts connections from the moment `path` exists.
  ControlSocket(std::string path, Handler handler);
  ControlSocket(const ControlSocket&) = delete;
  ControlSocket& operator=(const ControlSocket&) = delete;
  ~ControlSocket();

  /// Readable when serve() has work.
  int descriptor() const { return events_.get(); }

  /// Answers every request that has arrived, those of clients not yet accepted included.
  void serve();

 private:
  struct Client {
    Descriptor socket;
    /// The request so far. It stops growing one byte past the limit.
    std::string line;
    std::string unsent;
    bool input_ended = false;
  };

  void accept_clients();
  void serve_client(int socket);
  void read_requests(Client& client);
  void answer_line(Client& client);
  void watch(int operation, int socket, uint32_t events) const;

  std::string path_;
  Handler handler_;
  Descriptor listener_;
  Descriptor events_;
  std::map<int, Client> clients_;
};

}  // namespace scalims
