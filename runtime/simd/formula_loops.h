#pragma once

#include "runtime/math/formulas.h"
#include "runtime/simd/elementwise_loops.h"
#include "runtime/simd/lanes.h"
#include "runtime/simd/prelude.h"

namespace dy2st::runtime::simd {

/// Formulas are many and long, so each has one loop, over whole vectors. A repeated operand and the
/// last few elements are put in vectors of their own for it.
template <class Target, class T>
class FormulaLoops {
 public:
  static void run(const Run& run) {
    static constexpr auto kLoops =
        math::for_each_formula([]<class Formula>() { return &loop<Formula>; });
    const math::FormulaInfo& info = math::kFormulas[run.attribute];
    std::array<Vec, kMostOperands + 1> spare;
    Streams streams;
    for (int i = 0; i < info.arity; ++i) {
      const auto* in = static_cast<const T*>(run.in[i]);
      if (run.repeats[i]) spare[i] = L::splat(*in);
      streams[i] = run.repeats[i] ? Stream{as_elements(spare[i]), 0} : Stream{in, L::kCount};
    }
    const int64_t vectors = run.count / L::kCount;
    kLoops[run.attribute](run.out, streams, vectors);
    const int64_t done = vectors * L::kCount;
    if (done == run.count) return;
    for (int i = 0; i < info.arity; ++i) {
      if (run.repeats[i]) continue;
      spare[i] = L::load(streams[i].next + done, run.count - done);
      streams[i].next = as_elements(spare[i]);
    }
    kLoops[run.attribute](&spare.back(), streams, 1);
    const int64_t size = info.is_test ? sizeof(Bool) : sizeof(T);
    std::memcpy(static_cast<std::byte*>(run.out) + (done * size), &spare.back(),
                (run.count - done) * size);
  }

 private:
  using L = Lanes<Target, T>;
  using Vec = L::Vec;

  struct Stream {
    const T* next = nullptr;
    int64_t step = 0;
  };
  using Streams = std::array<Stream, kMostOperands>;

  struct Ops : L {
    template <Op kOp>
    static Vec transcendental(Vec x) {
      return VectorLoop<Target, T>::template transcendental<kOp>(x);
    }
  };

  static const T* as_elements(const Vec& vector) { return reinterpret_cast<const T*>(&vector); }

  template <class Formula, size_t... kOperand>
  static auto apply(const Streams& streams, int64_t i,
                    std::index_sequence<kOperand...> /*operands*/) {
    Ops ops;
    const auto result = Formula::of(math::Real<T, Ops, Vec>{
        &ops, L::load(streams[kOperand].next + (i * streams[kOperand].step))}...);
    if constexpr (Formula::kInfo.is_test) {
      // g++ narrows well only by halves.
      const auto ints = __builtin_convertvector(result & 1, Vector<int32_t, L::kCount * 4>);
      return __builtin_convertvector(__builtin_convertvector(ints, Vector<int16_t, L::kCount * 2>),
                                     Vector<Bool, L::kCount>);
    } else {
      return result.value;
    }
  }

  template <class Formula>
  [[gnu::flatten]] static void loop(void* out, const Streams& given, int64_t vectors) {
    const Streams streams = given;  // No store can change a copy.
    for (int64_t i = 0; i < vectors; ++i) {
      const auto result =
          apply<Formula>(streams, i, std::make_index_sequence<Formula::kInfo.arity>());
      std::memcpy(static_cast<std::byte*>(out) + (i * sizeof result), &result, sizeof result);
    }
  }
};

}  // namespace dy2st::runtime::simd
