// Graphs as a picture, in Graphviz's language.
#pragma once

#include <span>
#include <string>

#include "compiler/ir/graph.h"

namespace dy2st::picture {

/// One `digraph`, whose nodes are the steps that the code generator makes of `graphs` as they are.
/// It quotes the source files that it can read.
std::string dot(std::span<const ir::Graph> graphs);

}  // namespace dy2st::picture
