// The loops that read or write narrow dtypes.
#pragma once

#include "runtime/math/half.h"
#include "runtime/simd/elementwise_loops.h"
#include "runtime/simd/lanes.h"
#include "runtime/simd/prelude.h"

namespace dy2st::runtime::simd {

template <class Target, DType kHalf>
class HalfLoops {
  using L = Lanes<Target, float>;
  using Halves = Vector<uint16_t, Target::kVectorBytes / 2>;
  static constexpr bool kIsNative = kHalf == float16 && requires { &Target::to_float16; };

 public:
  [[gnu::flatten]] static void widen(const Run& run) {
    const auto* in = static_cast<const uint16_t*>(run.in[0]);
    auto* out = static_cast<float*>(run.out);
    int64_t left = run.count;
    for (; left >= L::kCount; left -= L::kCount, in += L::kCount, out += L::kCount) {
      L::store(out, load(in, L::kCount));
    }
    if (left > 0) L::store(out, load(in, left), left);
  }

  [[gnu::flatten]] static void narrow(const Run& run) {
    const auto* in = static_cast<const float*>(run.in[0]);
    auto* out = static_cast<uint16_t*>(run.out);
    int64_t left = run.count;
    for (; left >= L::kCount; left -= L::kCount, in += L::kCount, out += L::kCount) {
      store(out, L::load(in), L::kCount);
    }
    if (left > 0) store(out, L::load(in, left), left);
  }

 private:
  static L::Vec load(const uint16_t* from, int64_t count) {
    Halves halves{};
    std::memcpy(&halves, from, count * sizeof *from);
    [[maybe_unused]] const auto bits = __builtin_convertvector(halves, typename L::Bits);
    [[maybe_unused]] const L ops;
    if constexpr (kIsNative) {
      return Target::from_float16(halves);
    } else if constexpr (kHalf == float16) {
      return math::from_float16(ops, bits);
    } else {
      return math::from_bfloat16(ops, bits);
    }
  }

  static void store(uint16_t* to, L::Vec x, int64_t count) {
    Halves halves;
    if constexpr (kIsNative) {
      halves = __builtin_bit_cast(Halves, Target::to_float16(x));
    } else {
      const L ops;
      halves = __builtin_convertvector(
          kHalf == float16 ? math::to_float16(ops, x) : math::to_bfloat16(ops, x), Halves);
    }
    std::memcpy(to, &halves, count * sizeof *to);
  }
};

template <class Target, class Byte>
RunKernel find_byte_loop(Op op) {
  // clang-format off
  switch (op) {
    case Op::kAdd: return PlainLoop<Target, &plain::add<uint8_t>>::run;
    case Op::kSubtract: return PlainLoop<Target, &plain::subtract<uint8_t>>::run;
    case Op::kMultiply: return PlainLoop<Target, &plain::multiply<uint8_t>>::run;
    case Op::kLess: return PlainLoop<Target, &plain::less<Byte>>::run;
    case Op::kLessEqual: return PlainLoop<Target, &plain::less_equal<Byte>>::run;
    case Op::kMaximum: return PlainLoop<Target, &plain::maximum<Byte>>::run;
    case Op::kMinimum: return PlainLoop<Target, &plain::minimum<Byte>>::run;
    case Op::kShiftLeft: return PlainLoop<Target, &plain::shift<true, uint8_t>>::run;
    case Op::kShiftRight: return PlainLoop<Target, &plain::shift<false, Byte>>::run;
    case Op::kAnd: case Op::kOr: case Op::kXor: case Op::kEqual: case Op::kNotEqual: case Op::kSelect:
      return ElementwiseLoops<Target, Bool>::find(op, bool_);
    default: return nullptr;
  }
  // clang-format on
}

/// It has the casts to and from the widened dtype, and the ops that gain most from narrow lanes.
template <class Target>
RunKernel find_narrow_loop(Op op, DType operand, DType result) {
  if (op != Op::kCast) {
    if (is_float(operand)) return nullptr;
    return operand == int8 ? find_byte_loop<Target, int8_t>(op)
                           : find_byte_loop<Target, uint8_t>(op);
  }
  if (result == widened(operand)) {
    if (operand == float16) return HalfLoops<Target, float16>::widen;
    if (operand == bfloat16) return HalfLoops<Target, bfloat16>::widen;
    if (operand == int8) return PlainLoop<Target, &plain::cast<int32_t, int8_t>>::run;
    return PlainLoop<Target, &plain::cast<int32_t, uint8_t>>::run;
  }
  if (operand != widened(result)) return nullptr;
  if (result == float16) return HalfLoops<Target, float16>::narrow;
  if (result == bfloat16) return HalfLoops<Target, bfloat16>::narrow;
  return PlainLoop<Target, &plain::cast<int8_t, int32_t>>::run;
}

}  // namespace dy2st::runtime::simd
