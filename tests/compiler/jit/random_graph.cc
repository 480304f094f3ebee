#include "tests/compiler/jit/random_graph.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <map>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

#include "compiler/ir/builder.h"
#include "dy2st/error.h"
#include "runtime/libm.h"
#include "runtime/math/formulas.h"
#include "runtime/math/sleef.h"
#include "runtime/op.h"
#include "runtime/windows.h"

namespace dy2st::jit::test {
namespace {

namespace math = runtime::math;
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

/// A value whose first extent depends on the data, the path or the trip, and its other extents.
struct Rows {
  ir::Value* value = nullptr;
  Extents inner;

  DType dtype() const { return value->type.dtype; }
  Extents with_length(int64_t length) const {
    Extents extents = inner;
    extents.insert(extents.begin(), length);
    return extents;
  }
};

class Generator {
 public:
  explicit Generator(uint64_t seed) : engine_(seed), region_(&program_.graph.body) {
    dynamic_percent_ = chance(35) ? 40 : 0;
    symbol_percent_ = chance(35) ? one_of(std::array{50, 95}) : 0;
    changing_percent_ = chance(35) ? 45 : 0;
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
    for (const Rows& rows : changing_) {
      if (chance(40) || &rows == &changing_.back()) region_->yields.push_back(rows.value);
    }
    return std::move(program_);
  }

 private:
  int64_t below(int64_t limit) { return static_cast<int64_t>(engine_() % limit); }
  bool chance(int percent) { return below(100) < percent; }
  template <class Range>
  Range::value_type one_of(const Range& range) {
    return range[below(std::ssize(range))];
  }
  DType any_dtype() {
    if (chance(15)) return one_of(std::array{uint8, int8, float16, bfloat16});
    return chance(40) ? float32 : one_of(std::array{bool_, int32, int64, float32, float64});
  }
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
    ir::Value* value = program_.graph.body.add_argument(type);
    for (int64_t& extent : value->type.extents)
      extent = chance(dynamic_percent_) ? kDynamic : perhaps_symbol(extent);
    return {value, extents};
  }

  /// Equal numbers are mostly one symbol. Its typical value may be far from the truth.
  int64_t perhaps_symbol(int64_t n) {
    if (!chance(symbol_percent_) || (n <= 1 && chance(60))) return n;
    if (!symbols_.contains(n) || chance(5)) {
      const int64_t typical = one_of(std::array<int64_t, 5>{0, n, n, 3, 5000});
      symbols_[n] = runtime::symbol(std::ssize(program_.arguments), typical);
      program_.arguments.push_back(test::integer(n));
      program_.graph.body.add_argument({int64, {}});
    }
    return symbols_[n];
  }

  /// As SymbolLimits asks of what a float sum reads.
  Known without_unit_symbols(const Known& x) const {
    for (int64_t axis = 0; axis < x.rank(); ++axis) {
      if (x.extents[axis] != 1 || !runtime::is_symbol(x.value->type.extents[axis])) continue;
      return {op(Op::kReshape, {x.value}, {x.extents.begin(), x.extents.end()}), x.extents};
    }
    return x;
  }

  Known cast(const Known& x, DType dtype) const {
    if (x.dtype() == dtype) return x;
    return {op(Op::kCast, {x.value}, {static_cast<int64_t>(dtype)}), x.extents};
  }

  /// For the ops that take no narrow dtype.
  Known widened(const Known& x) const { return cast(x, runtime::widened(x.dtype())); }

  /// Passes some sizes as operands, and some as symbols.
  ir::Value* with_attributes(Op kind, std::vector<ir::Value*> operands, ir::Attributes attributes) {
    for (size_t i = 0; i < attributes.size(); ++i) {
      const runtime::AttributeRole role = runtime::attribute_role(kind, i);
      if (role == runtime::AttributeRole::kOther) continue;
      if (chance(role == runtime::AttributeRole::kStart ? 20 : dynamic_percent_)) {
        operands.push_back(run_time_number(std::exchange(attributes[i], kDynamic)));
      } else {
        attributes[i] = perhaps_symbol(attributes[i]);
      }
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
    const int64_t bits =
        runtime::is_float(dtype) ? std::bit_cast<int64_t>(static_cast<double>(n) / 2) : n;
    return cast({builder().constant(runtime::widened(dtype), bits), {}}, dtype).value;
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
      } else if (kind < 13) {
        call();
      } else if (chance(changing_percent_)) {
        changing_.push_back(change(recent_rows()));
      } else {
        scope_.push_back(primitive(recent()));
      }
    }
  }

  /// Passes on some values, and perhaps gets the first back.
  void call() {
    const Known x = recent();
    const Rows rows = changing_.empty() ? Rows{x.value, {}} : recent_rows();
    const int64_t id = 2 * calls_++;
    if (chance(30)) {
      builder().call({x.value, rows.value}, id, "log", nullptr);
    } else if (changing_.empty() || chance(50)) {
      scope_.push_back({builder().call({x.value}, id + 1, "echo", &x.value->type), x.extents});
    } else {
      changing_.push_back(
          {builder().call({rows.value, x.value}, id + 1, "echo", &rows.value->type), rows.inner});
    }
  }

  Known primitive(const Known& x) {
    const int64_t kind = below(100);
    if (kind < 5 && x.rank() > 0) return routine(widened(x));
    if (kind < 7 && x.rank() > 0) return along_axis(widened(x));
    if (kind < 11 && x.rank() > 1) return factorize(x);
    if (kind < 42) return elementwise(x);
    if (kind < 46) return reshape(x);
    if (kind < 49) return view(Op::kBroadcast, x, any_shape(x.extents));
    if (kind < 50 || x.rank() == 0)
      return chance(50) ? iota(one_of(sizes_)) : argument(any_dtype(), any_shape());
    if (kind < 64) return reduce(widened(x));
    if (kind < 68) return permute(x);
    if (kind < 76) return slice(x);
    if (kind < 83) return update(x);
    if (kind < 87) return take_or_put(x);
    if (kind < 92) return concat(x);
    if (kind < 93) return sort(widened(x));
    if (kind < 94) return sum_of_nonzero(x);
    return matmul(widened(x));
  }

  Known elementwise(const Known& x) {
    constexpr std::array kCommon = {Op::kAdd, Op::kSubtract, Op::kMultiply, Op::kSelect, Op::kLess};
    Op kind =
        chance(50) ? one_of(kCommon) : static_cast<Op>(below(static_cast<int>(Op::kLibm) + 1));
    if (chance(10)) kind = Op::kFormula;
    ir::Attributes attributes;
    int64_t arity = kind >= Op::kAdd && kind != Op::kUnsignedCast ? 2 : 1;
    if (kind == Op::kLibm) {
      attributes = {below(std::ssize(runtime::libm_functions()))};
      arity = runtime::libm_functions()[attributes[0]].arity;
    } else if (kind == Op::kFormula) {
      attributes = {below(std::ssize(math::kFormulas))};
      arity = math::kFormulas[attributes[0]].arity;
    } else if (kind == Op::kSleef) {
      int64_t count = 0;
      while (math::sleef_arity(count) > 0) ++count;
      attributes = {below(count)};
      arity = math::sleef_arity(attributes[0]);
    }
    // This would show the sign of a NaN, which is unspecified.
    if (kind == Op::kLibm && runtime::libm_functions()[attributes[0]].name == "copysign") return x;
    for (DType dtype = x.dtype();; dtype = any_dtype()) {  // Until the op takes the dtype.
      if (kind == Op::kCast || kind == Op::kUnsignedCast)
        attributes = {static_cast<int64_t>(any_dtype())};
      std::vector<ir::Value*> operands = {cast(x, dtype).value};
      for (int64_t count = 1; count < arity; ++count) {
        operands.insert(operands.begin() + below(count + 1), shaped_or_scalar(dtype, x.extents));
      }
      if (kind == Op::kSelect)
        operands.insert(operands.begin(), shaped_or_scalar(bool_, x.extents));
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
    const Op kind = one_of(std::array{Op::kSum, Op::kSum, Op::kSum, Op::kProduct, Op::kMax,
                                      Op::kMin, Op::kArgMax, Op::kArgMin});
    if ((kind == Op::kSum || kind == Op::kProduct) && x.dtype() == bool_) x = cast(x, int32);
    if (chance(30)) x = view(Op::kReshape, x, {x.numel()});
    if (kind == Op::kSum) x = without_unit_symbols(x);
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
    Known result{chance(25) ? op(Op::kTranspose, {widened(x).value}, axes)
                            : op(Op::kPermute, {x.value}, axes),
                 {}};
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
    return {op(Op::kMatmul, {x.value, without_unit_symbols(shaped(x.dtype(), right)).value}),
            result};
  }

  /// In float64, which is never oneDNN's to round. Each keeps the extents.
  Known layer(Known x) {
    x = cast(x, float64);
    const int64_t channels = x.extents.back();
    if (x.rank() != 3 || channels > 100) {
      return {op(Op::kNormalize,
                 {x.value, shaped(float64, {}).value, shaped_or_scalar(float64, {channels}),
                  shaped_or_scalar(float64, {channels})},
                 {below(2)}),
              x.extents};
    }
    const bool pools = chance(50);
    const int64_t taps = 1 + below(3);
    ir::Attributes attributes = {1, below(2), below(2)};
    std::vector operands = {x.value};
    if (pools) {
      attributes = {static_cast<int64_t>(chance(50) ? Op::kSum : Op::kMax), taps, 0, 0};
    } else {
      operands.push_back(shaped(float64, {channels, channels, taps}).value);
    }
    attributes.insert(attributes.end(), {1, 1, runtime::kPadSame, 1, 1, 0, 1, 1, 0});
    attributes.insert(attributes.end(), x.extents.begin(), x.extents.end());
    return {with_attributes(pools ? Op::kPool : Op::kConvolve, operands, attributes), x.extents};
  }

  Known routine(Known x) {
    if (x.dtype() == bool_) x = cast(x, float32);
    if (chance(x.rank() == 3 ? 60 : 15)) return layer(x);
    if (chance(40)) {
      const Op kind = chance(50) ? Op::kCumulativeSum : Op::kCumulativeProduct;
      return {op(kind, {x.value}, {below(x.rank())}), x.extents};
    }
    if (chance(40)) {
      return {op(Op::kSearchSorted, {sorted(shaped(x.dtype(), {one_of(sizes_)}).value), x.value},
                 {below(2)}),
              x.extents};
    }
    Extents result = x.extents;
    result[0] = one_of(sizes_);
    return fits(result) ? Known{reduce_segments(x.value, result[0]), result} : x;
  }

  ir::Value* sorted(ir::Value* x) const { return op(Op::kSort, {x}, {0, 0}); }

  Known sort(const Known& x) {
    const int64_t axis = below(x.rank());
    if (chance(30)) return {op(Op::kSort, {x.value}, {axis, below(2)}), x.extents};
    Extents result = x.extents;
    if (chance(50)) result[axis] = below(result[axis] + 1);
    return {with_attributes(Op::kArgSort, {x.value}, {axis, below(2), result[axis]}), result};
  }

  Known along_axis(Known x) {
    const int64_t axis = below(x.rank());
    Extents taken = x.extents;
    taken[axis] = one_of(sizes_);
    if (x.extents[axis] == 0 || !fits(taken)) return x;
    Extents places = taken;
    for (int64_t other = 0; other < x.rank(); ++other) {
      if (other != axis && chance(30)) places[other] = 1;
    }
    if (x.dtype() == bool_) x = cast(x, int32);
    ir::Value* indices = op(Op::kFloorMod, {shaped(int64, places).value, integer(x.extents[axis])});
    if (chance(50)) return {op(Op::kTakeAlong, {x.value, indices}, {axis}), taken};
    const Op kind =
        one_of(std::array{Op::kAdd, Op::kMultiply, Op::kMaximum, Op::kMinimum, Op::kPut});
    return {op(Op::kScatter, {x.value, indices, shaped_or_scalar(x.dtype(), taken)},
               {axis, static_cast<int64_t>(kind)}),
            x.extents};
  }

  Known factorize(Known x) {
    if (x.dtype() != float32) x = cast(x, float64);
    Extents square = x.extents;
    square.back() = square.end()[-2];
    if (!fits(square)) return x;
    ir::Value* a = shaped(x.dtype(), square).value;
    if (chance(25))
      return {op(Op::kSolveTriangular, {a, x.value}, {below(2), below(2)}), x.extents};
    if (chance(33)) return {op(Op::kDeterminant, {a}), Extents(square.begin(), square.end() - 2)};
    return {op(chance(50) ? Op::kEliminate : Op::kCholesky, {a}), square};
  }

  ir::Value* reduce_segments(ir::Value* x, int64_t count) {
    ir::Value* cuts = op(Op::kMultiply, {iota(count + 1).value, length_of(x)});
    ir::Value* splits = op(Op::kFloorDivide, {cuts, integer(count)});
    const Op kind = one_of(std::array{Op::kSum, Op::kSum, Op::kMultiply, Op::kMax, Op::kMin});
    return with_attributes(Op::kReduceSegments, {x, splits}, {static_cast<int64_t>(kind), count});
  }

  // Extents that change.

  ir::Value* length_of(ir::Value* x) const { return op(Op::kExtent, {x}, {0}); }

  /// Some number from 0 to `most`.
  ir::Value* up_to(ir::Value* most) {
    return op(Op::kFloorMod, {shaped(int64, {}).value, op(Op::kAdd, {most, integer(1)})});
  }

  Rows recent_rows() {
    if (!changing_.empty() && chance(90)) return chance(70) ? changing_.back() : one_of(changing_);
    const Rows rows{nullptr, one_of(std::array{Extents{}, Extents{}, Extents{1}, Extents{3},
                                               Extents{17}, Extents{2, 5}})};
    const DType dtype = one_of(std::array{int32, int64, float32, float32, float64});
    return some_of({shaped(dtype, rows.with_length(one_of(std::array{0, 1, 2, 5, 40, 300}))).value,
                    rows.inner});
  }

  /// The attributes of a window of whole rows, whose start and length are operands.
  static ir::Attributes window_of_rows(const Rows& x) {
    ir::Attributes attributes = {kDynamic, 1, kDynamic};
    for (const int64_t extent : x.inner) attributes.insert(attributes.end(), {0, 1, extent});
    return attributes;
  }

  /// A start and a length.
  std::pair<ir::Value*, ir::Value*> some_range(const Rows& x) {
    ir::Value* start = chance(50) ? zero_ : up_to(length_of(x.value));
    ir::Value* rest = op(Op::kSubtract, {length_of(x.value), start});
    return {start, chance(50) ? rest : up_to(rest)};
  }

  Rows some_of(const Rows& x) {
    const auto [start, length] = some_range(x);
    return {op(Op::kSlice, {x.value, start, length}, window_of_rows(x)), x.inner};
  }

  /// `value` through a broadcast or a reshape, with as many rows as `x`.
  ir::Value* with_rows_of(const Rows& x, Op kind, ir::Value* value, const Extents& extents) const {
    return op(kind, {value, length_of(x.value)}, {extents.begin(), extents.end()});
  }

  Rows append(const Rows& x) {
    std::vector<ir::Value*> pieces = {x.value, shaped(x.dtype(), x.with_length(below(3))).value};
    if (chance(20)) pieces.push_back(filter(x, 3).value);
    if (chance(10)) std::swap(pieces[0], pieces[1]);
    return {op(Op::kConcat, pieces, {0}), x.inner};
  }

  /// The numbers of some rows, by their elements, among the first `most`.
  ir::Value* some_positions(const Rows& x, int64_t most) {
    ir::Value* keys = x.value;
    while (keys->type.rank() > 1) keys = op(Op::kMax, {keys}, {1});
    ir::Value* early =
        op(Op::kLess, {op(Op::kIota, {length_of(x.value)}, {kDynamic}), integer(most)});
    ir::Value* low = op(Op::kLess, {keys, shaped(x.dtype(), {}).value});
    return op(Op::kNonzero, {op(Op::kAnd, {early, low})});
  }

  Rows filter(const Rows& x, int64_t most) {
    return {op(Op::kTake, {x.value, some_positions(x, most)}, {0}), x.inner};
  }

  Rows combine(const Rows& x) {
    const Op kind = one_of(std::array{Op::kAdd, Op::kMultiply, Op::kMaximum});
    ir::Value* other = chance(30)
                           ? x.value
                           : with_rows_of(x, Op::kBroadcast, shaped(x.dtype(), x.inner).value,
                                          x.with_length(kDynamic));
    return {chance(50) ? op(kind, {x.value, other}) : op(kind, {other, x.value}), x.inner};
  }

  Rows overwrite(const Rows& x) {
    ir::Value* number = shaped(x.dtype(), {}).value;
    if (chance(50)) return {op(Op::kPut, {x.value, some_positions(x, 100), number}, {0}), x.inner};
    const auto [start, length] = some_range(x);
    ir::Value* first = op(Op::kSlice, {x.value, zero_, length}, window_of_rows(x));
    return {
        op(Op::kUpdate, {x.value, op(Op::kAdd, {first, number}), start, length}, window_of_rows(x)),
        x.inner};
  }

  /// Sums with the changing extent after the summed axis, where it may be 1.
  Rows sum_across(const Rows& x) {
    const int64_t terms = one_of(std::array{3, 40, 150});
    ir::Value* flat =
        op(Op::kReshape,
           {x.value,
            op(Op::kMultiply, {length_of(x.value), integer(ir::Type{.extents = x.inner}.numel())})},
           {kDynamic});
    const Rows line = some_of(
        {op(Op::kSlice,
            {flat, op(Op::kMinimum, {length_of(flat), integer(one_of(std::array{1, 2, 50}))})},
            {0, 1, kDynamic}),
         {}});
    const Extents extents = {terms, kDynamic};
    ir::Value* column =
        with_rows_of(line, Op::kBroadcast, shaped(x.dtype(), {terms, 1}).value, extents);
    ir::Value* matrix =
        op(Op::kMultiply, {column, with_rows_of(line, Op::kBroadcast, line.value, extents)});
    if (chance(50)) return {op(Op::kSum, {matrix}, {0}), {}};
    ir::Value* product = op(Op::kMatmul, {shaped(x.dtype(), {3, terms}).value, matrix});
    return {op(Op::kPermute, {product}, {1, 0}), {3}};
  }

  /// Something of known extents that depends on all the rows.
  Known summary(const Rows& x) {
    if (chance(20)) return {length_of(x.value), {}};
    if (chance(20)) return {reduce_segments(x.value, 3), x.with_length(3)};
    const Extents extents = x.with_length(kDynamic);
    return {op(chance(60) ? Op::kSum : Op::kMax, {with_rows_of(x, Op::kReshape, x.value, extents)},
               {0}),
            x.inner};
  }

  Rows change(const Rows& x) {
    const int64_t kind = below(100);
    if (kind < 20) return append(x);
    if (kind < 40) return combine(x);
    if (kind < 50) return some_of(x);
    if (kind < 58) return filter(x, 100);
    if (kind < 66) return overwrite(x);
    if (kind < 74) return sum_across(x);
    if (kind < 77) return {op(Op::kCumulativeSum, {x.value}, {0}), x.inner};
    if (kind < 82 && x.inner.empty())
      return {op(Op::kSearchSorted, {sorted(x.value), some_of(x).value}, {0}), {}};
    if (kind < 85 && x.inner.size() == 1) {
      const int64_t n = one_of(std::array{1, 3, 17});
      return {op(Op::kMatmul,
                 {x.value, without_unit_symbols(shaped(x.dtype(), {x.inner[0], n})).value}),
              {n}};
    }
    scope_.push_back(summary(x));
    return x;
  }

  /// The latest rows that can take the place of `old`, with only the first extent unknown.
  ir::Value* successor(const Rows& old) {
    const auto found = std::find_if(changing_.rbegin(), changing_.rend(), [&](const Rows& rows) {
      return rows.dtype() == old.dtype() && rows.inner == old.inner;
    });
    Rows next = found != changing_.rend() && chance(80) ? *found : old;
    if (chance(60)) next = append(next);
    if (next.value->type == state_type(old)) return next.value;
    return with_rows_of(next, Op::kReshape, next.value, old.with_length(kDynamic));
  }

  static ir::Type state_type(const Rows& x) { return {x.dtype(), x.with_length(kDynamic)}; }

  std::vector<Rows> some_rows() {
    std::vector<Rows> values(changing_percent_ == 0 ? 0 : below(3));
    for (Rows& value : values) value = recent_rows();
    return values;
  }

  // Control flow.

  /// The same elements, as a value that can flow into `like`.
  ir::Value* conforming(const Known& x, const ir::Type& like) const {
    const auto flows = [](int64_t from, int64_t to) { return from == to || to == kDynamic; };
    if (std::ranges::equal(x.value->type.extents, like.extents, flows)) return x.value;
    ir::Attributes extents(x.extents.begin(), x.extents.end());
    for (size_t axis = 0; axis < extents.size(); ++axis) {
      if (like.extents[axis] != kDynamic) extents[axis] = like.extents[axis];
    }
    return op(Op::kReshape, {x.value}, extents);
  }

  template <class Body>
  void within(ir::Region& region, Body body) {
    ir::Region* outer = std::exchange(region_, &region);
    const size_t known = scope_.size();
    const size_t changing = changing_.size();
    ++depth_;
    body();
    --depth_;
    changing_.resize(changing);
    scope_.resize(known);
    region_ = outer;
  }

  std::vector<Known> some_values() {
    std::vector<Known> values(1 + below(3));
    for (Known& value : values) value = recent();
    return values;
  }

  void cond() {
    const std::vector<Known> results = some_values();
    const std::vector<Rows> rows = some_rows();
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
        for (const Rows& old : rows) region_->yields.push_back(successor(old));
      });
    }
    const ir::Operation* made =
        builder().cond(condition, std::move(branches[0]), std::move(branches[1]));
    for (size_t i = 0; i < results.size(); ++i)
      scope_.push_back({made->result(i), results[i].extents});
    for (size_t i = 0; i < rows.size(); ++i) {
      changing_.push_back({made->result(results.size() + i), rows[i].inner});
    }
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
    const std::vector<Rows> rows = some_rows();
    for (const Rows& old : rows) initial.push_back(successor(old));
    within(body, [&] {
      for (const Rows& old : rows)
        changing_.push_back({body.add_argument(state_type(old)), old.inner});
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
      for (const Rows& old : rows) body.yields.push_back(successor(old));
    });
    const ir::Operation* made = builder().loop(initial, std::move(body));
    for (size_t i = 0; i < rows.size(); ++i) {
      changing_.push_back({made->result(state.size() + 2 + i), rows[i].inner});
    }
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
  std::vector<Rows> changing_;
  std::map<int64_t, int64_t> symbols_;  // By value.
  int64_t calls_ = 0;
  int dynamic_percent_ = 0;
  int symbol_percent_ = 0;
  int changing_percent_ = 0;
  bool wild_ = false;
  int depth_ = 0;
};

}  // namespace

Program random_program(uint64_t seed) { return Generator(seed).run(); }

}  // namespace dy2st::jit::test
