// The comparison that dy2st-check and <dy2st/testing.h> share.
#include <dy2st/testing.h>

#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace dy2st::parity {
namespace {

using ::testing::Not;

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr float kInf = std::numeric_limits<float>::infinity();

template <class T>
std::string difference(const T& expected, const T& actual) {
  const auto found = compare(leaves_of(expected, "x"), leaves_of(actual, "x"), {}).first_difference;
  return found ? found->where + ": " + found->expected + " vs " + found->actual : "none";
}

enum class Status { kRunning, kDone };
struct Solution {
  Tensor x;
  double history[3];
  std::optional<Tensor> best;
  Status status;
  std::string note;
};
struct Tree {
  int value;
  std::vector<Tree> children;
};
struct Derived : Tree {
  int more;
};
struct HoldsPointer {
  int* pointer;
};
class Private {
  [[maybe_unused]] int hidden_ = 0;
};

static_assert(!detail::is_transparent<Derived>() &&
              !detail::is_transparent<std::vector<HoldsPointer>>() &&
              !detail::is_transparent<Private>());

TEST(Compare, FloatsWithinTheTolerance) {
  EXPECT_THAT(tensor({100.0005, 5e-7}), AllClose(tensor({100.0, 0.0})));
  EXPECT_THAT(tensor({100.002, 0.0}), Not(AllClose(tensor({100.0, 0.0}))));
  EXPECT_THAT(tensor({100.0, 2e-6}), Not(AllClose(tensor({100.0, 0.0}))));
  EXPECT_THAT(110.0, AllClose(100.0, 0.2, 0));
  EXPECT_THAT(110.0, Not(AllClose(100.0, 0, 0.2)));
}

TEST(Compare, NanEqualsNanAndInfinitiesGoBySign) {
  EXPECT_EQ(difference(tensor({kNan, kInf, -kInf}), tensor({-kNan, kInf, -kInf})), "none");
  EXPECT_EQ(difference(scalar(kInf), scalar(-kInf)), "x: inf vs -inf");
  EXPECT_EQ(difference(scalar(kInf), scalar(1.f)), "x: inf vs 1");
  EXPECT_EQ(difference(1.f, kNan), "x: 1 vs nan");
}

TEST(Compare, IntegersExactly) {
  constexpr int64_t kLarge = int64_t{1} << 60;
  const Comparison comparison =
      compare(leaves_of(scalar(kLarge), "x"), leaves_of(scalar(kLarge + 1), "x"), {});
  EXPECT_TRUE(comparison.first_difference);
  EXPECT_EQ(comparison.largest_error, 1);
  EXPECT_EQ(difference(1000000, 1000001), "x: 1000000 vs 1000001");
}

TEST(Compare, DtypesAndShapes) {
  EXPECT_EQ(difference(ones({2}), ones({2}, float64)), "x: float32[2] vs float64[2]");
  EXPECT_EQ(difference(ones({2, 1}), ones({1, 2})), "x: float32[2,1] vs float32[1,2]");
  EXPECT_EQ(difference(Tensor(), ones({})), "x: an undefined tensor vs float32[]");
  EXPECT_EQ(difference(Tensor(), Tensor()), "none");
}

TEST(Compare, Containers) {
  using Map = std::map<std::string, std::tuple<bool, std::array<int, 2>>>;
  const Map map = {{"a", {true, {1, 2}}}};
  EXPECT_EQ(difference(map, map), "none");
  EXPECT_EQ(difference(map, Map{}), "x.size(): 1 vs 0");
  EXPECT_EQ(difference(map, Map{{"b", {true, {1, 2}}}}), R"(x[0].0: "a" vs "b")");
  EXPECT_EQ(difference(map, Map{{"a", {true, {1, 3}}}}), "x[0].1.1[1]: 2 vs 3");
  EXPECT_EQ(difference(std::vector{true}, std::vector{false}), "x[0]: true vs false");
}

TEST(Compare, EveryMemberOfAPlainStruct) {
  const Solution solution = {ones({2}), {1, 2, 3}, std::nullopt, Status::kDone, "fine"};
  const auto after = [&](void (*change)(Solution&)) {
    Solution changed = solution;
    change(changed);
    return difference(solution, changed);
  };
  EXPECT_EQ(after([](Solution&) {}), "none");
  EXPECT_EQ(after([](Solution& s) { s.x.at(1) = 2; }), "x.0 at index [1]: 1 vs 2");
  EXPECT_EQ(after([](Solution& s) { s.history[2] = 4; }), "x.1[2]: 3 vs 4");
  EXPECT_EQ(after([](Solution& s) { s.best = s.x; }), "x.2.has_value(): false vs true");
  EXPECT_EQ(after([](Solution& s) { s.status = Status::kRunning; }), "x.3: 1 vs 0");
  EXPECT_EQ(after([](Solution& s) { s.note = ""; }), R"(x.4: "fine" vs "")");
  EXPECT_EQ(difference(Tree{1, {{2, {}}}}, Tree{1, {{3, {}}}}), "x.1[0].0: 2 vs 3");
}

}  // namespace
}  // namespace dy2st::parity
