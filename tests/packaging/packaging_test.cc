// Projects outside the checkout, against an installed or a fetched copy.
#include <filesystem>

#include "tests/support/workspace.h"

namespace dy2st::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class Packaging : public Workspace {
 protected:
  /// The copy is moved after it is installed, so it can depend on no path of its own.
  Path install() const {
    EXPECT_THAT(run({"cmake", "--install", build_folder(), "--prefix", "staging"}), ExitsWith(0));
    std::filesystem::rename(folder() / "staging", folder() / "my dy2st");
    return folder() / "my dy2st";
  }

  void write_project(const std::string& get_dy2st, const std::string& more = "") const {
    write("app/include/halve.h", kHalveHeader);
    write("app/main.cc", std::string("#include <halve.h>") + kHalveMain);
    write("app/plain.cc", "int plain() { return 1; }\n");
    write("app/CMakeLists.txt",
          "cmake_minimum_required(VERSION 3.20)\nproject(app CXX)\n" + get_dy2st + R"(
add_executable(app main.cc plain.cc)
target_include_directories(app PRIVATE include)
target_link_libraries(app PRIVATE dy2st::dy2st)
dy2st_enable(app)
)" + more);
  }

  void expect_builds_and_follows_its_header(const Words& settings) const {
    ASSERT_THAT(run(Words{"cmake", "-S", "app", "-B", "out"} + settings), ExitsWith(0));
    const Words build = {"cmake", "--build", "out", "--target", "app"};
    ASSERT_THAT(run(build), ExitsWith(0));
    EXPECT_EQ(run({"out/app"}).output, kHalveOutput);
    EXPECT_THAT(run(build).output, Not(HasSubstr("Building")));

    std::string header = kHalveHeader;
    write("app/include/halve.h", header.replace(header.find("x / 2"), 5, "x / 5"));
    ASSERT_THAT(run(build), ExitsWith(0));
    EXPECT_EQ(run({"out/app"}).output, "0.4 with 1 while\n");
  }
};

constexpr const char* kFindPackage = "find_package(dy2st REQUIRED)";
constexpr const char* kPrecompile = "target_precompile_headers(app PRIVATE include/halve.h)";

TEST_F(Packaging, InstalledToolsUseOnlyTheirOwnCopy) {
  const Path copy = install();
  write("halve.h", kHalveHeader);
  write("main.cc", std::string("#include \"halve.h\"") + kHalveMain);
  EXPECT_THAT(run({copy / "bin/dy2st-check", "main.cc", "--fn", "halve", "--input", "float32[]"}),
              SucceedsQuietly());

  ASSERT_THAT(run({copy / "bin/dy2st-c++", "-MD", "main.cc", "-o", "app"}), SucceedsQuietly());
  EXPECT_EQ(run({"./app"}).output, kHalveOutput);
  const std::string used =
      read("app.d") +
      run({"ldd", "app", copy / "bin/dy2st-check", copy / "libexec/dy2st-rewrite"}).output;
  EXPECT_THAT(used, HasSubstr(copy / "lib/libdy2st.so"));
  EXPECT_THAT(used, Not(HasSubstr(build_folder() / "lib")));
  EXPECT_THAT(used, Not(HasSubstr(build_folder() / "include")));
  EXPECT_THAT(used, Not(HasSubstr(source_folder() / "include")));
}

TEST_F(Packaging, FoundByMakeWithCcacheAndAPrecompiledHeader) {
  write_project(kFindPackage, kPrecompile);
  expect_builds_and_follows_its_header({"-G", "Unix Makefiles", "-DCMAKE_CXX_COMPILER=g++",
                                        "-DCMAKE_PREFIX_PATH=" + install().string(),
                                        "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache"});
  EXPECT_THAT(run({"ccache", "--print-stats"}).output, Not(HasSubstr("\ncache_miss\t0\n")));
}

TEST_F(Packaging, FoundByNinjaWithClangAUnityBuildAndAPrecompiledHeader) {
  write_project(kFindPackage, kPrecompile + std::string(R"(
enable_testing()
add_library(headers INTERFACE)
target_include_directories(headers INTERFACE include)
dy2st_add_check(cases SOURCES cases.cc LIBRARIES headers OPTIONS --trials 2)
add_library(plain plain.cc)
dy2st_add_check(manual DOCTEST a.md LIBRARIES headers plain))"));
  write("app/a.md",
        "```cpp doctest\n#include <halve.h>\nint plain();\nint main() { std::cout << plain(); "
        "}\n```\n```output\n1\n```");
  write("app/cases.cc", "#include <halve.h>\nDY2ST_CHECK(halve, dy2st::scalar(10.f));\n");
  expect_builds_and_follows_its_header({"-G", "Ninja", "-DCMAKE_CXX_COMPILER=clang++-22",
                                        "-DCMAKE_PREFIX_PATH=" + install().string(),
                                        "-DCMAKE_UNITY_BUILD=ON"});

  ASSERT_THAT(run({"cmake", "--build", "out", "--target", "cases", "plain"}), ExitsWith(0));
  const Result checked = run({"ctest", "--test-dir", "out", "--verbose"});
  EXPECT_THAT(checked, ExitsWith(0));
  EXPECT_THAT(checked.output, HasSubstr("1 graph, 2 trials"));
  EXPECT_THAT(checked.output, HasSubstr("example (a.md:1)"));
}

// It builds all of dy2st again, so only `./run test --fetch-content` runs it.
TEST_F(Packaging, DISABLED_FetchesTheLastCommit) {
  write_project("include(FetchContent)\nFetchContent_Declare(dy2st GIT_REPOSITORY \"file://" +
                source_folder().string() +
                "\" GIT_TAG origin/HEAD)\nFetchContent_MakeAvailable(dy2st)");
  expect_builds_and_follows_its_header({"-G", "Ninja"});
}

}  // namespace
}  // namespace dy2st::test
