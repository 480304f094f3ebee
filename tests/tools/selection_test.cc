#include <stdexcept>

#include "tests/support/workspace.h"
#include "tools/selection/pattern.h"
#include "tools/selection/skip_list.h"

namespace dy2st::selection {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::FieldsAre;
using ::testing::StartsWith;
using ::testing::ThrowsMessage;

TEST(PatternTest, MatchesAnyPartOfAName) {
  EXPECT_TRUE(Pattern("").matches("solve/eager"));
  EXPECT_TRUE(Pattern("ve/(eager|static)$").matches("solve/eager"));
  EXPECT_FALSE(Pattern("^eager").matches("solve/eager"));
}

TEST(PatternTest, RejectsAMalformedExpression) {
  EXPECT_THAT([] { Pattern("a("); },
              ThrowsMessage<std::runtime_error>(StartsWith("`a(` is no regular expression: ")));
}

class SkipListTest : public test::Workspace {
 protected:
  SkipList list(const std::string& text) const {
    write("skips", text);
    return SkipList(folder() / "skips");
  }
};

TEST_F(SkipListTest, SkipsOnlyTheFailuresThatItNames) {
  const SkipList skips = list("# Known: these.\r  ns::solve/ :  no pivots: yet \r\n");
  EXPECT_THAT(skips.judge("ns::solve/eager", "NaN"),
              FieldsAre(Status::kSkipped, "no pivots: yet (NaN)"));
  EXPECT_THAT(skips.judge("ns::solver/eager", "NaN"), FieldsAre(Status::kFailed, "NaN"));
  EXPECT_THAT(skips.judge("ns::solver/eager", std::nullopt), FieldsAre(Status::kPassed, ""));
}

TEST_F(SkipListTest, FailsATestThatPassesAlthoughItIsSkipped) {
  EXPECT_THAT(list("a: why\nsolve: why").judge("solve/eager", std::nullopt),
              FieldsAre(Status::kFailed,
                        "it passes, but `a` skips it at " + (folder() / "skips").string() + ":1"));
}

TEST_F(SkipListTest, FindsEntriesThatMatchNothing) {
  EXPECT_THAT(list("solve: why\n\nsort: why\n").stale_entries({"sum", "solve"}),
              ElementsAre(EndsWith("skips:3: `sort` matches no test")));
}

TEST_F(SkipListTest, NeedsANameAndAReason) {
  for (const char* line : {"solve", "solve:", "solve:  ", " : why"}) {
    EXPECT_THAT([&] { list(line); }, ThrowsMessage<std::runtime_error>(
                                         EndsWith("skips:1: expected `PART OF A NAME: REASON`")))
        << line;
  }
}

TEST_F(SkipListTest, NeedsAFile) {
  for (const test::Path& path : {folder() / "absent", folder()}) {
    EXPECT_THAT([&] { return SkipList(path); },
                ThrowsMessage<std::runtime_error>("cannot read the skip list " + path.string()));
  }
}

}  // namespace
}  // namespace dy2st::selection
