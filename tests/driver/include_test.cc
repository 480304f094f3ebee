// However a user's header is reached, the compiler gets its rewritten form, and only that.
#include <filesystem>

#include "tests/driver/driver.h"

namespace dy2st::test {
namespace {

using Include = Driver;

TEST_F(Include, OneHeaderByEveryKindOfName) {
  write("lib/halve.h", kHalveHeader);
  write("other/up.h", "#include \"../lib/halve.h\"\n");
  std::filesystem::create_directory_symlink("lib", folder() / "linked");
  write_main("#include \"linked/halve.h\"\n#include <up.h>\n#include <halve.h>\n#include \"" +
             (folder() / "lib/halve.h").string() + "\"");
  expect_converted({"-I", "other", "-I", folder() / "lib", "main.cc"});
}

TEST_F(Include, Forced) {
  write("halve.h", kHalveHeader);
  write_main("");
  expect_converted({"-include", "halve.h", "main.cc"});
}

TEST_F(Include, NamedByAMacro) {
  write("lib/halve.h", kHalveHeader);
  write_main("#define HEADER <halve.h>\n#include HEADER");
  expect_converted({"-Ilib", "main.cc"});
}

TEST_F(Include, ThatOnlyTheCompilerReads) {
  write("halve.h", kHalveHeader);
  write("gcc_only.h", "#include \"halve.h\"\n");
  write_main("#ifndef __clang__\n#include \"gcc_only.h\"\n#endif\n#include \"halve.h\"");
  expect_converted({"main.cc"}, {"DY2ST_CXX=g++"});
}

TEST_F(Include, NextAndProbed) {
  write("first/halve.h", "#pragma once\n#include_next <halve.h>\n");
  write("second/halve.h", kHalveHeader);
  write("marker.h", "");
  write_main("#if __has_include(\"marker.h\")\n#include <halve.h>\n#endif");
  expect_converted({"-Ifirst", "-Isecond", "main.cc"});
}

}  // namespace
}  // namespace dy2st::test
