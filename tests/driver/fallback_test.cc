// The frontend never breaks a build that works without it, and never hides that it stood aside.
#include "tests/driver/driver.h"

namespace dy2st::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class Fallback : public Driver {
 protected:
  Fallback() { write("halve.h", kHalveHeader); }

  Result compile_leniently(const std::string& compiler) const {
    return compile({"main.cc", "-o", "program"},
                   {"DY2ST_STRICT_FRONTEND=0", "DY2ST_CXX=" + compiler});
  }

  /// A compiler that first damages each rewritten file under `where` that matches `pattern`.
  std::string saboteur(const std::string& where, const std::string& pattern) const {
    write("saboteur", R"(where=$1 pattern=$2
shift 2
for source; do :; done
case $source in */shadow/*)
  grep -rlZ "$pattern" "${source%%/shadow/*}/$where" | xargs -0r sed -i '$a int broken = ;'
esac
exec g++ "$@")");
    return "sh saboteur " + where + " '" + pattern + "'";
  }
};

TEST_F(Fallback, AUsersErrorComesFromTheirCompilerAlone) {
  write_main("#include \"halve.h\"\nint x = undeclared;");
  const Result result = compile_leniently("g++");
  EXPECT_THAT(result, ExitsWith(1));
  EXPECT_THAT(result.errors, AllOf(HasSubstr("main.cc:2:9: error: 'undeclared' was not declared"),
                                   Not(HasSubstr("dy2st-c++"))));
}

TEST_F(Fallback, WhatClangCannotReadIsBuiltAsItIs) {
  write_main("#include \"halve.h\"\n#ifdef __clang__\n#error not for Clang\n#endif");
  const Result result = compile_leniently("g++");
  EXPECT_THAT(result, ExitsWith(0));
  EXPECT_THAT(result.errors, HasSubstr("warning: main.cc is compiled without the frontend"));
  EXPECT_EQ(run({"./program"}).output, "refused\n");

  const Result strict = compile({"-c", "main.cc"}, {"DY2ST_CXX=g++"});
  EXPECT_THAT(strict, ExitsWith(1));
  EXPECT_THAT(strict.errors, HasSubstr("not for Clang"));
  EXPECT_FALSE(exists(folder() / "main.o"));
}

TEST_F(Fallback, AnInlineFunctionThatTheLinkerTakesFromAPlainFileIsRefused) {
  write("count.h", "inline int count = 0;\ninline void step() { ++count; }");
  write("plain.cc", "#include \"count.h\"\nvoid other() { step(); }");
  write("main.cc", R"(#include <dy2st/dy2st.h>
#include <cstdio>
#include "count.h"
int main() {
  try {
    dy2st::to_static([](dy2st::Tensor x) { if (x > 0) step(); })(dy2st::zeros({1}));
  } catch (const dy2st::ConversionError& error) {
    std::puts(error.what());
  }
})");
  ASSERT_THAT(compile({"plain.cc", "main.cc", "-o", "program"}), SucceedsQuietly());
  EXPECT_THAT(run({"./program"}).output, HasSubstr("main.cc:6: the linker chose a copy of `step`"));
}

TEST_F(Fallback, AStagedCopyThatDoesNotCompileIsLeftOut) {
  write_main(R"(#include "halve.h"
dy2st::Tensor other(dy2st::Tensor unlucky) {
  if (unlucky > 0) return -unlucky;
  return unlucky;
})");
  const Result result = compile_leniently(saboteur("parts", "unlucky > 0"));
  EXPECT_THAT(result, ExitsWith(0));
  EXPECT_THAT(result.errors, HasSubstr("the staged copy of `other` at main.cc:"));
  EXPECT_EQ(run({"./program"}).output, kHalveOutput);
}

TEST_F(Fallback, ARewrittenFileThatDoesNotCompileIsBuiltAsItWas) {
  write_main("#include \"halve.h\"\nint unlucky;");
  const Result result = compile_leniently(saboteur("shadow", "unlucky"));
  EXPECT_THAT(result, ExitsWith(0));
  EXPECT_THAT(result.errors, HasSubstr("because its rewritten form does not compile"));
  EXPECT_EQ(run({"./program"}).output, "refused\n");
}

}  // namespace
}  // namespace dy2st::test
