#include <iostream>

#include "commands/commands.hh"

int main(int argc, char** argv) {
  return scalims::run_command_line({argv + 1, argv + argc}, std::cout, std::cerr);
}
