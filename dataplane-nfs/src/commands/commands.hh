#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "runtime/runtime.hh"

namespace scalims {

/// Runs `scalims-nf` with the arguments that follow the program's name, and returns its exit
/// status. A failure is one line on `err`.
int run_command_line(const std::vector<std::string>& words, std::ostream& out, std::ostream& err);

/// Reads and configures a graph file. Throws GraphError, also if the file cannot be read.
Graph load_graph(const std::string& path);

/// Forwards packets between interfaces until SIGTERM or SIGINT.
void run_instance(Graph graph, const RuntimeOptions& options,
                  const std::vector<std::string>& interface_names, const std::string& control_path);

/// Runs a graph on a capture. Alerts, and then the statistics, go to `out`.
void replay_capture(Graph graph, const std::string& input_path, const std::string& output_path,
                    std::ostream& out);

/// The element reference, in Markdown.
void write_element_reference(std::ostream& out);

}  // namespace scalims
