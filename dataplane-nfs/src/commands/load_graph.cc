#include <cerrno>
#include <cstdio>
#include <system_error>

#include "commands/commands.hh"
#include "elements/catalog.hh"

namespace scalims {

Graph load_graph(const std::string& path) {
  constexpr size_t kMaxGraphBytes = size_t{1} << 20;
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  std::string text(kMaxGraphBytes + 1, '\0');
  if (file) {
    text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  }
  if (!file || std::ferror(file.get()) != 0) {
    throw GraphError(1, "cannot read the graph: " + std::generic_category().message(errno));
  }
  if (text.size() > kMaxGraphBytes) {
    throw GraphError(1, "a graph file has at most 1 MiB");
  }
  return {text, kElementClasses};
}

}  // namespace scalims
