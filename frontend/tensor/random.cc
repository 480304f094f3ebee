#include "dy2st/random.h"

#include <atomic>
#include <cmath>
#include <numbers>

#include "dy2st/creation.h"
#include "dy2st/ops.h"
#include "dy2st/staged/arithmetic.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/primitives.h"
#include "frontend/tensor/tiles.h"

namespace dy2st {
namespace {

using ops::Call;
using ops::Op;

constexpr auto kStep = static_cast<int64_t>(0x9e3779b97f4a7c15);

uint64_t shifted(uint64_t bits, int count) { return bits >> count; }
Tensor shifted(const Tensor& bits, int count) {
  return ops::primitive(Op::kUnsignedShiftRight, {bits, ops::constant(count, int64)});
}

template <class Bits>
Bits scrambled(Bits z) {
  z = (z ^ shifted(z, 30)) * static_cast<int64_t>(0xbf58476d1ce4e5b9);
  z = (z ^ shifted(z, 27)) * static_cast<int64_t>(0x94d049bb133111eb);
  return z ^ shifted(z, 31);
}

/// A multiple of 2^-digits in [0, 1).
Tensor fraction(const Tensor& bits, int digits, DType dtype) {
  // Vectors convert int32 much faster.
  return shifted(bits, 64 - digits).astype(digits < 32 ? int32 : int64).astype(dtype) *
         std::ldexp(1.0, -digits);
}

int digits_of(DType dtype) { return 1 - std::ilogb(dtype_info(dtype).eps); }

/// Strictly between 0 and 1, so that its logarithm is finite and not zero.
Tensor open_fraction(const Tensor& bits, DType dtype) {
  return fraction(bits, digits_of(dtype) - 1, dtype) + std::ldexp(1.0, -digits_of(dtype));
}

void require_float(const Call& call, const Shape& shape, DType dtype) {
  call.valid_dims(shape);
  if (!runtime::is_float(dtype)) call.fail("the dtype must be a float, not " + ops::text(dtype));
}

Tensor integer_bound(const Call& call, const Operand& bound, const Shape& shape) {
  const Tensor value = bound.tensor() != nullptr ? *bound.tensor() : scalar(bound.scalar());
  if (!runtime::is_integer(value.dtype())) call.fail("the bounds must be integers");
  call.require_broadcast(ops::dims_of(value), call.valid_dims(shape));
  return value.astype(int64);
}

/// Moves the position past a draw of this shape. Gives the draw's first counter.
Tensor advance(uint64_t& position, const Shape& shape) {
  // The position is a host number like any other, so loops and branches carry it.
  const Tensor first = scalar(Scalar(staged::read(position).to<int64_t>())) + kStep;
  staged::Num<int64_t>((ops::count_of(ops::dims_of(shape)) * kStep).number())
      .to<uint64_t>()
      .update<uint64_t>(staged::Operator::kAdd, position);
  return first;
}

/// `function` of each element's counter.
Tensor draw(const Shape& shape, const Tensor& first,
            absl::FunctionRef<Tensor(const Tensor&)> function) {
  const ops::Dims dims = ops::dims_of(shape);
  const auto draw_tile = [&](const Tensor& places) { return function(first + (places * kStep)); };
  return ops::reshaped(ops::in_tiles(ops::iota(ops::count_of(dims)), 0, draw_tile), dims);
}

}  // namespace

RandomGenerator::RandomGenerator(uint64_t seed) : position_(scrambled(seed)) {}

void RandomGenerator::seed(uint64_t seed) { staged::known(scrambled(seed)).store(position_); }

Tensor RandomGenerator::bits(const Shape& shape) {
  return draw(shape, advance(position_, shape),
              [](const Tensor& counters) { return scrambled(counters); });
}

Tensor RandomGenerator::uniform(const Shape& shape, DType dtype) {
  require_float(Call("uniform"), shape, dtype);
  return draw(shape, advance(position_, shape), [&](const Tensor& counters) {
    return fraction(scrambled(counters), digits_of(dtype), dtype);
  });
}

Tensor RandomGenerator::normal(const Shape& shape, DType dtype) {
  require_float(Call("normal"), shape, dtype);
  if (runtime::is_narrow(dtype)) return normal(shape, float32).astype(dtype);
  const Tensor first = advance(position_, shape);
  const Tensor gap = advance(position_, shape) - first;
  return draw(shape, first, [&](const Tensor& counters) {
    const Tensor radius = sqrt(-2 * log(open_fraction(scrambled(counters), dtype)));
    return radius *
           cos(2 * std::numbers::pi * fraction(scrambled(counters + gap), digits_of(dtype), dtype));
  });
}

Tensor RandomGenerator::integers(const Operand& low, const Operand& high, const Shape& shape) {
  const Call call("integers", low, high);
  const Tensor first = integer_bound(call, low, shape);
  const Tensor last = integer_bound(call, high, shape);
  call.require(ops::Fact(all(first < last)), "low must be below high");
  const Tensor range = ops::broadcast(last - first, call.valid_dims(shape));
  return first + ops::primitive(Op::kUnsignedMod, {bits(shape), range});
}

Tensor RandomGenerator::categorical(const Tensor& logits, detail::Integer axis) {
  const Call call("categorical", logits);
  require_float(call, logits.shape(), logits.dtype());
  call.require(ops::dim_of(logits, call.axis(axis, logits.ndim())) != 0,
               "there is no class to draw");
  const Tensor gumbel =
      -log(-log(open_fraction(bits(logits.shape()), runtime::widened(logits.dtype()))));
  return argmax(logits + gumbel, axis);
}

RandomGenerator& default_generator() {
  static std::atomic<uint64_t> threads = 0;
  thread_local RandomGenerator generator(threads++);
  return generator;
}

void random_seed(uint64_t seed) { default_generator().seed(seed); }

Tensor random_uniform(const Shape& shape, DType dtype) {
  return default_generator().uniform(shape, dtype);
}

Tensor random_normal(const Shape& shape, DType dtype) {
  return default_generator().normal(shape, dtype);
}

Tensor random_integers(const Operand& low, const Operand& high, const Shape& shape) {
  return default_generator().integers(low, high, shape);
}

Tensor random_categorical(const Tensor& logits, detail::Integer axis) {
  return default_generator().categorical(logits, axis);
}

}  // namespace dy2st
