// dy2st-c++ takes the commands that a compiler takes.
#include "tests/driver/driver.h"

namespace dy2st::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

using Command = Driver;

TEST_F(Command, LinksSourcesWithObjectsFromAResponseFile) {
  write("halve.h", kHalveHeader);
  write("main.txt", std::string("#include \"halve.h\"\nint one();\nint two();\n") + kHalveMain +
                        "int three = one() + two();\n");
  write("one file.cc", "int one() { return 1; }\n");
  write("two.cc", "int two() { return 2; }\n");
  write("flags", "-Wall -Wextra -Werror -x c++ main.txt -x none 'one file.cc' two.o -lm");
  ASSERT_THAT(compile({"-c", "two.cc"}), SucceedsQuietly());
  expect_converted({"@flags"});
}

TEST_F(Command, CompilesSeveralSourcesWithClang) {
  write("halve.h", kHalveHeader);
  write_main("#include \"halve.h\"");
  write("plain.cc", "#ifndef __clang__\n#error\n#endif\n");
  const Words clang = {"DY2ST_CXX=clang-22 --driver-mode=g++"};
  ASSERT_THAT(compile({"-c", "-Wall", "-Werror", "main.cc", "plain.cc"}, clang), SucceedsQuietly());
  expect_converted({"main.o", "plain.o"}, clang);
}

TEST_F(Command, PreprocessesTheOriginalText) {
  write("halve.cc", kHalveHeader);
  const Result result = compile({"-E", "-w", "halve.cc"});
  EXPECT_THAT(result, SucceedsQuietly());
  EXPECT_THAT(result.output, HasSubstr("halve(dy2st::Tensor x) {\n  while (x > 1) x = x / 2;"));
}

TEST_F(Command, WithoutInputsIsTheCompiler) {
  EXPECT_EQ(compile({"--version"}, {"DY2ST_CXX=g++"}).output, run({"g++", "--version"}).output);
}

TEST_F(Command, NamesAMissingCompiler) {
  write("plain.cc", "");
  const Result result = compile({"-c", "plain.cc"}, {"DY2ST_CXX=no-such-compiler"});
  EXPECT_THAT(result, ExitsWith(1));
  EXPECT_THAT(result.errors, HasSubstr("cannot find the program 'no-such-compiler'"));
}

TEST_F(Command, LeavesAFileWithoutDy2stAlone) {
  write("plain.cc", "int twice(int x) { return 2 * x; }\n");
  ASSERT_THAT(compile({"-c", "plain.cc", "-o", "ours.o"}, {"DY2ST_CXX=g++"}), SucceedsQuietly());
  ASSERT_THAT(run({"g++", "-c", "plain.cc", "-o", "theirs.o"}), SucceedsQuietly());
  EXPECT_EQ(read("ours.o"), read("theirs.o"));
}

TEST_F(Command, GivesTheRewriterTheMacrosThatFlagsImply) {
  write("halve.h", kHalveHeader);
  write_main(R"(
#if defined(__OPTIMIZE__) && defined(_OPENMP) && defined(_REENTRANT) && !defined(__PIE__) && ON
#include <omp.h>
#include "halve.h"
#endif)");
  expect_converted({"-O1", "-fopenmp", "-pthread", "-fPIC", "-DON", "-fno-tree-pre", "main.cc"},
                   {"DY2ST_CXX=g++"});
}

TEST_F(Command, DropsFlagsThatChangeFloatResults) {
  write("main.cc", R"(#include <dy2st/dy2st.h>
#ifdef __FAST_MATH__
#error
#endif
int main() {
  volatile float tiny = 1e-39f;
  return tiny * 2 > 0 ? 0 : 1;
})");
  const Result result = compile({"-Ofast", "-ffp-contract=fast", "main.cc"});
  EXPECT_THAT(result.errors, HasSubstr("main.cc is compiled without -Ofast -ffp-contract=fast"));
  EXPECT_THAT(run({"./a.out"}), ExitsWith(0));
}

TEST_F(Command, WritesADepfileOfTheUsersOwnFiles) {
  write("my headers/halve.h", kHalveHeader);
  write_main("#include <halve.h>");
  ASSERT_THAT(compile({"-Imy headers", "-MMD", "-MP", "-c", "main.cc", "-o", "out.o"}),
              SucceedsQuietly());
  EXPECT_EQ(read("out.d"), "out.o: main.cc my\\ headers/halve.h\nmy\\ headers/halve.h:\n");
  EXPECT_FALSE(exists(folder() / "out.o.dy2st"));
}

TEST_F(Command, KeepsTheShadowTreeOutOfDebugInformation) {
  write("halve.h", kHalveHeader);
  write_main("#include \"halve.h\"");
  ASSERT_THAT(compile({"-g", "-gno-record-gcc-switches", "-S", "main.cc", "--dy2st-keep"}),
              ExitsWith(0));
  EXPECT_THAT(read("main.s"), AllOf(HasSubstr("halve.h"), Not(HasSubstr("main.s.dy2st"))));
  EXPECT_TRUE(exists(folder() / "main.s.dy2st/shadow" / folder().relative_path() / "halve.h"));
}

}  // namespace
}  // namespace dy2st::test
