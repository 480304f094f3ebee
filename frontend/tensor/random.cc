#include "dy2st/random.h"

#include <atomic>
#include <cmath>
#include <numbers>

#include "dy2st/creation.h"
#include "dy2st/ops.h"
#include "dy2st/staged/arithmetic.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/primitives.h"

namespace dy2st {
namespace {

using ops::Call;
using ops::Op;

constexpr uint64_t kStep = 0x9e3779b97f4a7c15;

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
  return shifted(bits, 64 - digits).astype(dtype) * std::ldexp(1.0, -digits);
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

}  // namespace

RandomGenerator::RandomGenerator(uint64_t seed) : position_(scrambled(seed)) {}

void RandomGenerator::seed(uint64_t seed) { staged::known(scrambled(seed)).store(position_); }

Tensor RandomGenerator::bits(const Shape& shape) {
  const ops::Dims dims = ops::dims_of(shape);
  const ops::Dim count = ops::count_of(dims);
  // The position is a host number like any other, so loops and branches carry it.
  const Tensor first = scalar(Scalar(staged::read(position_).to<int64_t>()));
  Tensor drawn = scrambled(first + ((ops::iota(count) + 1) * static_cast<int64_t>(kStep)));
  staged::Num<int64_t>((count * static_cast<int64_t>(kStep)).number())
      .to<uint64_t>()
      .update<uint64_t>(staged::Operator::kAdd, position_);
  return ops::reshaped(drawn, dims);
}

Tensor RandomGenerator::uniform(const Shape& shape, DType dtype) {
  require_float(Call("uniform"), shape, dtype);
  return fraction(bits(shape), digits_of(dtype), dtype);
}

Tensor RandomGenerator::normal(const Shape& shape, DType dtype) {
  require_float(Call("normal"), shape, dtype);
  if (runtime::is_narrow(dtype)) return normal(shape, float32).astype(dtype);
  const Tensor radius = sqrt(-2 * log(open_fraction(bits(shape), dtype)));
  return radius * cos(2 * std::numbers::pi * uniform(shape, dtype));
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
