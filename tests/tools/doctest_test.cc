#include <stdexcept>

#include "tests/tools/check.h"
#include "tools/check/doctest/document.h"
#include "tools/check/doctest/output.h"

namespace dy2st::test {
namespace {

using checker::find_examples;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

bool matches(const std::string& stated, const std::string& printed) {
  return checker::output_matches(stated, printed, {});
}

TEST(DoctestOutput, WhiteSpaceIsFreeButEndsANumber) {
  EXPECT_TRUE(matches("[[1 2] [3 4]]", "[[ 1  2]\n [ 3  4]]\n"));
  EXPECT_TRUE(matches("", " \n"));
  EXPECT_FALSE(matches("1 2", "12"));
  EXPECT_FALSE(matches("", "a"));
  EXPECT_FALSE(matches("a", "a b"));
}

TEST(DoctestOutput, FloatsAreComparedByValueAndTheRestAsText) {
  EXPECT_TRUE(matches("1.5 100. 0.0 .25", "1.500001 1e+02 -1e-9 0.25"));
  for (const auto& [stated, printed] : {std::pair{"1.5", "1.5001"},
                                        {"1.5", "-1.5"},
                                        {"1e-9", "2e-9"},
                                        {"1000000", "1000001"},
                                        {"2", "2.0"},
                                        {"nan", "inf"},
                                        {"inf", "-inf"},
                                        {"1e999", "1e998"},
                                        {"1.0", "1.0 1.0"}}) {
    EXPECT_FALSE(matches(stated, printed)) << stated << " and " << printed;
  }
  EXPECT_TRUE(checker::output_matches("1.5", "1.5001", {.rtol = 1e-3}));
}

TEST(DoctestOutput, AnEllipsisMatchesAnyText) {
  EXPECT_TRUE(matches("a ... 2.0 ... z", "a 1.0\n2.0000001 z"));
  EXPECT_TRUE(matches("3.14... Conv...Error ...42", "3.14159 ConversionError 1042"));
  EXPECT_TRUE(matches("...", ""));
  EXPECT_FALSE(matches("3.14 ...", "3.14159"));
  EXPECT_FALSE(matches("3.14...", "3.14e-20"));
  EXPECT_FALSE(matches("a ... a", "a"));
  EXPECT_FALSE(matches("... b ... a ...", "a b"));
}

TEST(DoctestOutput, TheDiffMarksOnlyTheLinesThatDiffer) {
  EXPECT_EQ(checker::output_diff("a\n1.0\nb\nc\n", "a\n1.000001\nx\ny\nc\n", {}),
            "  a\n  1.000001\n- b\n+ x\n+ y\n  c");
}

TEST(DoctestDocument, ReadsFencesAsMarkdownDoes) {
  EXPECT_THAT(
      find_examples(
          "a.md",
          "\uFEFF# One\r\n```cpp doctest\r\nf();\r\n```\r\nprints\r\n```output\r\n1\r\n```\r\n"
          "````md\n```cpp doctest\nshown, not run\n```\n````\n"
          "## Two\n- > ~~~ C++ doctest\n  >  g();\n  > ~~~\n"
          "```cpp\n```\n```output\nof another\n```"),
      ElementsAre(FieldsAre("One", 2, "f();\n", "1\n"), FieldsAre("Two", 15, " g();\n", "")));
  EXPECT_THAT(find_examples("a.h", "int x;\n  /// ```cpp doctest\n  /// f();\n  ///\n  /// ```\n"),
              ElementsAre(FieldsAre("example", 2, "f();\n\n", "")));
  EXPECT_THAT(find_examples("a.h",
                            "/** Title\n * ~~~~~\n */\n/**\n * ```cpp doctest\n * f();\n * ```\n"
                            " * ```sh\n * ./run\n * ```\n * ```output\n * 1\n * ```\n */"),
              ElementsAre(FieldsAre("example", 5, "f();\n", "1\n")));
  EXPECT_THAT(find_examples("a.h", "// ```cpp doctest\n// ```\n"), IsEmpty());
}

TEST(DoctestDocument, RefusesWhatWouldHideAnExample) {
  const auto expect_refused = [](const char* file, const std::string& text, const char* message) {
    EXPECT_THAT([&] { find_examples(file, text); },
                ThrowsMessage<std::runtime_error>(HasSubstr(message)));
  };
  expect_refused("a.md", "\n```cpp doctest\nf();\n", "a.md:2: this fenced block is never closed");
  expect_refused("a.h", "/// ```cpp doctest\nint x;\n/// ```", "a.h:1: this fenced block is never");
  expect_refused("a.md", "```sh\n```cpp doctest\n```",
                 "a.md:1: this fenced block is never closed, and hides");
  expect_refused("a.md", "```c++ doctests\n```", "a.md:1: this block would not run");
  expect_refused("a.md", "```cpp-doctest\n```", "a.md:1: this block would not run");
  expect_refused("a.md", std::string("\xff\xfe#\0", 4), "a.md is not UTF-8 text");
}

using Doctest = Check;

TEST_F(Doctest, RunsEachExampleInBothModesAndFailsAWrongNumber) {
  write("docs/a.md", R"md(# Right
```cpp doctest
#include <map>
struct Pair { Pair(int x, int y); int a, b; };
Tensor halve(Tensor x) {  // }
  while (x > 1) x = x / 2;
  return x;
}
Pair::Pair(int x, int y) : a{x}, b{y} {}
auto twice = [](Tensor x) { return x * 2; };
for (const Pair& p : {Pair{1, 10}}) { std::cout << twice(halve(scalar(1.f * p.b))) << R"(})"; }
```
```output
1.25 }
```
# Wrong number
```cpp doctest
int main() { std::cout << "sum\n" << dy2st::sum(dy2st::full({2}, 1.25)) << '\n'; }
```
```output
sum
2.6
```
# Wrong when compiled
```cpp doctest
const auto fast = to_static([](Tensor x) { return x + 1; });
fast(ones({1}));
std::cout << fast.stats().graphs;
```
```output
0
```
# Throws
```cpp doctest
ones({2})[5];
```
)md");
  write("docs/b.md", R"md(# Broken
```cpp doctest

undeclared();
```
# Wrong case
```cpp doctest
#define CASE(...) DY2ST_CHECK(__VA_ARGS__)
int calls = 0;
CASE([](dy2st::Tensor x) { return x + calls++; }, dy2st::ones({1}));
int main() {}
```
)md");
  write("docs/twice.h",
        "#pragma once\r\n/// ```cpp doctest\r\n/// std::cout << twice(2);\r\n/// ```\r\n"
        "/// ```output\r\n/// 4\r\n/// ```\r\ninline int twice(int x) { return 2 * x; }\r\n");
  write("docs/.hidden/c.md", "```cpp doctest\n");
  const Result result = check({"--doctest", "docs"});
  EXPECT_THAT(result, ExitsWith(1));
  EXPECT_THAT(
      result.output,
      AllOf(HasSubstr("ok       Right (docs/a.md:2)"),
            ContainsRegex("MISMATCH Wrong number \\(docs/a.md:17\\)\n +the eager run [^\n]*\n"
                          " +sum\n +- 2.6\n +\\+ 2.5\n"),
            ContainsRegex("Wrong when compiled [^\n]*\n +the static run"),
            ContainsRegex("Throws [^\n]*\n +the eager run throws: .*out of range"),
            HasSubstr("ok       example (docs/twice.h:2)"), HasSubstr("MISMATCH Wrong case"),
            HasSubstr("2 passed, 4 failed, 1 not checked")));
  EXPECT_THAT(result.errors, ContainsRegex("docs/b.md:4:[0-9]+: error: .*undeclared"));

  EXPECT_EQ(check({"--doctest", "docs", "--list", "--grep", "Wrong", "--total-shards", "2"}).output,
            "Wrong number (docs/a.md:17)\nWrong case (docs/b.md:7)\n");
  write("plain.md", "```cpp\nf();\n```\n");
  expect_one_message(check({"--doctest", "plain.md"}), "no example in plain.md is marked");
}

}  // namespace
}  // namespace dy2st::test
