#pragma once

#include <array>

namespace graphlift {

struct GraphCommand {
  const char *name, *summary, *example;
};

/// The commands that `graphlift-graphs` carries out.
inline constexpr std::array<GraphCommand, 4> kGraphCommands{{
    {"show", "Print or draw a saved graph", "\n  graphlift show f.graph --format svg -o f.svg    Draw a saved graph"},
    {"run", "Run a saved graph on .npy files",
     "\n  graphlift run f.graph a.npy b.npy -o results/   Write out0.npy, out1.npy, ..."},
    {"export", "Convert a saved graph to ONNX",
     "\n  graphlift export f.graph -o f.onnx              Convert it to ONNX"},
    {"advise", "Say which annotations pay, from a profile",
     "\n  graphlift advise profile.json --html page.html  After GRAPH_PROFILE=profile.json ./app"},
}};

/// The one of `graphlift-compile`.
inline constexpr GraphCommand kCompileCommand{
    "compile", "Compile a saved graph to an object file and a C header",
    "\n  graphlift compile f.graph -o out/f              Write out/f.o and out/f.h"};

}  // namespace graphlift
