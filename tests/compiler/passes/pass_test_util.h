#pragma once

#include <gtest/gtest.h>

#include <string>

#include "compiler/ir/text.h"
#include "compiler/ir/verifier.h"

namespace dy2st::passes::test {

using Pass = bool (*)(ir::Graph& graph);

/// A graph whose body may use these arguments.
inline ir::Graph graph_of(const std::string& body) {
  ir::Graph graph = ir::parse(
      "graph(%c : bool[], %d : bool[], %i : int64[], %f : float32[], %v : float32[6],"
      "      %m : float32[2,3], %n : int32[6], %any : float32[?]) {" +
      body + "}");
  ir::verify(graph);
  return graph;
}

inline void expect_rewrite(Pass pass, const std::string& before, const std::string& after) {
  ir::Graph graph = graph_of(before);
  EXPECT_TRUE(pass(graph)) << before;
  ir::verify(graph);
  EXPECT_EQ(ir::print(graph), ir::print(graph_of(after)));
}

inline void expect_no_change(Pass pass, const std::string& body) {
  ir::Graph graph = graph_of(body);
  EXPECT_FALSE(pass(graph)) << body;
  EXPECT_EQ(ir::print(graph), ir::print(graph_of(body)));
}

}  // namespace dy2st::passes::test
