#pragma once

#include "runtime/math/arithmetic.h"
#include "runtime/simd/prelude.h"

namespace dy2st::runtime::simd {

template <class T, size_t Bytes>
struct VectorOf {
  using Type [[gnu::vector_size(Bytes)]] = T;
};
template <class T, size_t Bytes>
using Vector = VectorOf<T, Bytes>::Type;

/// One of the target's vectors of T. For floats it is also the policy of runtime/math/policy.h.
template <class Target, class T>
struct Lanes {
  using Vec = Vector<T, Target::kVectorBytes>;
  using Int = std::conditional_t<sizeof(T) == 1, int8_t,
                                 std::conditional_t<sizeof(T) == 4, int32_t, int64_t>>;
  using Ints = Vector<Int, Target::kVectorBytes>;
  using Bits = Vector<std::make_unsigned_t<Int>, Target::kVectorBytes>;
  static constexpr int64_t kCount = Target::kVectorBytes / sizeof(T);

  template <class To, class From>
  static To as(From from) {
    return __builtin_bit_cast(To, from);
  }

  static Vec splat(T value) { return value - Vec{}; }  // Adding would lose the sign of -0.
  static Ints indices() { return indices(std::make_index_sequence<kCount>()); }

  static Vec load(const T* from) {
    Vec value;
    std::memcpy(&value, from, sizeof value);
    return value;
  }
  static void store(T* to, Vec value) { std::memcpy(to, &value, sizeof value); }

  /// Touches only the first `count` lanes, from 0 to kCount; the others are 0.
  static Vec load(const T* from, int64_t count) {
    return as<Vec>(Target::load_partial(from, static_cast<size_t>(count) * sizeof(T)));
  }
  static void store(T* to, Vec value, int64_t count) {
    using Bytes = decltype(Target::load_partial(to, 0));
    Target::store_partial(to, as<Bytes>(value), static_cast<size_t>(count) * sizeof(T));
  }

  /// Combines the lanes in halves, as runtime/sum_order.h says.
  template <Vec (*Combine)(Vec, Vec), size_t Half = kCount / 2>
  static T fold(Vec value) {
    if constexpr (Half == 0) {
      return value[0];
    } else {
      const Vec partners = exchange<Half>(value, std::make_index_sequence<kCount>());
      return fold<Combine, Half / 2>(Combine(value, partners));
    }
  }

  static Vec constant(double value) { return splat(static_cast<T>(value)); }
  static Vec negate(Vec a) { return -a; }
  static Vec add(Vec a, Vec b) { return a + b; }
  static Vec sub(Vec a, Vec b) { return a - b; }
  static Vec mul(Vec a, Vec b) { return a * b; }
  static Vec div(Vec a, Vec b) { return a / b; }
  static Vec fma(Vec a, Vec b, Vec c) {
    if constexpr (std::is_integral_v<T>) {
      return (a * b) + c;
    } else {
      return Target::fma(a, b, c);
    }
  }
  static Vec sqrt(Vec a) { return Target::sqrt(a); }
  static Vec floor(Vec a) { return Target::floor(a); }
  static Vec ceil(Vec a) { return -floor(-a); }
  static Vec abs(Vec a) { return from_bits(to_bits(a) & ~to_bits(splat(-T{0}))); }
  static Vec copysign(Vec magnitude, Vec sign) {
    return from_bits(to_bits(abs(magnitude)) | (to_bits(sign) & to_bits(splat(-T{0}))));
  }
  static Vec maximum(Vec a, Vec b) {
    if constexpr (const Lanes ops; std::is_integral_v<T>) {
      return a > b ? a : b;
    } else {
      return math::maximum<Target::kVectorBytes == 64>(ops, a, b);
    }
  }
  static Vec minimum(Vec a, Vec b) {
    if constexpr (const Lanes ops; std::is_integral_v<T>) {
      return a < b ? a : b;
    } else {
      return math::minimum(ops, a, b);
    }
  }

  static bool has_nan(Vec a) {
    if constexpr (requires { Target::has_nan(a); }) {
      return Target::has_nan(a);
    } else {
      using Masks = Lanes<Target, Int>;
      return Masks::template fold<Masks::maximum>(equal(a, a)) == 0;
    }
  }
  static Vec fmod(Vec a, Vec b) {
    const Lanes ops;
    const Vec quick = math::quick_fmod<T>(ops, a, b);
    return has_nan(quick) ? slow_fmod(a, b) : quick;
  }

  static Ints less(Vec a, Vec b) { return a < b; }
  static Ints equal(Vec a, Vec b) { return a == b; }
  static Vec select(Ints mask, Vec a, Vec b) { return mask ? a : b; }

  static Bits to_bits(Vec a) { return as<Bits>(a); }
  static Vec from_bits(Bits i) { return as<Vec>(i); }

  static Bits int_constant(int64_t value) { return as<Bits>(Ints{} + static_cast<Int>(value)); }
  static Bits int_add(Bits i, Bits j) { return i + j; }
  static Bits int_sub(Bits i, Bits j) { return i - j; }
  static Bits bit_and(Bits i, Bits j) { return i & j; }
  static Bits bit_or(Bits i, Bits j) { return i | j; }
  static Bits shift_left(Bits i, int count) { return i << count; }
  static Bits shift_right(Bits i, int count) { return as<Bits>(as<Ints>(i) >> count); }

 private:
  [[gnu::noinline]] static Vec slow_fmod(Vec a, Vec b) {
    for (int64_t i = 0; i < kCount; ++i) a[i] = std::fmod(a[i], b[i]);
    return a;
  }

  template <size_t... Lane>
  static Ints indices(std::index_sequence<Lane...> /*lanes*/) {
    return Ints{Lane...};
  }
  template <size_t Distance, size_t... Lane>
  static Vec exchange(Vec value, std::index_sequence<Lane...> /*lanes*/) {
    return __builtin_shufflevector(value, value, (Lane ^ Distance)...);
  }
};

}  // namespace dy2st::runtime::simd
