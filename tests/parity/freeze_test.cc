#include <map>
#include <span>
#include <string>
#include <vector>

#include "tests/parity/parity.h"

using namespace dy2st;
using namespace parity_test;
using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

namespace {

std::vector<float> values(const Tensor& x) { return x.to_vector<float>(); }

auto is_refused(const std::string& reason) {
  return ThrowsMessage<ConversionError>(
      AllOf(ContainsRegex("^[^ ]*freeze_test.cc:[0-9]+: "), HasSubstr(reason), HasSubstr("fix: ")));
}

TEST(Freeze, KeepsHostStateAsItWasAndRunsNoHostCode) {
  int calls = 0;
  float scale = 2;
  Tensor weights = f32({1, 10});
  std::vector<float> memory = {100, 200};
  const auto frozen = to_static([&](Tensor x) {
                        ++calls;
                        while (max(x) > 4) x /= 2;
                        return x * scale * weights + from_memory(memory.data(), {2});
                      }).freeze(f32({0, 0}));
  scale = memory[0] = 0;
  weights *= 0;
  EXPECT_THAT(values(frozen(f32({1, 2}))), ElementsAre(102, 240));
  EXPECT_THAT(values(frozen(f32({8, 16}))), ElementsAre(104, 280));
  EXPECT_EQ(calls, 1);
}

TEST(Freeze, RefusesOtherArguments) {
  const auto frozen = to_static([](const Tensors& xs, int n, const std::string& name) {
                        return xs[0] * n * name.size();
                      }).freeze({f32({1})}, 2, "abc");
  EXPECT_THAT(values(frozen({f32({5})}, 2, "abc")), ElementsAre(30));
  EXPECT_THAT([&] { frozen({f32({1, 2})}, 2, "abc"); }, is_refused("float32[1] as tensor 0"));
  EXPECT_THAT([&] { frozen({i64(1)}, 2, "abc"); }, is_refused("not int64[1]"));
  EXPECT_THAT([&] { frozen({Tensor()}, 2, "abc"); }, is_refused("not an undefined one"));
  EXPECT_THAT([&] { frozen({f32({1})}, 3, "abc"); }, is_refused("other host values"));
  EXPECT_THAT([&] { frozen({f32({1})}, 2, "abd"); }, is_refused("other host values"));
  EXPECT_THAT([&] { frozen({}, 2, "abc"); }, is_refused("container lengths"));
}

struct Batch {
  Tensor x;
  std::map<std::string, Tensor> extras;
};

TEST(Freeze, TakesAndGivesStructures) {
  const auto frozen = to_static([](const Batch& in) {
                        const Tensor y = in.x + in.extras.at("bias");
                        return Batch{y, {{"again", y}, {"input", in.x}, {"none", {}}}};
                      }).freeze({f32({0}), {{"bias", f32({0})}}});
  const Batch out = frozen({f32({1}), {{"bias", f32({2})}}});
  EXPECT_THAT(values(concat({out.x, out.extras.at("again"), out.extras.at("input")})),
              ElementsAre(3, 3, 1));
  EXPECT_FALSE(out.extras.at("none").defined());
}

TEST(Freeze, TellsApartArgumentsThatWereOne) {
  const Tensor x = f32({1});
  const auto frozen = to_static([](const auto& a, const auto& b) { return a - b; }).freeze(x, x);
  EXPECT_THAT(values(frozen(f32({5}), x)), ElementsAre(4));
}

TEST(Freeze, UpdatesTensorsPassedByReference) {
  Tensor a = f32({1});
  Tensor b = f32({2});
  const auto step = to_static([](Tensor& previous, Tensor& current) {
                      std::swap(previous, current);
                      current += previous;
                    }).freeze(a, b);
  step(a, b);
  step(a, b);
  EXPECT_THAT(values(concat({a, b})), ElementsAre(3, 5));
  EXPECT_THAT([&] { step(a, a); }, is_refused("passed to it twice"));
}

TEST(Freeze, ThrowsWhatTheFunctionThrows) {
  const auto frozen = to_static([](const Tensor& i) {
                        if (i == 2) throw std::out_of_range("two");
                        return arange(3)[i];
                      }).freeze(scalar(0));
  EXPECT_THAT([&] { frozen(scalar(2)); }, ThrowsMessage<std::out_of_range>("two"));
  EXPECT_THAT([&] { frozen(scalar(7)); },
              ThrowsMessage<Error>(ContainsRegex("freeze_test.cc:[0-9]+: .*index 7 is out of")));
  EXPECT_EQ(frozen(scalar(1)).item<int>(), 1);
}

TEST(Freeze, RefusesWhatOneGraphCannotRepeat) {
  Tensor state = f32({0});
  float total = 0;
  const auto expect_refusal = [](auto function, const std::string& reason) {
    EXPECT_THAT([&] { function.freeze(f32({1})); }, is_refused("cannot freeze: " + reason));
  };
  expect_refusal(to_static([](const Tensor& x) { return x * values(x)[0]; }), "the host reads");
  expect_refusal(to_static([](const Tensor& x) { return sum(x).item<float>(); }),
                 "the host needs a number");
  expect_refusal(to_static([&](const Tensor& x) { total += x.item<float>(); }),
                 "the host needs a number");
  expect_refusal(to_static([&](const Tensor& x) { state += x; }), "the function stores a tensor");
  expect_refusal(to_static([&](const Tensor& x) { state = x; }), "the function stores a tensor");
  expect_refusal(to_static([](auto& x) { x += 1; }), "the function updates an argument");
  expect_refusal(to_static([](const Tensor& x) {
                   Tensor y;
                   if (x > 0) y = x + 1;
                   return y;
                 }),
                 "the graph decides whether a tensor is defined");
  expect_refusal(to_static([](const Tensor& x) {
                   const Tensor y = x + values(ones({1}) + 1)[0];
                   return y * 2;
                 }),
                 "the host reads");
  const auto doubled = to_static([](const Tensor& x) { return x * 2; }).freeze(f32({0}));
  expect_refusal(to_static([&](const Tensor& x) { return doubled(x) + 1; }),
                 "calling a frozen function is no part");
  expect_refusal(to_static([&](const Tensor& x) { return std::pair(x, std::span(&state, 1)); }),
                 "an argument or the result only refers");
  EXPECT_TRUE(state.defined());
  expect_refusal(to_static([](Tensor& x) {
                   x += 1;
                   if (x < 0) throw std::range_error("negative");
                 }),
                 "the function updates an argument, and a tensor decides");
  const auto naming =
      to_static([](const Tensor& x, std::string_view name) { return std::pair(x, name); });
  EXPECT_THAT([&] { naming.freeze(f32({1}), "a"); }, is_refused("an argument's text"));
  const auto counting = to_static([](const Tensor& x, int& count) { return x + ++count; });
  EXPECT_THAT([&] { counting.freeze(f32({1}), 0); }, is_refused("changes a host value"));
}

TEST(Freeze, WorksInsideAStaticCall) {
  const auto doubled = to_static([](const Tensor& x) { return x * 2; }).freeze(f32({0}));
  const auto outer = to_static([&](const Tensor& x) { return doubled(x + 1) + 1; });
  for (const float x : {1.0F, 2.0F}) EXPECT_THAT(values(outer(f32({x}))), ElementsAre((2 * x) + 3));
  const auto guarded = to_static([&](const Tensor& x) { return x > 0 ? doubled(x) : x; });
  EXPECT_THAT([&] { guarded(f32({1})); }, is_refused("calling a frozen function needs the host"));
}

}  // namespace
