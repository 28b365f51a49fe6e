// A local string stream. Its text and its format belong to the host, as a string's text does.
#pragma once

#include "graph/staging/held.hpp"

namespace graph::staging {

template <class Stream>
struct TextStream {
  TextStream() { read_locale(); }

  void gl_walk(Walker& walker) const { walker.structure(this, 0); }

  Stream stream;
};

}  // namespace graph::staging
