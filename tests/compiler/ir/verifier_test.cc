#include "compiler/ir/verifier.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <utility>

#include "compiler/ir/builder.h"
#include "compiler/ir/text.h"
#include "dy2st/error.h"

namespace dy2st::ir {
namespace {

using testing::HasSubstr;

std::string verdict(const Graph& graph) {
  try {
    verify(graph);
  } catch (const Error& error) {
    return error.what();
  }
  return "valid";
}

Graph with_body(const std::string& body) {
  return parse("graph(%c : bool[], %x : float32[3], %any : float32[?]) {" + body + " yield }");
}

std::string verdict(const std::string& body) { return verdict(with_body(body)); }

TEST(Verifier, NamesTheOperation) {
  EXPECT_EQ(verdict(R"(%y = add %x, %x : float32[4] loc("a.cc":3))"),
            "invalid graph: the result is float32[4], not float32[3] in "
            "`%3 = add %1, %1 : float32[4]  loc(\"a.cc\":3)`");
}

TEST(Verifier, AppliesTheTypeRules) {
  EXPECT_THAT(verdict("%y = add %x, %c : float32[3]"), HasSubstr("the dtypes differ"));
  EXPECT_THAT(verdict("negate %x"), HasSubstr("the number of results is 0, not 1"));
  EXPECT_THAT(verdict("%y = undefined : bool[-2]"), HasSubstr("an extent is negative"));
  EXPECT_THAT(verdict("%y = undefined %x : bool[]"), HasSubstr("number of operands is 1, not 0"));
}

TEST(Verifier, ConstantsHaveRankZeroAndFitTheirDtype) {
  EXPECT_THAT(verdict("%k = constant 1 : int32[2]"), HasSubstr("is int32[2], not int32[]"));
  EXPECT_THAT(verdict("%k = constant 2 : bool[]"), HasSubstr("does not fit"));
  EXPECT_THAT(verdict("%k = constant 2147483648 : int32[]"), HasSubstr("does not fit"));
  EXPECT_THAT(verdict("%k = constant 0x3fb999999999999a : float32[]"), HasSubstr("does not fit"));
}

TEST(Verifier, ChecksTakeAConditionAndIntegerDetails) {
  EXPECT_THAT(verdict(R"(check {0} "")"), HasSubstr("the condition is missing"));
  EXPECT_THAT(verdict(R"(check %c "")"), HasSubstr("the number of attributes is 0, not 1"));
  EXPECT_THAT(verdict(R"(check %x {0} "")"), HasSubstr("condition is float32[3], not bool[]"));
  EXPECT_THAT(verdict(R"(check %c, %c {0} "")"), HasSubstr("a detail is bool[], not int64[]"));
}

TEST(Verifier, ValuesDoNotLeaveTheirRegion) {
  const std::string branch = "cond %c { %y = negate %x : float32[3] yield } else {";
  EXPECT_THAT(verdict(branch + "yield } %z = negate %y : float32[3]"),
              HasSubstr("an operand is not in scope in `%4 = negate"));
  EXPECT_THAT(verdict(branch + "yield %y }"),
              HasSubstr("a yielded value is not in scope in `cond"));
  EXPECT_THAT(verdict("%r = while (%a = %c) : bool[] { yield %a, %a } %z = not %a : bool[]"),
              HasSubstr("an operand is not in scope"));
}

TEST(Verifier, DefinitionsComeBeforeUses) {
  Graph graph = with_body("%y = negate %x : float32[3] %z = negate %y : float32[3]");
  std::swap(graph.body.operations[0], graph.body.operations[1]);
  EXPECT_THAT(verdict(graph), HasSubstr("an operand is not in scope"));
}

TEST(Verifier, ValuesKnowTheirProducer) {
  const Graph graph = with_body("%y = negate %x : float32[3]");
  graph.body.operations[0]->result()->index = 1;
  EXPECT_THAT(verdict(graph), HasSubstr("the wrong producer or index"));
}

TEST(Verifier, BranchesYieldTheResults) {
  EXPECT_THAT(verdict("cond %x { yield } else { yield }"), HasSubstr("condition is float32[3]"));
  EXPECT_THAT(verdict("%r = cond %c : bool[] { yield %c } else { yield }"),
              HasSubstr("the number of yields is 0, not 1"));
  EXPECT_THAT(verdict("%r = cond %c : bool[] { yield %c } else { yield %x }"),
              HasSubstr("result 0 is bool[], but the yields give it float32[3]"));
}

TEST(Verifier, LoopsYieldAConditionAndTheirState) {
  EXPECT_THAT(verdict("while () { yield }"), HasSubstr("the condition is missing"));
  EXPECT_THAT(verdict("while () { yield %x }"), HasSubstr("the condition is float32[3]"));
  EXPECT_THAT(verdict("%r = while (%a = %x) : float32[3] { yield %c }"),
              HasSubstr("the number of next values is 0, not 1"));
  EXPECT_THAT(verdict("%r = while (%a = %c) : float32[3] { yield %c, %a }"),
              HasSubstr("the initial values give it bool[]"));
}

TEST(Verifier, ConstantExtentsFlowIntoRunTimeOnesButNotBack) {
  EXPECT_EQ(verdict("%r = while (%a = %x) : float32[?] { yield %c, %any }"), "valid");
  EXPECT_THAT(verdict("%r = while (%a = %x) : float32[3] { yield %c, %any }"),
              HasSubstr("the next values give it float32[?]"));
}

Type cond_result(const Type& if_true, const Type& if_false) {
  Graph graph;
  Region first;
  Region second;
  first.yields = {graph.body.add_argument(if_true)};
  second.yields = {graph.body.add_argument(if_false)};
  Builder builder(graph.body);
  const Operation* cond =
      builder.cond(builder.constant(bool_, 1), std::move(first), std::move(second));
  verify(graph);
  return cond->result()->type;
}

TEST(IrBuilder, CondKeepsTheExtentsThatItsBranchesShare) {
  EXPECT_EQ(to_string(cond_result({int32, {2, 3}}, {int32, {2, 4}})), "int32[2,?]");
  EXPECT_THROW(cond_result({int32, {2}}, {int64, {2}}), Error);
  EXPECT_THROW(cond_result({int32, {2}}, {int32, {}}), Error);
}

}  // namespace
}  // namespace dy2st::ir
