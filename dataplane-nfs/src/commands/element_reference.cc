#include <ostream>

#include "commands/commands.hh"
#include "elements/catalog.hh"

namespace scalims {
namespace {

std::string_view describe(Shape shape) {
  switch (shape) {
    case Shape::kSource:
      return "No input, one output.";
    case Shape::kSink:
      return "One input, no output.";
    case Shape::kThrough:
      return "One input, one output.";
    case Shape::kFilter:
      break;
  }
  return "One input, one output. If output 1 is connected too, it gets the packets that would be "
         "dropped.";
}

}  // namespace

void write_element_reference(std::ostream& out) {
  out << "# Elements\n\n"
         "The elements that a graph can use. [Network functions](network-functions.md) explains "
         "graphs.\nThis page is the output of `scalims-nf elements`; its text is in each element's "
         "source file.\n";
  for (const ElementClass* kind : kElementClasses) {
    out << "\n## " << kind->name << "\n\n```\n"
        << kind->example << "\n```\n\n"
        << kind->manual << "\n\n"
        << describe(kind->shape) << "\n";
  }
  out << "\n## Drop causes\n\n"
         "Every dropped packet is counted under one of these names. `overloadDrops` is the sum of "
         "those\nmarked as overload.\n\n"
         "| Name | Overload | Meaning |\n|---|---|---|\n";
  for (const DropCause& cause : kDropCauses) {
    out << "| `" << cause.name << "` | " << (cause.overload ? "yes" : "no") << " | "
        << cause.meaning << " |\n";
  }
}

}  // namespace scalims
