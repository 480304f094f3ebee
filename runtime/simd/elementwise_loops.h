#pragma once

#include "runtime/math/transcendental.h"
#include "runtime/simd/lanes.h"
#include "runtime/simd/prelude.h"

namespace dy2st::runtime::simd {

/// Applies a scalar function in a loop that the compiler vectorises.
template <class Target, auto Function, class = decltype(Function)>
struct PlainLoop;

template <class Target, auto Function, class Out, class... In>
struct PlainLoop<Target, Function, Out (*)(In...)> {
  static void run(const Run& run) { bind(run); }

 private:
  // clang-format off
  template <class T> static T at(T repeated, int64_t /*index*/) { return repeated; }
  template <class T> static T at(const T* elements, int64_t index) { return elements[index]; }
  // clang-format on

  /// Takes each input as a value or as a pointer, so that each mix gets a loop of its own.
  template <class... Bound>
  static void bind(const Run& run, Bound... bound) {
    constexpr size_t kNext = sizeof...(Bound);
    if constexpr (kNext == sizeof...(In)) {
      auto* out = static_cast<Out*>(run.out);
      const int64_t count = run.count;
#pragma omp simd
      for (int64_t i = 0; i < count; ++i) out[i] = Function(at(bound, i)...);
    } else {
      using T = std::tuple_element_t<kNext, std::tuple<In...>>;
      const auto* in = static_cast<const T*>(run.in[kNext]);
      if constexpr (kNext + 1 < sizeof...(In) || (std::is_pointer_v<Bound> || ...)) {
        if (run.repeats[kNext]) {
          bind(run, bound..., *in);
          return;
        }
      }
      bind(run, bound..., in);
    }
  }
};

/// Applies a function of whole vectors.
template <class Target, class T>
struct VectorLoop {
  using L = Lanes<Target, T>;
  using Vec = L::Vec;

  template <Vec (*Function)(Vec)>
  [[gnu::flatten]] static void unary(const Run& run) {
    map(run, Function);
  }

  template <Vec (*Function)(Vec, Vec)>
  [[gnu::flatten]] static void binary(const Run& run) {
    map_pairs(run, Function);
  }

  [[gnu::flatten]] static void by_sleef(const Run& run) {
    const Sleef function(run.attribute);
    math::sleef_arity(run.attribute) == 1 ? map(run, function) : map_pairs(run, function);
  }

  template <class Function>
  [[gnu::always_inline]] static void map(const Run& run, Function function) {
    auto* out = static_cast<T*>(run.out);
    const auto* in = static_cast<const T*>(run.in[0]);
    int64_t left = run.count;
    for (; left >= L::kCount; left -= L::kCount, in += L::kCount, out += L::kCount) {
      L::store(out, function(L::load(in)));
    }
    if (left > 0) L::store(out, function(L::load(in, left)), left);
  }

  template <class Function>
  [[gnu::always_inline]] static void map_pairs(const Run& run, Function function) {
    auto* out = static_cast<T*>(run.out);
    const auto* a = static_cast<const T*>(run.in[0]);
    const auto* b = static_cast<const T*>(run.in[1]);
    const bool a_repeats = run.repeats[0];
    const bool b_repeats = run.repeats[1];
    const int64_t count = run.count;
    int64_t i = 0;
    for (; i + L::kCount <= count; i += L::kCount) {
      L::store(out + i, function(a_repeats ? L::splat(*a) : L::load(a + i),
                                 b_repeats ? L::splat(*b) : L::load(b + i)));
    }
    if (const int64_t left = count - i; left > 0) {
      const Vec last = function(a_repeats ? L::splat(*a) : L::load(a + i, left),
                                b_repeats ? L::splat(*b) : L::load(b + i, left));
      L::store(out + i, last, left);
    }
  }

  class Sleef {
   public:
    explicit Sleef(int64_t index)
        : address_(math::sleef_function(index, dtype_of<T>, kBytes / sizeof(T)).value().address) {}

    template <class... Vecs>
    Vec operator()(Vecs... operands) const {
      using Part = Vector<T, kBytes>;
      using Parts = std::array<Part, sizeof(Vec) / kBytes>;
      const auto function =
          reinterpret_cast<Part (*)(std::conditional_t<true, Part, Vecs>...)>(address_);
      Parts parts;
      for (size_t i = 0; i < parts.size(); ++i)
        parts[i] = function(__builtin_bit_cast(Parts, operands)[i]...);
      return __builtin_bit_cast(Vec, parts);
    }

   private:
    static constexpr size_t kBytes = std::min(sizeof(Vec), math::kWidestNativeCall);

    void (*address_)();
  };

  /// The function that has the primitive's name.
  template <Op Primitive, class... Vecs>
  static Vec sleef(Vecs... operands) {
    static const Sleef function(math::sleef_index(info(Primitive).name));
    return function(operands...);
  }

  template <Op Primitive>
  static Vec transcendental(Vec x) {
    if constexpr (const L ops; math::has_polynomial(Primitive, dtype_of<T>)) {
      const Vec quick = math::by_polynomial<T>(Primitive, ops, x);
      if constexpr (math::is_partial(Primitive)) {
        if (L::has_nan(quick)) [[unlikely]]
          return L::select(L::equal(quick, quick), quick, sleef<Primitive>(x));
      }
      return quick;
    } else {
      return sleef<Primitive>(x);
    }
  }

  static Vec floor_divide(Vec a, Vec b) {
    const L ops;
    return math::floor_divide(ops, a, b);
  }
  static Vec floor_mod(Vec a, Vec b) {
    const L ops;
    return math::floor_mod(ops, a, b);
  }

  static Vec pow(Vec base, Vec exponent) {
    return L::select(L::equal(exponent, L::constant(2)), base * base,
                     sleef<Op::kPow>(base, exponent));
  }
};

/// Finds the loop for an op on elements of type T.
template <class Target, class T>
class ElementwiseLoops {
 public:
  static RunKernel find(Op op, DType result) {
    using Word = std::make_unsigned_t<typename Lanes<Target, T>::Int>;
    // clang-format off
    switch (op) {
      case Op::kCast: return visit_dtype(result, []<class To>(To) { return kPlain<plain::cast<To, T>>; });
      case Op::kEqual: return kPlain<plain::equal<T>>;
      case Op::kNotEqual: return kPlain<plain::not_equal<T>>;
      case Op::kLess: return kPlain<plain::less<T>>;
      case Op::kLessEqual: return kPlain<plain::less_equal<T>>;
      case Op::kSelect: return kPlain<plain::select<Word>>;
      default: return for_numbers(op);
    }
    // clang-format on
  }

 private:
  template <auto Function>
  static constexpr RunKernel kPlain = PlainLoop<Target, Function>::run;

  static RunKernel for_numbers(Op op) {
    if constexpr (!std::is_same_v<T, Bool>) {
      // clang-format off
      switch (op) {
        case Op::kNegate: return kPlain<plain::negate<T>>;
        case Op::kAbs: return kPlain<plain::abs<T>>;
        case Op::kAdd: return kPlain<plain::add<Wrapping<T>>>;
        case Op::kSubtract: return kPlain<plain::subtract<Wrapping<T>>>;
        case Op::kMultiply: return kPlain<plain::multiply<Wrapping<T>>>;
        default: break;
      }
      // clang-format on
    }
    if constexpr (std::is_integral_v<T>) {
      return for_bits(op);
    } else {
      return for_floats(op);
    }
  }

  static RunKernel for_bits(Op op) {
    // clang-format off
    switch (op) {
      case Op::kNot: return kPlain<plain::invert<T>>;
      case Op::kAnd: return kPlain<plain::bit_and<T>>;
      case Op::kOr: return kPlain<plain::bit_or<T>>;
      case Op::kXor: return kPlain<plain::bit_xor<T>>;
      case Op::kMaximum: return kPlain<plain::maximum<T>>;
      case Op::kMinimum: return kPlain<plain::minimum<T>>;
      default: return for_integers(op);
    }
    // clang-format on
  }

  static RunKernel for_integers(Op op) {
    if constexpr (std::is_same_v<T, int32_t>) {
      if (op == Op::kFloorDivide) return kPlain<plain::floor_divide>;
      if (op == Op::kFloorMod) return kPlain<plain::floor_mod>;
    }
    if constexpr (!std::is_same_v<T, Bool>) {
      // clang-format off
      switch (op) {
        case Op::kUnsignedLess: return kPlain<plain::less<Wrapping<T>>>;
        case Op::kShiftLeft: return kPlain<plain::shift<true, Wrapping<T>>>;
        case Op::kShiftRight: return kPlain<plain::shift<false, T>>;
        case Op::kUnsignedShiftRight: return kPlain<plain::shift<false, Wrapping<T>>>;
        default: break;
      }
      // clang-format on
    }
    return nullptr;
  }

  template <Op Primitive>
  static RunKernel transcendental() {
    using Loop = VectorLoop<Target, T>;
    return Loop::template unary<Loop::template transcendental<Primitive>>;
  }

  static RunKernel for_floats(Op op) {
    using L = Lanes<Target, T>;
    using Loop = VectorLoop<Target, T>;
    // clang-format off
    switch (op) {
      case Op::kDivide: return kPlain<plain::divide<T>>;
      case Op::kFloor: return Loop::template unary<L::floor>;
      case Op::kCeil: return Loop::template unary<L::ceil>;
      case Op::kSqrt: return Loop::template unary<L::sqrt>;
      case Op::kMaximum: return Loop::template binary<L::maximum>;
      case Op::kMinimum: return Loop::template binary<L::minimum>;
      case Op::kPow: return Loop::template binary<Loop::pow>;
      case Op::kSleef: return Loop::by_sleef;
      case Op::kFloorDivide: return Loop::template binary<Loop::floor_divide>;
      case Op::kFloorMod: return Loop::template binary<Loop::floor_mod>;
      case Op::kExp: return transcendental<Op::kExp>();
      case Op::kLog: return transcendental<Op::kLog>();
      case Op::kLog1p: return transcendental<Op::kLog1p>();
      case Op::kSin: return transcendental<Op::kSin>();
      case Op::kCos: return transcendental<Op::kCos>();
      case Op::kTanh: return transcendental<Op::kTanh>();
      case Op::kErf: return transcendental<Op::kErf>();
      default: return nullptr;
    }
    // clang-format on
  }
};

}  // namespace dy2st::runtime::simd
