// What dy2st-check does around the comparison: trials, isolation, selection and reports.
#include <dy2st/dy2st.h>

#include <filesystem>

#include "tests/tools/check.h"

namespace dy2st::test {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class CheckRunner : public Check {
 protected:
  /// Prints a Python expression, in which `json` and `xml` are the reports as real parsers read
  /// them.
  std::string from_reports(const std::string& expression) const {
    return run({"python3", "-X", "utf8", "-c",
                "import json as j, xml.etree.ElementTree as x\n"
                "json, xml = j.load(open('r.json')), x.parse('r.xml').getroot()[0]\n"
                "print(" +
                    expression + ")"})
        .output;
  }
};

TEST_F(CheckRunner, TrialsFindAMismatchSaveItsInputsAndListWhatTheyMiss) {
  write_program(R"(Tensor halve(Tensor x) {
  while (x > 1) {
    if (x == 12345) break;
    if (isinf(x)) return x;
    x = x / 2;
  }
  return x;
}
DY2ST_CHECK(halve, scalar(10.f));
int calls = 0;
Tensor wrong_if_negative(std::vector<Tensor> in, RaggedTensor rows) {
  const int call = calls++;
  if (all(in[0] == -2)) return in[0] + call + sum(rows.flat_values());
  return in[0];
}
DY2ST_CHECK(wrong_if_negative, std::vector{full({2}, 2, bfloat16)}, ragged<int>({{1}, {2, 3}}));
Tensor runs_on(Tensor x) {
  while (x != 1) x = x / 2;
  return x;
}
DY2ST_CHECK(runs_on, scalar(8.f));
Tensor pick(Tensor i) { return ones({1})[i]; }
DY2ST_CHECK(pick, scalar(0));
Tensor fails_late(int) { if (++calls == 3) std::abort(); return ones({1}); }
DY2ST_CHECK(fails_late, 0);
)");
  EXPECT_THAT(check({kFile}), SucceedsQuietly());
  const Result covered = check({kFile, "--fn", "halve", "--trials", "6"});
  EXPECT_THAT(covered, SucceedsQuietly());
  EXPECT_THAT(covered.output,
              AllOf(HasSubstr("1 graph, 6 trials"), HasSubstr("my prog.cc:5: not reached: break"),
                    Not(HasSubstr("my prog.cc:6: not reached"))));

  const Result endless = check({kFile, "--fn", "runs_on", "--trials", "1"});
  EXPECT_THAT(endless, SucceedsQuietly());
  EXPECT_THAT(endless.output, HasSubstr("1 trial set aside"));

  EXPECT_THAT(check({kFile, "--fn", "pick", "--trials", "6"}).output,
              ContainsRegex("both modes throw in [1-5] trial"));
  const Result late = check({kFile, "--fn", "fails_late", "--trials", "1"});
  EXPECT_THAT(late, ExitsWith(1));
  EXPECT_THAT(late.output, HasSubstr("the static call that follows the branches crashed"));

  const Result found = check({kFile, "--grep", "wrong", "--trials", "9"});
  EXPECT_THAT(found, ExitsWith(1));
  EXPECT_THAT(found.output, HasSubstr("with the inputs of trial 4, result at index [0]: eager"));
  const Path saved = folder() / "dy2st-failures/wrong_if_negative-my-prog-18";
  EXPECT_THAT(load_npy(saved / "1.npy").to_vector<float>(), ElementsAre(-2, -2));
  EXPECT_THAT(load_npy(saved / "2.npy").to_vector<int>(), ElementsAre(-1, -2, -3));

  const size_t start = found.output.find("to repeat it: ") + sizeof("to repeat it:");
  const std::string command = found.output.substr(start, found.output.find('\n', start) - start);
  const Words again = {"DY2ST_CACHE_DIR=cache", "sh", "-c", command};
  EXPECT_THAT(run(again).output, AllOf(HasSubstr("result at index [0]: eager -8, static -7"),
                                       HasSubstr("0 passed, 1 failed")));
  save_npy(saved / "1.npy", zeros({3}));
  expect_one_message(run(again), "1.npy holds float32[3], but the case takes float32[2]");
}

TEST_F(CheckRunner, NamesTheLineAndTheTripOfAWrongKernel) {
  write_program(R"(#include "tests/parity/wrong_kernel.h"
const parity_test::WrongKernel wrong(parity_test::Fault::kAbsNegates);
Tensor climb(Tensor x) {
  Tensor total = zeros_like(x);
  for (; x < 3; x += 1) {
    total += abs(x);
  }
  return total;
}
DY2ST_CHECK(climb, scalar(-2.5f));
)");
  const Result result = check({kFile, "--", "-I" + source_folder().string(),
                               source_folder() / "tests/parity/wrong_kernel.cc"});
  EXPECT_THAT(result, ExitsWith(1));
  EXPECT_THAT(result.output, HasSubstr("my prog.cc:8: abs is the first operation to diverge on "
                                       "trip 4: its result: eager -0.5, static 0.5"));
}

TEST_F(CheckRunner, SelectsIsolatesAndReportsTheCasesOfSeveralFiles) {
  write_program(R"(#include <iostream>
#include <unistd.h>
int calls = 0;
Tensor crashes(Tensor x) { if (calls++ > 0) std::abort(); return x; }
Tensor hangs(Tensor x) { pause(); return x; }
Tensor leaves(Tensor) { std::cout << "<a b=\"&\">]]>\x01\xff\n"; std::exit(0); }
Tensor draws(Tensor x) { if (calls++ > 0) random_uniform(); return x; }
Tensor noisy(Tensor x) { return x + random_normal({2}); }
DY2ST_CHECK(crashes, ones({2}));
DY2ST_CHECK(hangs, ones({2}));
DY2ST_CHECK(leaves, ones({2}));
DY2ST_CHECK(draws, ones({2}));
DY2ST_CHECK(noisy, ones({2}));
)");
  write("b<&>.cc",
        "#include <dy2st/dy2st.h>\n"
        "DY2ST_CHECK([](dy2st::Tensor x) { return x * FACTOR; }, dy2st::ones({2}));\n");
  const auto both = [&](const Words& flags, const Words& environment = {}) {
    return check(Words{kFile, "b<&>.cc"} + flags + Words{"--", "-DFACTOR=2"}, environment);
  };
  const Result all = both({"--timeout", "2", "--json", "r.json", "--junit", "r.xml"});
  EXPECT_THAT(all, ExitsWith(1));
  EXPECT_THAT(
      all.output,
      AllOf(
          HasSubstr("CRASHED  crashes (my prog.cc:11)\n         the static call crashed (Aborted)"),
          HasSubstr(
              "TIMEOUT  hangs (my prog.cc:12)\n         the eager call did not finish in 2 s"),
          HasSubstr("the eager call ended the program with exit status 0"),
          HasSubstr("the next random number of the default generator: eager"),
          HasSubstr("ok       noisy"), HasSubstr("2 passed, 4 failed"), Not(HasSubstr("\x1b"))));
  EXPECT_TRUE(exists(folder() / "dy2st-failures/crashes-my-prog-11/1.npy"));
  EXPECT_EQ(from_reports("*[test['status'] for test in json['tests']], json['tests'][5]['file']"),
            "crashed timeout crashed mismatch ok ok b<&>.cc\n");
  EXPECT_EQ(from_reports("xml.get('failures'), xml[5].get('name'), xml[2].find('system-out').text"),
            "4 lambda (b<&>.cc:2) <a b=\"&\">]]>\\x01\uFFFD\n\n");

  EXPECT_EQ(both({"--list", "--grep", "^(draws|lambda)"}).output,
            "draws (my prog.cc:14)\nlambda (b<&>.cc:2)\n");
  EXPECT_EQ(both({"--list", "--total-shards", "3", "--shard-index", "1"}).output,
            "hangs (my prog.cc:12)\nnoisy (my prog.cc:15)\n");
  const Words shard = {"TEST_TOTAL_SHARDS=9", "TEST_SHARD_STATUS_FILE=understood"};
  EXPECT_THAT(both({}, shard + Words{"TEST_SHARD_INDEX=4"}).output,
              AllOf(HasSubstr("noisy"), HasSubstr("1 passed, 0 failed")));
  EXPECT_TRUE(exists(folder() / "understood"));
  EXPECT_THAT(both({}, shard + Words{"TEST_SHARD_INDEX=8"}), SucceedsQuietly());
  expect_one_message(both({"--grep", "nothing"}), "no name matches `nothing`");

  write("skips", "\uFEFFdraws: known\r\n");
  const Result skipped = both({"--grep", "draws|noisy", "--skips", "skips"});
  EXPECT_THAT(skipped, SucceedsQuietly());
  EXPECT_THAT(skipped.output, HasSubstr("1 passed, 0 failed, 1 skipped"));
  write("skips", "noisy: fixed\ngone: removed\n");
  const Result stale = both({"--grep", "noisy", "--skips", "skips"});
  EXPECT_THAT(stale, ExitsWith(1));
  EXPECT_THAT(stale.output, AllOf(HasSubstr("it passes, but `noisy` skips it at skips:1"),
                                  HasSubstr("skips:2: `gone` matches no test")));

  EXPECT_THAT(
      both({"--grep", "noisy", "--bench"}).output,
      ContainsRegex("eager [0-9.]+ .?s, static [0-9.]+ .?s \\([0-9.]+x\\), compiling [0-9]"));
  const Result partly = both({"absent.cc", "--grep", "noisy"});
  EXPECT_THAT(partly, ExitsWith(2));
  EXPECT_THAT(partly.output, HasSubstr("1 passed, 0 failed, 1 not checked"));

  const Words on_terminal = {"DY2ST_CACHE_DIR=cache",
                             "TERM=xterm",
                             "python3",
                             "-c",
                             "import pty, sys; pty.spawn(sys.argv[1:])",
                             build_folder() / "bin/dy2st-check",
                             "b<&>.cc",
                             "--",
                             "-DFACTOR=2"};
  EXPECT_THAT(run(Words{"NO_COLOR="} + on_terminal).output,
              AllOf(HasSubstr("[1/1] lambda"), HasSubstr("\x1b[32mok")));
  EXPECT_THAT(run(Words{"NO_COLOR=1"} + on_terminal).output, Not(HasSubstr("\x1b[32m")));
}

}  // namespace
}  // namespace dy2st::test
