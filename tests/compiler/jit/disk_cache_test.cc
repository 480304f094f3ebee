#include "compiler/jit/disk_cache.h"

#include <gmock/gmock.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "compiler/ir/text.h"
#include "compiler/ir/walk.h"
#include "compiler/jit/executable.h"
#include "compiler/jit/stored_code.h"
#include "tests/compiler/jit/random_graph.h"
#include "tests/compiler/jit/reference.h"
#include "tests/support/cache_folder.h"

namespace dy2st::jit::test {
namespace {

namespace fs = std::filesystem;
using testing::Optional;
using testing::SizeIs;

using Disk = dy2st::test::CacheFolder;

TEST_F(Disk, GivesBackWhatItWasGiven) {
  const DiskCache cache(folder() / "not yet" / "made");
  EXPECT_EQ(cache.find("key"), std::nullopt);
  const std::string bytes("a\0\nb", 4);
  cache.store("key", bytes);
  EXPECT_THAT(cache.find("key"), Optional(bytes));
  EXPECT_EQ(cache.find("other"), std::nullopt);
}

TEST_F(Disk, IsPrivateToTheUser) {
  const DiskCache cache(folder() / "cache");
  const mode_t mask = umask(0);
  cache.store("key", "value");
  umask(mask);
  for (const auto& entry : fs::recursive_directory_iterator(folder())) {
    EXPECT_EQ(entry.status().permissions() & ~fs::perms::owner_all, fs::perms::none) << entry;
  }
  fs::permissions(files()[0], fs::perms::others_write, fs::perm_options::add);
  EXPECT_EQ(cache.find("key"), std::nullopt);
}

TEST_F(Disk, IgnoresAndReplacesADamagedEntry) {
  const DiskCache cache(folder());
  const std::string value(100, 'v');
  cache.store("key", value);
  const fs::path file = files()[0];
  const auto size = static_cast<int>(fs::file_size(file));
  for (const int place : {0, 63, 64, size - 1}) {
    std::fstream(file).seekp(place).put('!');
    EXPECT_EQ(cache.find("key"), std::nullopt) << "changed at " << place;
    cache.store("key", value);
    fs::resize_file(file, place);
    EXPECT_EQ(cache.find("key"), std::nullopt) << "cut at " << place;
    cache.store("key", value);
    EXPECT_THAT(cache.find("key"), Optional(value));
  }
}

TEST_F(Disk, DoesNotTakeOneEntryForAnother) {
  const DiskCache cache(folder());
  cache.store("first", "1");
  const fs::path first = files()[0];
  fs::rename(first, folder() / "kept");
  cache.store("second", "2");
  fs::remove(folder() / "kept");
  fs::copy_file(files()[0], first);
  EXPECT_EQ(cache.find("first"), std::nullopt);
}

TEST_F(Disk, SurvivesAFolderThatCannotBeWritten) {
  std::ofstream(folder() / "file") << "in the way";
  const DiskCache cache(folder() / "file" / "cache");
  cache.store("key", "value");
  EXPECT_EQ(cache.find("key"), std::nullopt);
}

TEST_F(Disk, StaysWithinItsSizeAndKeepsWhatIsUsed) {
  constexpr uint64_t kLimit = 64 << 10;
  const DiskCache cache(folder(), kLimit);
  const std::string value(1000, 'v');
  cache.store("used", value);
  const fs::path other = files()[0].parent_path() / "not ours";
  std::ofstream(other) << "kept";
  for (int i = 0; i < 300; ++i) {
    // File times are coarse, so this lets some pass.
    for (const fs::path& file : files()) {
      fs::last_write_time(file, fs::last_write_time(file) - std::chrono::seconds(1));
    }
    ASSERT_THAT(cache.find("used"), Optional(value)) << i;
    cache.store(std::to_string(i), value);
  }
  uint64_t bytes = 0;
  for (const fs::path& file : files()) bytes += fs::file_size(file);
  EXPECT_LE(bytes, kLimit);
  EXPECT_TRUE(fs::exists(other));
}

TEST_F(Disk, ProcessesThatWriteAtOnceSeeOnlyWholeEntries) {
  const DiskCache cache(folder());
  const auto write_and_read = [&](char letter) {
    bool is_whole = true;
    for (int i = 0; i < 100; ++i) {
      cache.store("key", std::string(20'000, letter));
      const std::string found = cache.find("key").value_or("");
      is_whole &= found == std::string(20'000, 'a') || found == std::string(20'000, 'b');
    }
    return is_whole;
  };
  const pid_t child = fork();
  if (child == 0) _exit(write_and_read('a') ? 0 : 1);
  EXPECT_TRUE(write_and_read('b'));
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_THAT(files(), SizeIs(1));
}

TEST_F(Disk, CodeIsKeyedByGraphAndProcessorButNotByLine) {
  int compiles = 0;
  const auto load = [&](const std::string& constant, int line, const codegen::Target& target) {
    const ir::Graph graph =
        ir::parse("graph() { %c = constant " + constant +
                  " : float32[] loc(\"a.cc\":" + std::to_string(line) + ") yield %c }");
    find_or_compile(graph, target, true, [&] {
      ++compiles;
      return compile(graph, host_target(), Format::kObject);
    });
    return compiles;
  };
  codegen::Target other = host_target();
  other.features += ",-fma";
  EXPECT_EQ(load("0", 1, host_target()), 1);
  EXPECT_EQ(load("0", 2, host_target()), 1);
  EXPECT_EQ(load("-0", 1, host_target()), 2);
  EXPECT_EQ(load("0", 1, other), 3);
}

TEST_F(Disk, StoredCodeMatchesEager) {
  constexpr int kGraphs = 25;
  for (int round = 0; round < 2; ++round) {
    for (uint64_t seed = 0; seed < kGraphs; ++seed) {
      const Program program = random_program(seed);
      const Executable executable(ir::clone(program.graph));
      EXPECT_TRUE(
          identical(execute(executable, program.arguments, program.graph.body.yields.size()),
                    interpret(program.graph, program.arguments)))
          << "seed " << seed;
    }
    EXPECT_THAT(files(), SizeIs(kGraphs));
  }
}

TEST_F(Disk, IsInTheUsersCacheFolderUnlessTurnedOff) {
  const dy2st::test::Variable home("XDG_CACHE_HOME", folder().c_str());
  const dy2st::test::Variable off("DY2ST_CACHE_DIR", "");
  EXPECT_FALSE(DiskCache::for_user());
  const dy2st::test::Variable unset("DY2ST_CACHE_DIR", nullptr);
  DiskCache::for_user().value_or(DiskCache(folder())).store("key", "value");
  EXPECT_THAT(DiskCache(folder() / "dy2st").find("key"), Optional(std::string("value")));
}

}  // namespace
}  // namespace dy2st::jit::test
