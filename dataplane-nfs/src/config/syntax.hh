#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace scalims {

/// A fault in a graph. Whoever knows the file's name reports it as FILE:LINE: cause.
class GraphError : public std::runtime_error {
 public:
  GraphError(int line, const std::string& cause) : std::runtime_error(cause), line_(line) {}
  int line() const { return line_; }

 private:
  int line_;
};

/// A run of non-blank characters, or a quoted string with its quotes and escapes resolved.
struct Word {
  std::string text;
  bool quoted = false;
  int line = 0;
};

/// The words between two commas of an element's configuration. Never empty.
using Words = std::vector<Word>;

struct Declaration {
  std::string name;
  std::string class_name;
  std::vector<Words> arguments;
  int line = 0;
};

/// `from[output] -> [input]to`, with elements given by their index among the declarations.
struct Connection {
  size_t from = 0;
  size_t output = 0;
  size_t to = 0;
  size_t input = 0;
  int line = 0;
};

/// What a graph file says, before any element has looked at it.
struct GraphSyntax {
  std::vector<Declaration> declarations;
  std::vector<Connection> connections;
};

}  // namespace scalims
