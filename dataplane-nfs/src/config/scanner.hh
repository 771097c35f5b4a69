#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/syntax.hh"

namespace scalims {

/// The lexical level of Click's language. Every method first skips blanks and comments.
class Scanner {
 public:
  /// Accepts a UTF-8 byte-order mark and any style of line ending.
  explicit Scanner(std::string_view text);

  bool at_end();
  int line();

  /// Consumes `symbol` if it comes next.
  bool accept(std::string_view symbol);
  void expect(std::string_view symbol);

  /// A name or a number. `expected` describes it for the error when something else comes next.
  std::string identifier(std::string_view expected);

  /// The arguments in parentheses, or none if no parenthesis comes next.
  std::vector<Words> arguments();

 private:
  std::string_view rest() const { return std::string_view(text_).substr(position_); }
  bool at_comment() const { return rest().starts_with("//") || rest().starts_with("/*"); }
  void advance(size_t count);
  void skip_blanks();
  Word bare_word();
  Word quoted_word();
  char escaped_character();
  [[noreturn]] void fail_expecting(std::string_view expected);

  std::string text_;
  size_t position_ = 0;
  int line_ = 1;
};

}  // namespace scalims
