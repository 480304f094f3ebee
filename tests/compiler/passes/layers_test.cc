// What the passes do for networks.
#include <gtest/gtest.h>

#include <string>

#include "compiler/passes/passes.h"
#include "compiler/passes/pipeline.h"
#include "tests/compiler/passes/pass_test_util.h"

namespace dy2st::passes::test {
namespace {

bool optimize_all(ir::Graph& graph) {
  optimize(graph);
  return true;
}

const std::string kOperands = R"(
  %zero = constant 0 : float32[]
  %x = reshape %v {1, 3, 2} : float32[1,3,2]
  %part = slice %v {0, 1, 4} : float32[4]
  %w = reshape %part {2, 2, 1} : float32[2,2,1])";

std::string convolve(const std::string& x, bool is_rectified) {
  return " = convolve " + x + ", %w {1, 0, " + (is_rectified ? "1" : "0") +
         ", 1, 1, 0, 1, 1, 0, 1, 1, 0, 1, 3, 2} : float32[1,3,2] ";
}

TEST(Layers, KeepTheirLayoutAndTakeInTheirRelu) {
  expect_rewrite(optimize_all,
                 kOperands + " %a" + convolve("%x", false) + R"(
    %first = permute %a {0, 2, 1} : float32[1,2,3]
    %relu = maximum %first, %zero : float32[1,2,3]
    %last = permute %relu {0, 2, 1} : float32[1,3,2]
    %b)" + convolve("%last", false) +
                     R"(
    %second = permute %b {0, 2, 1} : float32[1,2,3]
    %residual = add %second, %relu : float32[1,2,3]
    yield %residual)",
                 kOperands.substr(kOperands.find("%x")) + " %a" + convolve("%x", true) + "%b" +
                     convolve("%a", false) + R"(
    %sum = add %b, %a : float32[1,3,2]
    %residual = permute %sum {0, 2, 1} : float32[1,2,3]
    yield %residual)");
}

TEST(Layers, AConvolutionWithAnotherReaderIsNotRectified) {
  expect_no_change(fuse_rectifiers,
                   kOperands + " %a" + convolve("%x", false) +
                       "%relu = maximum %a, %zero : float32[1,3,2] yield %relu, %a");
}

TEST(Layers, OnlyATransposeThatNothingFusesWithIsCopied) {
  const std::string wide = "%wide = broadcast %v {1000, 6} : float32[1000,6] ";
  const std::string turn = " %wide {1, 0} : float32[6,1000] ";
  expect_rewrite(copy_transposes, wide + "%t = permute" + turn + "yield %t",
                 wide + "%t = transpose" + turn + "yield %t");
  expect_no_change(copy_transposes,
                   wide + "%t = permute" + turn + "%a = abs %t : float32[6,1000] yield %a");
}

}  // namespace
}  // namespace dy2st::passes::test
