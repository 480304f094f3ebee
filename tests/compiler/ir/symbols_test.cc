#include "compiler/ir/symbols.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "compiler/ir/text.h"
#include "compiler/ir/verifier.h"
#include "dy2st/error.h"

namespace dy2st::ir {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Graph graph_of(const std::string& dtype, const std::string& body) {
  Graph graph =
      parse("graph(%0 : int64[], %1 : int64[], %2 : " + dtype + "[$0,$1~512]) {" + body + "}");
  verify(graph);
  return graph;
}

TEST(Symbols, RoundTripThroughText) {
  const std::string text = R"(graph(%0 : int64[], %1 : int64[], %2 : float32[$0,$1~512]) {
  %3 = slice %2 {$1~512, 1, 1, 0, 1, $0} : float32[1,$0]
  %4 = call %3 {0} "ask" : int64[?]
  yield %4
}
)";
  EXPECT_EQ(print(parse(text)), text);
  EXPECT_THAT([] { parse("graph(%0 : bool[$0~4000000000]) { yield }"); },
              ThrowsMessage<Error>(HasSubstr("a smaller number")));
}

TEST(Symbols, MustBeIntegerArguments) {
  for (const char* body : {"%3 = iota {$2} : int64[$2] yield",
                           "%3 = slice %2 {$7, 1, 1, 0, 1, 1} : bool[1,1] yield"}) {
    EXPECT_THAT([&] { graph_of("bool", body); },
                ThrowsMessage<Error>(HasSubstr("a symbol is no int64[] argument")));
  }
}

TEST(SymbolLimits, OnlyOneThatFollowsAFloatSumCannotBeOne) {
  const SymbolLimits down(graph_of("float32", "%3 = sum %2 {0} : float32[$1~512] yield %3"));
  EXPECT_TRUE(down.allows(0, 1));
  EXPECT_FALSE(down.allows(1, 1));
  EXPECT_TRUE(down.allows(1, 0));
  EXPECT_FALSE(down.allows(0, runtime::kLargestSymbol + 1));
  EXPECT_TRUE(
      SymbolLimits(graph_of("float32", "%3 = sum %2 {1} : float32[$0] yield %3")).allows(0, 1));
  EXPECT_TRUE(
      SymbolLimits(graph_of("int32", "%3 = sum %2 {0} : int32[$1~512] yield %3")).allows(1, 1));
}

}  // namespace
}  // namespace dy2st::ir
