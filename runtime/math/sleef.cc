#include "runtime/math/sleef.h"

#include <array>
#include <limits>
#include <numbers>
#include <optional>
#include <type_traits>

#include "dy2st/dtype.h"
#include "runtime/cpu.h"
#include "runtime/op.h"
#include "runtime/type.h"

// SLEEF's symbols are spelled from their parts.

// <sleef.h> declares a width only when the whole file is compiled for it, and only addresses are
// needed here. "finz" variants agree wherever there is FMA, and "cinz" variants serve the rest.
#ifdef __x86_64__
#define DY2ST_VARIANTS(X, op, name, dtype, letter, lanes16, lanes32, lanes64)     \
  X(op, dtype, 1, kAvx2, Sleef_finz_##name##letter##1_u10purecfma)                \
  X(op, dtype, lanes16, kAvx2, Sleef_finz_##name##letter##lanes16##_u10avx2128)   \
  X(op, dtype, lanes32, kAvx2, Sleef_finz_##name##letter##lanes32##_u10avx2)      \
  X(op, dtype, lanes64, kAvx512, Sleef_finz_##name##letter##lanes64##_u10avx512f) \
  X(op, dtype, 1, kBaseline, Sleef_cinz_##name##letter##1_u10purec)               \
  X(op, dtype, lanes16, kBaseline, Sleef_cinz_##name##letter##lanes16##_u10sse2)
#else
#define DY2ST_VARIANTS(X, op, name, dtype, letter, lanes16, lanes32, lanes64) \
  X(op, dtype, 1, kBaseline, Sleef_finz_##name##letter##1_u10purecfma)        \
  X(op, dtype, lanes16, kBaseline, Sleef_finz_##name##letter##lanes16##_u10advsimd)
#endif

#define DY2ST_FLOAT64(X, op, name) DY2ST_VARIANTS(X, op, name, float64, d, 2, 4, 8)
#define DY2ST_BOTH(X, op, name) \
  DY2ST_FLOAT64(X, op, name) DY2ST_VARIANTS(X, op, name, float32, f, 4, 8, 16)
#define DY2ST_SOUND_FUNCTIONS(X) \
  DY2ST_FLOAT64(X, kExp, exp)    \
  DY2ST_FLOAT64(X, kLog, log)    \
  DY2ST_FLOAT64(X, kTanh, tanh)  \
  DY2ST_FLOAT64(X, kErf, erf)    \
  DY2ST_BOTH(X, kSin, sin)       \
  DY2ST_BOTH(X, kCos, cos)       \
  DY2ST_BOTH(X, kPow, pow)

#define DY2ST_DECLARE(op, dtype, lanes, isa, symbol) extern "C" void symbol();
DY2ST_SOUND_FUNCTIONS(DY2ST_DECLARE)
DY2ST_BOTH(DY2ST_DECLARE, kLog1p, log1p)

namespace dy2st::runtime::math {
namespace {

using Address = void (*)();

template <DType Of, int Lanes>
struct Argument {
  using Element = std::conditional_t<Of == float32, float, double>;
  using Vector [[gnu::vector_size(Lanes * sizeof(Element))]] = Element;
};
template <DType Of>
struct Argument<Of, 1> {
  using Element = std::conditional_t<Of == float32, float, double>;
  using Vector = Element;
};

/// SLEEF's log1p gives infinity for the largest finite inputs, and loses bits of the smallest.
template <Isa Needs>
struct MendedLog1p;

// An attribute cannot depend on a template's parameter.
#define DY2ST_MEND_LOG1P(isa, ...)                                                      \
  template <>                                                                           \
  struct MendedLog1p<Isa::isa> {                                                        \
    template <class Argument, Address Sleef, class Vector = Argument::Vector>           \
    [[__VA_ARGS__]] static Vector call(Vector x) {                                      \
      using T = Argument::Element;                                                      \
      const auto huge = x > std::numeric_limits<T>::max() / 256;                        \
      const Vector y = reinterpret_cast<Vector (*)(Vector)>(Sleef)(huge ? x / 256 : x); \
      const Vector mended = huge ? y + (8 * std::numbers::ln2_v<T>) : y;                \
      return (x < 0 ? -x : x) < std::numeric_limits<T>::epsilon() / 4 ? x : mended;     \
    }                                                                                   \
  };
DY2ST_MEND_LOG1P(kBaseline, )
#ifdef __x86_64__
DY2ST_MEND_LOG1P(kAvx2, gnu::target("avx2,fma"))
DY2ST_MEND_LOG1P(kAvx512, gnu::target("avx512f,avx512dq"))
#endif

struct Row {
  Op op{};
  DType dtype{};
  int lanes = 0;
  Isa needs{};
  SleefFunction function;
};

#define DY2ST_ROW(op, dtype, lanes, isa, symbol) \
  Row{Op::op, dtype, lanes, Isa::isa, {#symbol, symbol}},
#define DY2ST_LOG1P_ROW(op, dtype, lanes, isa, symbol) \
  Row{Op::op,                                          \
      dtype,                                           \
      lanes,                                           \
      Isa::isa,                                        \
      {"dy2st_mended_" #symbol,                        \
       reinterpret_cast<Address>(&MendedLog1p<Isa::isa>::call<Argument<dtype, lanes>, symbol>)}},

}  // namespace

std::optional<SleefFunction> sleef_function(Op op, DType dtype, int lanes) {
  if (op == Op::kLog1p && lanes * size_of(dtype) > kWidestNativeCall) return std::nullopt;
  // The first row that fits is the one to use.
  static const std::array rows = {DY2ST_SOUND_FUNCTIONS(DY2ST_ROW)
                                      DY2ST_BOTH(DY2ST_LOG1P_ROW, kLog1p, log1p)};
  const Isa isa = host_isa();
  for (const Row& row : rows) {
    if (row.op == op && row.dtype == dtype && row.lanes == lanes && row.needs <= isa) {
      return row.function;
    }
  }
  return std::nullopt;
}

}  // namespace dy2st::runtime::math
