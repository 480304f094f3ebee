// How a checked file becomes a program: its flags, the cache, and precompiled headers.
#include "tools/check/build/build.h"

#include <filesystem>
#include <future>
#include <stdexcept>
#include <string>

#include "frontend/driver/opening.h"
#include "tests/support/cache_folder.h"
#include "tests/support/workspace.h"

namespace dy2st::test {
namespace {

namespace fs = std::filesystem;
using checker::Source;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

// The program ends before the runner of cases starts.
constexpr const char* kExitWithValue = R"(
extern "C" void _exit(int);
static const bool ended = (_exit(VALUE), true);
)";

class Build : public Workspace {
 protected:
  Build() { fs::current_path(folder()); }
  ~Build() override { fs::current_path(old_folder_); }

  checker::Built build(const Source& source) const {
    return checker::build_program(source, folder());
  }

  int value_of(const Source& source) const {
    const checker::Built built = build(source);
    EXPECT_FALSE(built.program.empty()) << built.messages;
    return run({built.program}).status;
  }

  /// A script that notes each command in NAME.log.
  void write_logging(const Path& name, const std::string& program) const {
    write(name, "#!/bin/sh\necho \"$@\" >> \"$0.log\"\nexec " + program + " \"$@\"\n");
    fs::permissions(name, fs::perms::owner_all);
  }

  /// How many of the commands since the last call had `word`.
  int commands_with(const std::string& word, const std::string& script) const {
    const std::string count = run({"grep", "-cFe", word, script + ".log"}).output;
    write(script + ".log", "");
    return std::stoi(count);
  }

  void damage_files_in(const Path& parent) const {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(parent)) {
      if (entry.is_regular_file() && entry.file_size() > 100) {
        fs::resize_file(entry, entry.file_size() / 2);
      }
    }
  }

 private:
  Path old_folder_ = fs::current_path();
  Variable cache_{"DY2ST_CACHE_DIR", (folder() / "cache").c_str()};
  Variable strict_{"DY2ST_STRICT_FRONTEND", "1"};
};

class BuildCache : public Build {
 protected:
  BuildCache() {
    write_logging("compiler", "g++");
    write("main.cc", std::string("#include <value.h>") + kExitWithValue);
    write("second/value.h", "#define VALUE 1\n");
  }

  int compiles() const { return commands_with(" -c ", "compiler"); }

  Source source_ = {"main.cc", "", {"-Ifirst", "-Isecond"}};

 private:
  Variable compiler_{"DY2ST_CXX", "./compiler"};
};

TEST_F(BuildCache, KeepsTheObjectAndItsWarningsUnlessItIsDamagedOrOff) {
  write("second/value.h", "#warning take care\n#define VALUE 1\n");
  source_.text = "int generated;";
  auto rival = std::async(std::launch::async, [&] { return build(source_); });
  const std::string warnings = build(source_).messages;
  EXPECT_THAT(warnings, HasSubstr("second/value.h:1:2: warning: #warning take care"));
  EXPECT_EQ(run({rival.get().program}).status, 1);
  EXPECT_GT(compiles(), 0);

  EXPECT_EQ(build(source_).messages, warnings);
  EXPECT_EQ(compiles(), 0);

  damage_files_in("cache");
  EXPECT_EQ(value_of(source_), 1);
  EXPECT_EQ(compiles(), 1);

  const Variable off("DY2ST_CACHE_DIR", "");
  EXPECT_EQ(value_of(source_), 1);
  EXPECT_EQ(compiles(), 1);
}

TEST_F(BuildCache, FollowsHeadersFlagsAndTheCompiler) {
  EXPECT_EQ(value_of(source_), 1);

  const fs::file_time_type written = fs::last_write_time("second/value.h");
  write("second/value.h", "#define VALUE 2\n");
  fs::last_write_time("second/value.h", written);
  EXPECT_EQ(value_of(source_), 2) << "the same size and time";

  write("first/value.h",
        "#define VALUE (4 + PROBED + 2 * (char(-1) > 0))\n"
        "#if __has_include(<probed.h>)\n#define PROBED 1\n#else\n"
        "#define PROBED 0\n#endif\n");
  EXPECT_EQ(value_of(source_), 4) << "a header that shadows another";

  write("third/probed.h", "");
  const Variable path("CPATH", "third");
  EXPECT_EQ(value_of(source_), 5) << "a header that is only asked about";

  write_logging("compiler", "g++ -funsigned-char");
  EXPECT_EQ(value_of(source_), 7) << "another compiler under the same name";

  source_.flags.emplace_back("-fsigned-char");
  EXPECT_EQ(value_of(source_), 5) << "a flag that leaves the text as it is";
}

TEST_F(BuildCache, KeepsNothingIfAFileChangesDuringTheCompile) {
  write_logging("compiler", "sh editor");
  write("editor", R"(case "$*" in *" -c "*) [ ! -f new.h ] || mv new.h second/value.h ;; esac
exec g++ "$@")");
  write("new.h", "#define VALUE 2\n");
  EXPECT_EQ(value_of(source_), 2);
  write("second/value.h", "#define VALUE 1\n");
  EXPECT_EQ(value_of(source_), 1);
}

TEST_F(BuildCache, FollowsFurtherSourcesAndLibraries) {
  write("second/value.h", "int tens(), ones();\n#define VALUE 10 * tens() + ones()\n");
  // If the second source were given the main file too, the link would fail.
  source_.text = "int generated;";
  source_.flags = source_.flags + Words{"tens.cc", "-L.", "-lones"};
  for (const int digit : {1, 2}) {
    write("tens.cc", "int tens() { return " + std::to_string(digit) + "; }");
    write("ones.cc", "int ones() { return " + std::to_string(digit) + "; }");
    ASSERT_THAT(run({"sh", "-c", "g++ -c ones.cc && ar rcs libones.a ones.o"}), ExitsWith(0));
    EXPECT_EQ(value_of(source_), 11 * digit);
    EXPECT_EQ(compiles(), digit == 1 ? 2 : 1);
  }
}

TEST_F(BuildCache, FollowsAHeaderThatOnlyTheRewriterReads) {
  write("second/value.h", R"(#include <dy2st/staged/staged.h>
#ifdef __clang__
#include "clang.h"
#endif
#define VALUE 1)");
  write("second/clang.h", "");
  EXPECT_EQ(value_of(source_), 1);
  write("second/clang.h", "#error not for Clang\n");
  EXPECT_THAT(build(source_).messages, HasSubstr("not for Clang"));
}

TEST_F(Build, NamesFilesAsTheUserDid) {
  write("src/named.cc", R"(#include <dy2st/dy2st.h>
#include <cstdio>
static const char* const kFile = __FILE__;
static const int kLine = __LINE__;
)");
  const std::string text = R"(#line 70 "guide.md"
static const int VALUE = std::fprintf(stderr, "%s:%d %s:%d", kFile, kLine, __FILE__, __LINE__) * 0;
)";
  const checker::Built built = build({"src/named.cc", text + kExitWithValue, {}});
  ASSERT_FALSE(built.program.empty()) << built.messages;
  EXPECT_EQ(run({built.program}).errors, "src/named.cc:4 guide.md:70");

  write("broken.cc", "int x = undeclared;\n");
  const checker::Built broken = build({"broken.cc", "int y = unknown;", {}});
  EXPECT_EQ(broken.program, "");
  EXPECT_THAT(broken.messages, AllOf(::testing::StartsWith("broken.cc:1:9: error:"),
                                     HasSubstr("\n<generated>:1:9: error:")));
}

TEST(OpeningIncludes, EndAtWhateverCouldChangeTheirMeaning) {
  using driver::opening_includes;
  EXPECT_THAT(opening_includes("\xEF\xBB\xBF// a\r\n/*/ #include <b> */ #pragma once\r\n"
                               "#line 3 \"c\"\n# include <d> // e\n#include\"f\"\n"
                               "#define G\n#include <h>"),
              ElementsAre("<d>", "\"f\""));
  for (const char* start : {"int a;\n", "#if 0\n", "#pragma pack(1)\n", "// a \\\n", "/*",
                            "/* *\\\n/\n#define A /* */\n"}) {
    EXPECT_THAT(opening_includes(start + std::string("#include <b>\n")), IsEmpty()) << start;
  }
}

class Precompiled : public Build {
 protected:
  Precompiled() {
    EXPECT_THAT(run({"cmake", "--install", build_folder(), "--prefix", "staging"}), ExitsWith(0));
    fs::rename("staging", "moved");
    fs::rename(kRewriter, std::string(kRewriter) + ".real");
    write_logging(kRewriter, "\"$0.real\"");
    write("halve.h", kHalveHeader);
  }

  Result compile(const Words& flags) const {
    return run(Words{"moved/bin/dy2st-c++", "main.cc"} + flags);
  }

  static constexpr const char* kRewriter = "moved/libexec/dy2st-rewrite";
};

TEST_F(Precompiled, ServeAMovedCopyUntilTheyAreDamaged) {
  write("main.cc", std::string("#include \"halve.h\"") + kHalveMain);
  // -H lists the headers that are read, with a "!" before one that is precompiled.
  write_logging("spies/cc1plus", "\"$(env -u COMPILER_PATH g++ -print-prog-name=cc1plus)\" -H");
  const Variable spies("COMPILER_PATH", (folder() / "spies").c_str());
  const Variable off("DY2ST_CACHE_DIR", "");
  const Result result = compile({"-Wall", "-DUNHEARD_OF", "-I."});
  EXPECT_THAT(result.errors, HasSubstr("! " + (folder() / "moved/lib/dy2st/precompiled").string()));
  EXPECT_THAT(read(std::string(kRewriter) + ".log"), HasSubstr("--precompiled="));
  EXPECT_EQ(commands_with("--source", kRewriter), 1);
  EXPECT_EQ(run({"./a.out"}).output, kHalveOutput);

  damage_files_in("moved/lib/dy2st");
  EXPECT_THAT(compile({"-o", "again"}), ExitsWith(0));
  EXPECT_EQ(run({"./again"}).output, kHalveOutput);
}

TEST_F(Precompiled, FollowMacrosAndChangedHeaders) {
  const std::string body = "#include <dy2st/dy2st.h>\nint f() { return SEEN; }\n";
  const auto staged_copy = [&](const Words& flags) {
    const Result result = compile(flags + Words{"--dy2st-print-source"});
    EXPECT_THAT(result, SucceedsQuietly());
    return result.output;
  };
  const Path header = "moved/include/dy2st/staged/staged.h";
  write(header,
        read(header) + "#ifdef CHOICE\n#define SEEN 7001\n#else\n#define SEEN 7002\n#endif\n");
  write("main.cc", body);
  EXPECT_THAT(staged_copy({}), HasSubstr("7002"));
  EXPECT_THAT(staged_copy({"-DUNHEARD_OF"}), HasSubstr("7002"));
  EXPECT_EQ(commands_with("--precompile=", kRewriter), 1) << "it is made once, for the cache";
  EXPECT_THAT(staged_copy({"-DCHOICE"}), HasSubstr("7001"));

  write("main.cc", "#define CHOICE\n" + body);
  EXPECT_THAT(staged_copy({}), HasSubstr("7001"));
}

class Database : public Build {
 protected:
  Database() { write("src/a.cc", ""); }

  Words flags_from(const std::string& json) const {
    write("out/compile_commands.json", json);
    return checker::flags_from_database("out", "src/a.cc");
  }
};

TEST_F(Database, GivesFlagsThatWorkFromAnyFolder) {
  write("out/more.rsp", "-iquote quoted");
  write("out/pch.h", "");
  const std::string out = folder() / "out";
  EXPECT_THAT(
      flags_from("\xEF\xBB\xBF"
                 R"([{"directory": "/", "file": "a.cc", "command": "c++ -DOTHER"},
        {"directory": ")" +
                 out +
                 R"(", "file": "../src/a.cc", "command":
         "ccache c++ -DNAME=\"\\\"a b\\\"\" -I../inc -isystem /opt/x @more.rsp -O2 -Winvalid-pch)"
                 R"( -Xclang -include-pch -Xclang pch.h.pch -Xclang -include -Xclang pch.h)"
                 R"( -include vector -MD -MT a.o -MF a.d -o a.o -c ../src/a.cc"}])"),
      ElementsAre("-DNAME=\"a b\"", "-I" + out + "/../inc", "-isystem", "/opt/x", "-iquote",
                  out + "/quoted", "-O2", "-include", out + "/pch.h", "-include", "vector"));
  EXPECT_THAT(flags_from(R"([{"directory": "..", "file": "src/a.cc", "arguments":
                              ["dy2st-c++", "--dy2st-launch=0", "g++", "-DA=b c", "src/a.cc"]}])"),
              ElementsAre("-DA=b c"));
}

TEST_F(Database, SaysWhatIsWrongWithIt) {
  const auto says = [](const char* text) {
    return ThrowsMessage<std::runtime_error>(HasSubstr(text));
  };
  EXPECT_THAT([] { checker::flags_from_database("src", "src/a.cc"); },
              says("cannot read src/compile_commands.json"));
  EXPECT_THAT([&] { flags_from("[]"); },
              says("out/compile_commands.json has no entry for src/a.cc"));
  EXPECT_THAT([&] { flags_from("[{"); },
              says("out/compile_commands.json is not a compilation database"));
  EXPECT_THAT([&] { flags_from(R"([{"directory": "/", "file": "a.cc"}])"); },
              says("missing value at entries[0].command"));
}

}  // namespace
}  // namespace dy2st::test
