// That the conformance suite fails when it should.
#include <filesystem>
#include <limits>

#include "dy2st/creation.h"
#include "tests/conformance/backends.h"
#include "tests/support/workspace.h"

namespace conformance {
namespace {

using namespace dy2st::test;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Optional;

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNaN = std::numeric_limits<float>::quiet_NaN();

Values one(float x) { return {{scalar(x)}}; }

TEST(ConformanceChecks, HoldFloatsToOnnxsTolerance) {
  EXPECT_EQ(check_close(one(1000), one(1000.5)), std::nullopt);
  EXPECT_EQ(check_close(one(1000), one(1001.5)), "output 0 is 1001.5, not 1000");
  EXPECT_EQ(check_close(one(0), one(5e-8)), std::nullopt);
  EXPECT_EQ(check_close(one(0), one(2e-7)), "output 0 is 2e-07, not 0");
}

TEST(ConformanceChecks, TellNonFiniteValuesApart) {
  const std::vector<float> values = {kNaN, kInfinity, -kInfinity, 3e38};
  for (const float& a : values) {
    for (const float& b : values) {
      EXPECT_EQ(check_close(one(a), one(b)).has_value(), &a != &b) << a << " and " << b;
    }
  }
}

TEST(ConformanceChecks, CompareDtypesShapesAndContainers) {
  EXPECT_EQ(check_close(one(1), {{scalar(1.0)}}), "output 0 is float64[], not float32[]");
  EXPECT_EQ(check_close(one(1), {{ones({1})}}), "output 0 is float32[1], not float32[]");
  EXPECT_EQ(check_close(one(1), {{.present = false}}), "output 0 is nothing, not float32[]");
  EXPECT_EQ(check_close({{.sequence = {scalar(1)}}}, {{.sequence = {scalar(2)}}}),
            "output 0[0] is 2, not 1");
}

TEST(ConformanceChecks, HoldStaticCallsToTheEagerBits) {
  const auto differ = Optional(HasSubstr("the bits differ from the eager call's: output 0"));
  EXPECT_EQ(check_same_bits(one(kNaN), one(kNaN)), std::nullopt);
  EXPECT_THAT(check_same_bits(one(1), one(1.0000001)), differ);
  EXPECT_THAT(check_same_bits(one(0), one(-0.0)), differ);
}

Case case_of(const char* type) {
  Case tested;
  tested.graph.nodes.emplace_back().type = type;
  tested.expected = one(1);
  return tested;
}

TEST(ConformanceChecks, WantTheWorkAndTheControlFlowInAGraph) {
  EXPECT_EQ(check_stats(case_of("Abs"), {}), "no graph ran");
  EXPECT_EQ(check_stats(case_of("Loop"), {.graphs = 1}), "a loop did not become a while op");
  EXPECT_EQ(check_stats(case_of("Scan"), {.graphs = 1}), "a loop did not become a while op");
  EXPECT_EQ(check_stats(case_of("If"), {.graphs = 1}), "an If did not become a cond op");
}

/// Has two cases, which are links to ONNX's: `right` adds, and `wrong` expects a difference of it.
class ConformanceRun : public Workspace {
 protected:
  void SetUp() override {
    const Path onnx = DY2ST_ONNX_CASES;
    if (!is_directory(onnx)) GTEST_SKIP() << onnx << " is missing";
    create_directories(folder() / "cases/wrong");
    create_symlink(onnx / "test_add", folder() / "cases/right");
    create_symlink(onnx / "test_add/model.onnx", folder() / "cases/wrong/model.onnx");
    create_symlink(onnx / "test_sub/test_data_set_0", folder() / "cases/wrong/test_data_set_0");
  }

  Result suite(const std::string& skips, const Words& flags = {},
               const Words& settings = {}) const {
    write("skips", skips);
    const Path program = build_folder() / "tests/conformance/conformance";
    return run(settings + Words{program, "--cases", "cases", "--skips", "skips"} + flags);
  }
};

auto ends(int status, const std::string& text) {
  return AllOf(ExitsWith(status), Field(&Result::output, EndsWith(text)));
}

TEST_F(ConformanceRun, FailsOnAWrongValue) {
  const Result result = suite("");
  EXPECT_THAT(result, ends(1, "\n1 passed, 1 failed, 0 skipped\n"));
  for (const std::string backend : {"eager", "static", "unoptimized"}) {
    EXPECT_THAT(result.output,
                HasSubstr("FAILED wrong/" + backend + ": output 0 at index [0,0,0]"));
  }
}

TEST_F(ConformanceRun, SkipsACaseOnlyIfEachFailureHasAnEntry) {
  EXPECT_THAT(suite("wrong/: why"), ends(0, "6 tests, seed 0\n1 passed, 0 failed, 1 skipped\n"));
  EXPECT_THAT(suite("wrong/eager: why"), ends(1, "\n1 passed, 1 failed, 0 skipped\n"));
}

TEST_F(ConformanceRun, FailsOnAnEntryThatHidesAPass) {
  EXPECT_THAT(suite("wrong/: why\nright/static: why"),
              ends(1,
                   "FAILED right/static: it passes, but `right/static` skips it at skips:2\n"
                   "0 passed, 1 failed, 1 skipped\n"));
}

TEST_F(ConformanceRun, JudgesEntriesByAllTestsWhateverIsSelected) {
  EXPECT_THAT(suite("wrong/: why\ngone/: why", {"--grep", "^right/e"}),
              ends(1,
                   "1 tests, seed 0\nFAILED skips:2: `gone/` matches no test\n"
                   "1 passed, 1 failed, 0 skipped\n"));
}

TEST_F(ConformanceRun, FailsIfStaticCallsAreEager) {
  EXPECT_THAT(suite("", {"--grep", "right/(eager|static)"}, {"DY2ST_EAGER=1"}),
              ends(1, "FAILED right/static: no graph ran\n0 passed, 1 failed, 0 skipped\n"));
}

TEST_F(ConformanceRun, TakesItsOrderFromTheSeed) {
  const auto order = [&](const char* seed) {
    const std::string output = suite("", {"--verbose", "--seed", seed}).output;
    return output.substr(output.find('\n'));
  };
  EXPECT_EQ(order("1"), order("1"));
  EXPECT_NE(order("1"), order("2"));
}

TEST_F(ConformanceRun, DoesNotPassWithNothingToRun) {
  const auto refuses = [](const char* why) {
    return AllOf(ExitsWith(2), Field(&Result::errors, HasSubstr(why)));
  };
  EXPECT_THAT(suite("", {"--grep", "neither"}), refuses("no test is selected"));
  remove_all(folder() / "cases");
  EXPECT_THAT(suite(""), refuses("cases is missing; install Debian's libonnx-testdata"));
}

}  // namespace
}  // namespace conformance
