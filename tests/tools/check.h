// A folder in which a test runs dy2st-check as a user does.
#pragma once

#include <algorithm>
#include <string>

#include "tests/support/workspace.h"

namespace dy2st::test {

inline constexpr const char* kFile = "my prog.cc";

class Check : public Workspace {
 protected:
  void write_program(const std::string& code) const {
    write(kFile, "#include <dy2st/dy2st.h>\nusing namespace dy2st;\n" + code);
  }

  Result check(const Words& arguments, const Words& environment = {}) const {
    return run(Words{"DY2ST_CACHE_DIR=" + (folder() / "cache").string()} + environment +
               Words{build_folder() / "bin/dy2st-check"} + arguments);
  }

  static void expect_one_message(const Result& result, const std::string& message) {
    EXPECT_THAT(result, ExitsWith(2));
    EXPECT_THAT(result.errors, ::testing::HasSubstr(message));
    EXPECT_EQ(std::ranges::count(result.errors, '\n'), 1) << result;
    EXPECT_EQ(result.output, "");
  }
};

// The second call of this is the static one, and differs in one element.
inline constexpr const char* kDrifts = R"(int calls = 0;
Tensor drifts(Tensor x) {
  x.at(1, 2) += 0.25 * calls++;
  return x;
}
DY2ST_CHECK(drifts, ones({2, 3}));
)";

}  // namespace dy2st::test
