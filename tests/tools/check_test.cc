// dy2st-check, run as a user runs it.
#include <dy2st/dy2st.h>

#include <algorithm>
#include <filesystem>

#include "tests/tools/check.h"

namespace dy2st::test {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::MatchesRegex;
using ::testing::Not;

class Example : public Check, public ::testing::WithParamInterface<std::string> {};

std::vector<std::string> example_names() {
  std::vector<std::string> names;
  for (const auto& file : std::filesystem::directory_iterator(source_folder() / "examples")) {
    if (file.path().extension() == ".cc") names.push_back(file.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

TEST_P(Example, PassesInOneGraph) {
  const Result result = check({source_folder() / "examples" / (GetParam() + ".cc")});
  EXPECT_THAT(result, SucceedsQuietly());
  EXPECT_THAT(result.output, MatchesRegex("(ok +[^ ]+ \\([^\n]*" + GetParam() +
                                          ".cc:[0-9]+\\): "
                                          "largest error 0, [0-9]+ while, [0-9]+ cond, 1 graph\n)+"
                                          "[1-9][0-9]* passed, 0 failed\n"));
  EXPECT_THAT(result.output, ContainsRegex("[1-9] while"));
}

INSTANTIATE_TEST_SUITE_P(Check, Example, ::testing::ValuesIn(example_names()),
                         [](const auto& example) { return example.param; });

TEST_F(Check, FailsAFunctionThatDiffersByMoreThanTheTolerance) {
  write_program(std::string(kDrifts) +
                "DY2ST_CHECK([](Tensor a, Tensor b) { return a + b; }, ones({2}), ones({2}));");
  const Result result = check({kFile});
  EXPECT_THAT(result, ExitsWith(1));
  EXPECT_THAT(result.output, AllOf(HasSubstr("MISMATCH drifts (my prog.cc:8): largest error 0.25"),
                                   HasSubstr("result at index [1,2]: eager 1, static 1.25"),
                                   HasSubstr("ok       lambda"), HasSubstr("1 passed, 1 failed")));
  EXPECT_THAT(result.output,
              ContainsRegex("my prog.cc:5: [a-z]+ is the first operation to diverge"));

  const Result lenient = check({kFile, "--fn", "drifts", "--rtol", "0.15", "--atol", "0.15"});
  EXPECT_THAT(lenient, SucceedsQuietly());
  EXPECT_THAT(lenient.output, HasSubstr("1 passed, 0 failed"));
}

TEST_F(Check, FailsARefusal) {
  write_program(R"(std::vector<Tensor> uneven(Tensor x) {
  if (sum(x) > 0) return {x, x};
  return {x};
})");
  const Result result = check({kFile, "--fn", "uneven", "--input", "float32[2]"});
  EXPECT_THAT(result, ExitsWith(1));
  EXPECT_THAT(result.output, AllOf(HasSubstr("REFUSED  uneven"), ContainsRegex("prog.cc:[45]"),
                                   HasSubstr("different number of return values")));
}

TEST_F(Check, CallsAHiddenFunctionBesideMainWithEachKindOfInput) {
  write_program(R"(#include <iostream>
namespace my {
static Tensor show(const std::vector<Tensor>& in) {
  std::cout << in[0] << in[1].dtype() << in[1].shape() << in[1] << "\n";
  return in[0] + in[1];
}
}
int main() { return 7; })");
  save_npy(folder() / "my data.npy", tensor({4, 5}));
  const Words arguments = {kFile,         "--fn",    "my::show",    "--input",
                           "my data.npy", "--input", "float64[3,2]"};
  const Result result = check(arguments);
  EXPECT_THAT(result, SucceedsQuietly());
  EXPECT_THAT(result.output, HasSubstr("[4 5]float64[3,2]"));
  EXPECT_EQ(check(arguments + Words{"--seed", "0"}).output, result.output);
  EXPECT_NE(check(arguments + Words{"--seed", "1"}).output, result.output);
}

TEST_F(Check, TakesRaggedInputsAndComparesRaggedOutputs) {
  write_program(R"(#include <iostream>
int calls = 0;
RaggedTensor drifts(const RaggedTensor& rows, const RaggedTensor& deep, Tensor scale) {
  std::cout << "empty " << sum(rows.row_lengths() == 0) << " of " << rows.nrows() << ", "
            << deep.row_lengths() << " rank " << deep.ragged_rank() << " of " << deep.ndim()
            << ", lengths " << rows.row_lengths() << "\n";
  return (rows * scale)[{Slice(), Slice(calls++)}];
})");
  const Words arguments = {kFile,     "--fn",           "drifts",  "--input",  "float32[8,?]",
                           "--input", "int32[2,3,?,4]", "--input", "float32[]"};
  const Result result = check(arguments);
  EXPECT_THAT(result, ExitsWith(1));
  EXPECT_THAT(result.output, AllOf(HasSubstr("empty 2 of 8, [3 3] rank 2 of 4"),
                                   HasSubstr("result.row_splits() at index")));
  EXPECT_NE(check(arguments + Words{"--seed", "1"}).output, result.output);
}

TEST_F(Check, DumpsEachForm) {
  write(kFile, std::string(kHalveHeader).substr(sizeof("#pragma once")));
  const Result result = check({"--dump", "source", "--dump", "graph", "--dump", "llvm", "--dump",
                               "asm", kFile, "--fn", "halve", "--input", "float32[]"});
  EXPECT_THAT(result, SucceedsQuietly());
  EXPECT_THAT(result.output,
              AllOf(HasSubstr("staged::Loop"), Not(HasSubstr("/parts/")), HasSubstr("= while"),
                    HasSubstr("define "), HasSubstr(".globl")));

  const Result picture = check({kFile, "--fn", "halve", "--input", "float32[]", "--dump", "dot"});
  EXPECT_THAT(picture.output, MatchesRegex("digraph.*}\n*"));
  EXPECT_THAT(picture.errors, HasSubstr("1 passed, 0 failed"));
}

TEST_F(Check, RefusesBadUsageBeforeCompiling) {
  write_program("this is never compiled");
  write("cut.npy", "\x93NUMPY");
  const auto with_input = [&](const std::string& input) {
    return check({kFile, "--fn", "f", "--input", input});
  };
  expect_one_message(check({}), "file is required");
  expect_one_message(check({"absent.cc"}), "cannot read absent.cc: No such file");
  expect_one_message(check({"."}), "cannot read .: Is a directory");
  expect_one_message(check({kFile, "-O2"}), "compiler flags go after --");
  expect_one_message(check({kFile, "--trials", "-1"}), "--trials must not be negative");
  expect_one_message(check({kFile, "--timeout", "-1"}), "--timeout must be");
  expect_one_message(check({kFile, "--grep", "("}), "`(` is no regular expression");
  expect_one_message(check({kFile, "--skips", "absent"}), "cannot read the skip list absent");
  expect_one_message(check({kFile}, {"TEST_TOTAL_SHARDS=2", "TEST_SHARD_INDEX=2"}),
                     "the shard index");
  expect_one_message(check({"--json", "other.cc", kFile}), "a report would overwrite other.cc");
  expect_one_message(check({kFile, "--junit", "."}), "cannot write");
  expect_one_message(check({"--doctest", kFile, "--bench"}), "excludes");
  expect_one_message(check({"--program", "absent"}), "cannot run absent");
  expect_one_message(check({kFile, "--dump", "ast"}), "ast not in");
  expect_one_message(check({kFile, "--rtol", "-1"}), "--rtol must be");
  expect_one_message(check({kFile, "--atol", "nan"}), "--atol must be");
  expect_one_message(check({kFile, "--input", "bool[]"}), "--input requires --fn");
  expect_one_message(check({kFile, "--fn", "f); g("}), "--fn takes the name of a function");
  expect_one_message(with_input("float32"), "bad --input 'float32': expected a .npy file");
  expect_one_message(with_input("int16[2]"), "'int16' is not a dtype");
  expect_one_message(with_input("int32[2,-1]"), "'-1' is not an extent");
  expect_one_message(with_input("int32[99999,99999]"), "more than 268435456 elements");
  expect_one_message(with_input("int32[?,2]"), "the first axis cannot be ragged");
  expect_one_message(with_input("int32[99999,99999,?]"), "more than 268435456 elements");
  expect_one_message(with_input("absent.npy"), "bad --input 'absent.npy'");
  expect_one_message(with_input("cut.npy"), "bad --input 'cut.npy'");
}

TEST_F(Check, RefusesAFunctionThatItCannotCall) {
  write_program("Tensor twice(Tensor x) { return x * 2; }");
  expect_one_message(check({kFile, "--fn", "thrice", "--input", "bool[]"}),
                     "my prog.cc has no function 'thrice'");
  expect_one_message(check({kFile, "--fn", "twice", "--input", "bool[]", "--input", "bool[]"}),
                     "takes neither 2 tensors");
  expect_one_message(check({kFile, "--fn", "twice", "--input", "bool[2,?]"}),
                     "an input with a ? needs a RaggedTensor");
}

TEST_F(Check, NeverPassesWithoutComparing) {
  write_program(
      "Tensor* address(Tensor& x) { return &x; }\nTensor same(Tensor x) { return x.ndim() == 0 ? x "
      ": matmul(x, ones({9})); }");
  expect_one_message(check({kFile}), "has no DY2ST_CHECK case");
  expect_one_message(check({kFile, "--fn", "same", "--input", "bool[2]"}),
                     "no result to compare, since both throw");
  expect_one_message(check({kFile, "--fn", "address", "--input", "bool[]"}), "cannot be compared");
  expect_one_message(check({kFile, "--fn", "same", "--input", "bool[]"}, {"DY2ST_EAGER=1"}),
                     "would make both calls eager");
}

TEST_F(Check, ShowsTheCompilersErrors) {
  write_program("Tensor f(Tensor x) { return undeclared; }");
  const Result result = check({kFile, "--fn", "f", "--input", "bool[]"});
  EXPECT_THAT(result, ExitsWith(2));
  EXPECT_THAT(result.errors,
              AllOf(ContainsRegex("my prog.cc:3:[0-9]+: error: .*undeclared"),
                    HasSubstr("my prog.cc does not compile"), Not(HasSubstr("caller"))));
}

}  // namespace
}  // namespace dy2st::test
