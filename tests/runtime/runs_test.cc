#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "dy2st/error.h"
#include "tests/runtime/arrays.h"

namespace dy2st::runtime::test {
namespace {

using namespace std::string_literals;
using Integers = std::vector<int64_t>;

ArrayPtr bytes(std::string_view text) {
  return copy(*Array::borrow({uint8, {std::ssize(text)}}, text.data()));
}

std::string joined(const std::vector<ArrayPtr>& operands, int64_t length) {
  const ArrayPtr result = run(Op::kJoinRuns, operands, {length});
  return {reinterpret_cast<const char*>(result->data()), static_cast<size_t>(result->numel())};
}

TEST(Runs, AreJoinedWithSeparatorsInsideRows) {
  const ArrayPtr text = bytes("abcdefghijklmnopqrstuvwxyz");
  const ArrayPtr begins = make(Integers{0, 3, 24, 1});
  const ArrayPtr lengths = make(Integers{2, 0, 2, 17});
  EXPECT_EQ(joined({begins, lengths, text}, 21), "abyzbcdefghijklmnopqr");
  EXPECT_EQ(joined({begins, lengths, text, make(Integers{0, 0, 3, 4}), bytes(", ")}, 25),
            "ab, , yzbcdefghijklmnopqr");
  EXPECT_THROW(joined({begins, lengths, begins}, 1), Error);
}

TEST(Runs, StayInsideTheirOperandsWhateverTheValues) {
  const ArrayPtr text = bytes("abc");
  const ArrayPtr begins = make(Integers{-1, INT64_MAX, 1, 0, 0});
  const ArrayPtr lengths = make(Integers{2, INT64_MAX, INT64_MAX, INT64_MIN, 3});
  EXPECT_EQ(joined({begins, lengths, text}, 3), "bca");
  EXPECT_EQ(joined({begins, lengths, text}, 7), "bcabc\0\0"s);
  EXPECT_EQ(joined({begins, lengths, text, make(Integers{9, -5, 3, 1, INT64_MAX}), bytes("-")}, 9),
            "--bc-abc\0"s);
  const auto compared = [&](Op test) {
    const ArrayPtr zeros = make(Integers(5, 0));
    return run(Op::kCompareRuns,
               {begins, lengths, text, zeros, make(Integers{0, 1, 1, 0, 3}), bytes("\xff..")},
               {static_cast<int64_t>(test)});
  };
  EXPECT_TRUE(holds<Bool>(compared(Op::kNotEqual), {0, 1, 1, 0, 1}));
  EXPECT_TRUE(holds<Bool>(compared(Op::kLess), {0, 1, 1, 0, 1}));
}

}  // namespace
}  // namespace dy2st::runtime::test
