#include "tests/compiler/jit/random_graph.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

#include "compiler/ir/builder.h"
#include "dy2st/error.h"
#include "runtime/libm.h"
#include "runtime/op.h"

namespace dy2st::jit::test {
namespace {

using ir::Op;
using runtime::Extents;
using runtime::kDynamic;

constexpr int64_t kMostElements = 300'000;

/// A value, and the extents that it will have when the program runs.
struct Known {
  ir::Value* value = nullptr;
  Extents extents;

  DType dtype() const { return value->type.dtype; }
  int64_t rank() const { return std::ssize(extents); }
  int64_t numel() const { return ir::Type{.extents = extents}.numel(); }
};

class Generator {
 public:
  explicit Generator(uint64_t seed) : engine_(seed), region_(&program_.graph.body) {
    dynamic_percent_ = chance(35) ? 40 : 0;
    wild_ = chance(25);
    // A few extents, so that values often fit together and their loops can be fused.
    constexpr std::array<int64_t, 16> kSizes = {0, 1,  2,  3,  3,  4,  5,  7,
                                                8, 16, 17, 32, 33, 64, 70, 131};
    for (int i = 0; i < 3; ++i) sizes_.push_back(one_of(kSizes));
    if (chance(10)) sizes_ = {one_of(kSizes), 384, 515};  // Matrices that need threads.
    if (chance(25)) sizes_.push_back(one_of(std::array<int64_t, 4>{512, 1100, 4099, 70'001}));
    zero_ = argument(int64, {}).value;
    std::memset(program_.arguments[0]->data(), 0, sizeof(int64_t));
  }

  Program run() {
    scope_.push_back(argument(any_dtype(), any_shape()));
    statements(4 + below(20));
    for (int64_t i = below(6); i >= 0; --i) region_->yields.push_back(one_of(scope_).value);
    region_->yields.push_back(scope_.back().value);
    return std::move(program_);
  }

 private:
  int64_t below(int64_t limit) { return static_cast<int64_t>(engine_() % limit); }
  bool chance(int percent) { return below(100) < percent; }
  template <class Range>
  Range::value_type one_of(const Range& range) {
    return range[below(std::ssize(range))];
  }
  DType any_dtype() { return chance(40) ? float32 : static_cast<DType>(below(5)); }
  ir::Builder builder() const { return ir::Builder(*region_); }
  ir::Value* integer(int64_t n) const { return builder().constant(int64, n); }
  ir::Value* op(Op op, std::vector<ir::Value*> operands, ir::Attributes attributes = {}) const {
    return builder().primitive(op, std::move(operands), std::move(attributes));
  }
  /// A number that the compiler cannot know.
  ir::Value* opaque(int64_t n) const { return op(Op::kAdd, {zero_, integer(n)}); }

  Extents any_shape(Extents extents = {}) {
    for (int64_t rank = one_of(std::array{0, 1, 1, 2, 2, 2, 3}); rank > 0; --rank) {
      extents.insert(extents.begin(), one_of(sizes_));
      if (!fits(extents)) extents.erase(extents.begin());
    }
    return extents;
  }

  static bool fits(const Extents& extents) {
    double count = 1;
    for (const int64_t extent : extents) count *= static_cast<double>(std::max<int64_t>(extent, 1));
    return count <= kMostElements && extents.size() <= 4;
  }

  Known recent() {
    const int64_t count = std::ssize(scope_);
    return scope_[count - 1 - below(chance(70) ? std::min<int64_t>(count, 3) : count)];
  }

  Known argument(DType dtype, const Extents& extents) {
    program_.arguments.push_back(random_array({dtype, extents}, engine_(), wild_));
    ir::Type type{dtype, extents};
    for (int64_t& extent : type.extents) extent = chance(dynamic_percent_) ? kDynamic : extent;
    return {program_.graph.body.add_argument(type), extents};
  }

  Known cast(const Known& x, DType dtype) const {
    if (x.dtype() == dtype) return x;
    return {op(Op::kCast, {x.value}, {static_cast<int64_t>(dtype)}), x.extents};
  }

  /// Passes some attributes as operands, but never a step.
  ir::Value* with_attributes(Op kind, std::vector<ir::Value*> operands, ir::Attributes attributes) {
    const bool window = kind == Op::kSlice || kind == Op::kUpdate;
    for (size_t i = 0; i < attributes.size(); ++i) {
      const bool is_start = window && i % 3 == 0;
      if ((window && i % 3 == 1) || !chance(is_start ? 20 : dynamic_percent_)) continue;
      operands.push_back(run_time_number(std::exchange(attributes[i], kDynamic)));
    }
    return op(kind, std::move(operands), std::move(attributes));
  }

  ir::Value* run_time_number(int64_t n) {
    const Known x = recent();
    const auto* axis = std::ranges::find(x.extents, n);
    if (axis == x.extents.end()) return opaque(n);
    return op(Op::kExtent, {x.value}, {axis - x.extents.begin()});
  }

  Known view(Op kind, const Known& x, const Extents& extents) {
    return {with_attributes(kind, {x.value}, {extents.begin(), extents.end()}), extents};
  }

  /// Something with these extents, made from what there is if possible.
  Known shaped(DType dtype, const Extents& extents) {
    for (int attempt = 0; attempt < 5; ++attempt) {
      const Known x = recent();
      if (x.extents == extents) return cast(x, dtype);
      const Known target{nullptr, extents};
      if (x.numel() == target.numel() && chance(50))
        return view(Op::kReshape, cast(x, dtype), extents);
      if (x.rank() > target.rank() || chance(50)) continue;
      Extents padded = x.extents;
      padded.resize(chance(50) ? extents.size() : padded.size(), 1);
      if (std::equal(padded.rbegin(), padded.rend(), extents.rbegin(),
                     [](int64_t from, int64_t to) { return from == 1 || from == to; })) {
        return view(Op::kBroadcast, view(Op::kReshape, cast(x, dtype), padded), extents);
      }
    }
    return argument(dtype, extents);
  }

  ir::Value* shaped_or_scalar(DType dtype, const Extents& extents) {
    if (chance(75)) return shaped(dtype, extents).value;
    if (chance(40)) return shaped(dtype, {}).value;
    const int64_t n = below(7) - 2;
    if (!runtime::is_float(dtype)) return builder().constant(dtype, n);
    return builder().constant(dtype, std::bit_cast<int64_t>(static_cast<double>(n) / 2));
  }

  void statements(int64_t count) {
    for (; count > 0; --count) {
      const int64_t kind = below(100);
      if (kind < 4 && depth_ < 2) {
        loop();
      } else if (kind < 9 && depth_ < 3) {
        cond();
      } else if (kind < 11) {
        const int64_t limit = chance(95) ? 1 : 0;
        builder().check(op(Op::kLess, {zero_, integer(limit)}), {}, below(1000), "failed");
      } else {
        scope_.push_back(primitive(recent()));
      }
    }
  }

  Known primitive(const Known& x) {
    const int64_t kind = below(100);
    if (kind < 42) return elementwise(x);
    if (kind < 46) return reshape(x);
    if (kind < 49) return view(Op::kBroadcast, x, any_shape(x.extents));
    if (kind < 50 || x.rank() == 0)
      return chance(50) ? iota(one_of(sizes_)) : argument(any_dtype(), any_shape());
    if (kind < 64) return reduce(x);
    if (kind < 68) return permute(x);
    if (kind < 76) return slice(x);
    if (kind < 83) return update(x);
    if (kind < 87) return take_or_put(x);
    if (kind < 92) return concat(x);
    if (kind < 93) return {op(Op::kArgSort, {x.value}, {below(x.rank())}), x.extents};
    if (kind < 94) return sum_of_nonzero(x);
    return matmul(x);
  }

  Known elementwise(const Known& x) {
    constexpr std::array kCommon = {Op::kAdd, Op::kSubtract, Op::kMultiply, Op::kSelect, Op::kLess};
    const Op kind =
        chance(50) ? one_of(kCommon) : static_cast<Op>(below(static_cast<int>(Op::kLibm) + 1));
    ir::Attributes attributes;
    size_t arity = kind >= Op::kAdd && kind != Op::kUnsignedCast ? 2 : 1;
    if (kind == Op::kLibm) {
      attributes = {below(std::ssize(runtime::libm_functions()))};
      arity = runtime::libm_functions()[attributes[0]].arity;
    }
    for (DType dtype = x.dtype();; dtype = any_dtype()) {  // Until the op takes the dtype.
      if (kind == Op::kCast || kind == Op::kUnsignedCast) attributes = {below(5)};
      std::vector<ir::Value*> operands = {cast(x, dtype).value};
      if (arity == 2)
        operands.insert(operands.begin() + below(2), shaped_or_scalar(dtype, x.extents));
      if (kind == Op::kSelect)
        operands.insert(operands.begin(), shaped_or_scalar(bool_, x.extents));
      // These would show the sign of a NaN, which is unspecified.
      if (kind == Op::kLibm && runtime::libm_functions()[attributes[0]].name == "copysign")
        return x;
      try {
        return {op(kind, operands, attributes), x.extents};
      } catch (const Error&) {
        continue;
      }
    }
  }

  Known iota(int64_t length) { return {with_attributes(Op::kIota, {}, {length}), {length}}; }

  Known reshape(const Known& x) {
    Extents extents = x.extents;
    std::ranges::shuffle(extents, engine_);
    if (chance(40)) extents = {x.numel()};
    if (chance(40) && extents.size() < 4)
      extents.insert(extents.begin() + below(std::ssize(extents) + 1), 1);
    return view(Op::kReshape, x, extents);
  }

  Known reduce(Known x) {
    const Op kind =
        one_of(std::array{Op::kSum, Op::kSum, Op::kMax, Op::kMin, Op::kArgMax, Op::kArgMin});
    if (kind == Op::kSum && x.dtype() == bool_) x = cast(x, int32);
    if (chance(30)) x = view(Op::kReshape, x, {x.numel()});
    const int64_t axis = below(x.rank());
    Known result{op(kind, {x.value}, {axis}), x.extents};
    result.extents.erase(result.extents.begin() + axis);
    if (chance(60)) return result;
    Extents kept = x.extents;  // As in softmax.
    kept[axis] = 1;
    const Known spread = view(Op::kBroadcast, view(Op::kReshape, result, kept), x.extents);
    return {op(Op::kMaximum, {x.value, cast(spread, x.dtype()).value}), x.extents};
  }

  Known permute(const Known& x) {
    ir::Attributes axes(x.rank());
    std::iota(axes.begin(), axes.end(), 0);
    std::ranges::shuffle(axes, engine_);
    Known result{op(Op::kPermute, {x.value}, axes), {}};
    for (const int64_t axis : axes) result.extents.push_back(x.extents[axis]);
    return result;
  }

  std::pair<ir::Attributes, Extents> window(const Extents& whole) {
    ir::Attributes attributes;
    Extents part;
    for (const int64_t extent : whole) {
      const int64_t step = chance(75) ? 1 : one_of(std::array{-1, 2, 3, -2, 5});
      const int64_t most = (extent + std::abs(step) - 1) / std::abs(step);
      const int64_t length =
          chance(20) ? std::min<int64_t>(most, 1) : std::max<int64_t>(0, most - below(3));
      const int64_t reach = length == 0 ? 0 : (length - 1) * std::abs(step);
      const int64_t low = length == 0 ? 0 : below(extent - reach);
      attributes.insert(attributes.end(), {step > 0 ? low : low + reach, step, length});
      part.push_back(length);
    }
    return {attributes, part};
  }

  Known slice(const Known& x) {
    const auto [attributes, part] = window(x.extents);
    return {with_attributes(Op::kSlice, {x.value}, attributes), part};
  }

  Known update(const Known& x) {
    const auto [attributes, part] = window(x.extents);
    if (chance(50)) {  // What is written then reads the base, at other places.
      ir::Attributes corner;
      for (const int64_t length : part) corner.insert(corner.end(), {0, 1, length});
      scope_.push_back({with_attributes(Op::kSlice, {x.value}, corner), part});
      scope_.push_back(elementwise(scope_.back()));
    }
    return {with_attributes(Op::kUpdate, {x.value, shaped_or_scalar(x.dtype(), part)}, attributes),
            x.extents};
  }

  Known take_or_put(const Known& x) {
    const int64_t axis = below(x.rank());
    const bool put = chance(40);
    const Extents places = put ? Extents{one_of(sizes_)} : any_shape();
    Extents taken = x.extents;
    taken.insert(taken.erase(taken.begin() + axis), places.begin(), places.end());
    if (x.extents[axis] == 0 || !fits(taken)) return x;
    ir::Value* indices = op(Op::kFloorMod, {shaped(int64, places).value, integer(x.extents[axis])});
    if (!put) return {op(Op::kTake, {x.value, indices}, {axis}), taken};
    return {op(Op::kPut, {x.value, indices, shaped_or_scalar(x.dtype(), taken)}, {axis}),
            x.extents};
  }

  Known concat(const Known& x) {
    const int64_t axis = below(x.rank());
    std::vector<ir::Value*> pieces = {x.value};
    Extents whole = x.extents;
    for (int64_t more = 1 + below(2); more > 0; --more) {
      Extents extents = x.extents;
      if (chance(50)) extents[axis] = below(4);
      whole[axis] += extents[axis];
      if (!fits(whole)) return x;
      pieces.push_back(shaped(x.dtype(), extents).value);
    }
    return {op(Op::kConcat, pieces, {axis}), whole};
  }

  Known sum_of_nonzero(const Known& x) {
    ir::Value* found = op(Op::kNonzero, {view(Op::kReshape, cast(x, bool_), {x.numel()}).value});
    return {op(Op::kSum, {op(Op::kMultiply, {found, found})}, {0}), {}};
  }

  Known matmul(Known x) {
    if (x.dtype() == bool_) x = cast(x, float64);
    if (x.rank() == 1) x = view(Op::kReshape, x, {1, x.extents[0]});
    const int64_t n = chance(30) ? 1 : one_of(sizes_);
    Extents right = x.extents;
    Extents result = x.extents;
    right[x.rank() - 2] = x.extents.back();
    right.back() = result.back() = n;
    if (!fits(right) || !fits(result) || x.numel() * n > 20 * kMostElements) return x;
    return {op(Op::kMatmul, {x.value, shaped(x.dtype(), right).value}), result};
  }

  /// The same elements, as a value that can flow into `like`.
  ir::Value* conforming(const Known& x, const ir::Type& like) const {
    if (x.value->type == like || (!like.is_static() && x.value->type.is_static())) return x.value;
    return op(Op::kReshape, {x.value}, {x.extents.begin(), x.extents.end()});
  }

  template <class Body>
  void within(ir::Region& region, Body body) {
    ir::Region* outer = std::exchange(region_, &region);
    const size_t known = scope_.size();
    ++depth_;
    body();
    --depth_;
    scope_.resize(known);
    region_ = outer;
  }

  std::vector<Known> some_values() {
    std::vector<Known> values(1 + below(3));
    for (Known& value : values) value = recent();
    return values;
  }

  void cond() {
    std::vector<Known> results = some_values();
    // A result may be undefined on one path, or differ in shape, only if the path is known.
    const bool decided = chance(40);
    const int64_t taken = below(2);
    ir::Value* condition =
        decided ? op(Op::kEqual, {zero_, integer(taken)}) : shaped(bool_, {}).value;
    std::array<ir::Region, 2> branches;
    for (int64_t branch = 0; branch < 2; ++branch) {
      within(branches[branch], [&] {
        statements(below(5));
        for (const Known& result : results) {
          ir::Value* value =
              chance(40) ? result.value : shaped(result.dtype(), result.extents).value;
          if (decided && branch != taken && chance(50)) {
            value = chance(50) || dynamic_percent_ == 0
                        ? builder().undefined(result.value->type)
                        : shaped(result.dtype(), Extents(result.rank(), 2)).value;
          }
          region_->yields.push_back(value);
        }
      });
    }
    const ir::Operation* made =
        builder().cond(condition, std::move(branches[0]), std::move(branches[1]));
    for (size_t i = 0; i < results.size(); ++i)
      scope_.push_back({made->result(i), results[i].extents});
  }

  void loop() {
    const std::vector<Known> state = some_values();
    const int64_t trips = 1 + below(4);
    std::vector<ir::Value*> initial;
    ir::Region body;
    for (const Known& value : state) {
      initial.push_back(value.value);
      body.add_argument(value.value->type);
    }
    ir::Value* counter = body.add_argument({int64, {}});
    ir::Value* history = body.add_argument({float32, {kDynamic}});  // It grows on each trip.
    initial.insert(initial.end(), {zero_, cast(iota(0), float32).value});
    within(body, [&] {
      scope_.push_back({counter, {}});
      for (size_t i = 0; i < state.size(); ++i)
        scope_.push_back({body.arguments[i].get(), state[i].extents});
      statements(below(6));
      ir::Value* next = op(Op::kAdd, {counter, integer(1)});
      body.yields.push_back(op(Op::kLess, {next, integer(trips)}));
      if (chance(40)) test_then_update(state, body);
      for (size_t i = body.yields.size() - 1; i < state.size(); ++i) {
        body.yields.push_back(
            conforming(shaped(state[i].dtype(), state[i].extents), state[i].value->type));
      }
      body.yields.insert(body.yields.end(),
                         {next, op(Op::kConcat, {history, shaped(float32, {3}).value}, {0})});
    });
    const ir::Operation* made = builder().loop(initial, std::move(body));
    if (dynamic_percent_ != 0) scope_.push_back({made->result(state.size() + 1), {3 * trips}});
    for (size_t i = 0; i < state.size(); ++i) scope_.push_back({made->result(i), state[i].extents});
  }

  /// As in `if (any(f(x))) x = g(x);`, for the loop's first value.
  void test_then_update(const std::vector<Known>& state, ir::Region& body) {
    const Known x{body.arguments[0].get(), state[0].extents};
    scope_.push_back(elementwise(x));
    const Known flat = view(Op::kReshape, cast(scope_.back(), bool_), {x.numel()});
    ir::Value* condition = op(chance(80) ? Op::kMax : Op::kMin, {flat.value}, {0});
    std::array<ir::Region, 2> branches;
    const int64_t busy = below(2);
    branches[1 - busy].yields = {x.value};
    within(branches[busy],
           [&] { region_->yields = {conforming(cast(elementwise(x), x.dtype()), x.value->type)}; });
    body.yields.push_back(
        builder().cond(condition, std::move(branches[0]), std::move(branches[1]))->result());
  }

  std::mt19937_64 engine_;
  Program program_;
  ir::Region* region_;
  std::vector<Known> scope_;
  std::vector<int64_t> sizes_;
  ir::Value* zero_ = nullptr;
  int dynamic_percent_ = 0;
  bool wild_ = false;
  int depth_ = 0;
};

}  // namespace

Program random_program(uint64_t seed) { return Generator(seed).run(); }

}  // namespace dy2st::jit::test
