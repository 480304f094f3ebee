#include "compiler/ir/text.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>
#include <cstdint>
#include <limits>
#include <random>
#include <string>

#include "compiler/ir/builder.h"
#include "compiler/ir/verifier.h"
#include "compiler/ir/walk.h"
#include "dy2st/error.h"

namespace dy2st::ir {
namespace {

using testing::HasSubstr;

constexpr const char* kEveryKind = R"(graph(%0 : float32[3,?], %1 : bool[], %2 : int64[]) {
  %3 = constant 0.1 : float32[]
  %4 = cast %0 {float64} : float64[3,?]  loc("dir with space/a.cc":12)
  check %1, %2 {7} "index $0 is \"bad\"\n"  loc("a.cc":13)
  %5 = slice %0, %2, %2 {2, -1, 3, ?, 1, ?} : float32[3,?]
  %6, %7 = while (%8 = %5, %9 = %1) : float32[3,?], bool[]  loc("a.cc":14) {
    %10 = cond %9 : float32[3,?] {
      %11 = add %8, %3 : float32[3,?]
      yield %11
    } else {
      %12 = undefined : float32[3,?]
      yield %12
    }
    yield %9, %10, %1
  }
  while () {
    cond %1 {
      yield
    } else {
      yield
    }
    yield %1
  }
  yield %6, %4
}
)";

Graph constant_graph(DType dtype, int64_t bits) {
  Graph graph;
  graph.body.yields = {Builder(graph.body).constant(dtype, bits)};
  return graph;
}

std::string float_text(DType dtype, double value) {
  return print(constant_graph(dtype, std::bit_cast<int64_t>(value)));
}

std::string parse_error(const std::string& text) {
  try {
    parse(text);
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

TEST(IrText, RoundTripsEveryKindOfOperation) {
  const Graph graph = parse(kEveryKind);
  verify(graph);
  EXPECT_EQ(print(graph), kEveryKind);
}

TEST(IrText, CloneIsIndependentOfTheOriginal) {
  const Graph copy = clone(parse(kEveryKind));
  verify(copy);
  EXPECT_EQ(print(copy), kEveryKind);
}

TEST(IrText, CountsOpsInNestedRegions) {
  const OpCounts counts = count_ops(parse(kEveryKind));
  EXPECT_EQ(counts.ops, 10);
  EXPECT_EQ(counts.while_ops, 2);
  EXPECT_EQ(counts.cond_ops, 2);
}

TEST(IrText, TakesNamesAndComments) {
  EXPECT_EQ(
      print(parse("graph(%x : int32[]) { // a comment\n %y = negate %x : int32[] yield %y }")),
      "graph(%0 : int32[]) {\n  %1 = negate %0 : int32[]\n  yield %1\n}\n");
}

TEST(IrText, FloatsAreAsShortAsTheirDtypeAllows) {
  EXPECT_THAT(float_text(float32, 0.1), HasSubstr("constant 0.1 :"));
  EXPECT_THAT(float_text(float64, 0.1F), HasSubstr("constant 0.10000000149011612 :"));
  EXPECT_THAT(float_text(float64, -0.0), HasSubstr("constant -0 :"));
  EXPECT_THAT(float_text(float32, -1e300), HasSubstr("constant -inf :"));
  EXPECT_THAT(float_text(float32, std::numeric_limits<double>::quiet_NaN()),
              HasSubstr("constant nan :"));
}

TEST(IrText, ConstantsKeepEveryBit) {
  const auto expect_round_trip = [](DType dtype, uint64_t bits) {
    const Graph graph = constant_graph(dtype, static_cast<int64_t>(bits));
    EXPECT_EQ(constant_bits(parse(print(graph)).body.yields[0]),
              constant_bits(graph.body.yields[0]))
        << print(graph);
  };
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): failures must repeat.
  for (const DType dtype : {bool_, int32, int64, float32, float64}) {
    // Zeros, denormals of both widths, infinity, and NaNs with a sign or a payload.
    for (const uint64_t high : {0x0000, 0x8000, 0x0001, 0x36a0, 0x7ff0, 0x7ff8, 0xfff8, 0x7ffc}) {
      expect_round_trip(dtype, high << 48);
      expect_round_trip(dtype, (high << 48) + 1);
    }
    for (int i = 0; i < 500; ++i) expect_round_trip(dtype, random());
  }
}

TEST(IrText, ErrorsGiveLineAndColumn) {
  EXPECT_EQ(parse_error(""), "1:1: expected 'graph', found the end");
  EXPECT_EQ(parse_error("graph() {\n  yield %x\n}"), "2:9: %x is not defined");
  EXPECT_EQ(parse_error("graph(%x : int16[]) { yield }"), "1:12: expected a dtype, found 'int16'");
  EXPECT_EQ(parse_error("graph(%x : bool[], %x : bool[])"), "1:20: %x is defined twice");
  EXPECT_EQ(parse_error("graph(%x : bool[2x])"), "1:17: expected a number, found '2x'");
  EXPECT_EQ(parse_error("graph() { frob }"),
            "1:11: expected an operation or 'yield', found 'frob'");
  EXPECT_EQ(parse_error("graph() { check {0} \"oops }"), "1:21: this string does not end");
  EXPECT_EQ(parse_error("graph() { constant 1 }"), "1:20: a constant has one result");
  EXPECT_EQ(parse_error("graph() { %r = while () }"),
            "1:22: a while has one result for each argument");
  EXPECT_EQ(parse_error("graph() { yield } more"), "1:19: expected the end, found 'more'");
}

TEST(IrText, RefusesEveryTruncation) {
  const std::string text = kEveryKind;
  for (size_t length = 0; length < text.rfind('}'); ++length) {
    EXPECT_THROW(parse(text.substr(0, length)), Error) << length;
  }
}

}  // namespace
}  // namespace dy2st::ir
