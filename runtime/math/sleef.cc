#include "runtime/math/sleef.h"

#include <array>
#include <optional>
#include <span>

#include "dy2st/dtype.h"
#include "runtime/cpu.h"
#include "runtime/op.h"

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
#define DY2ST_FUNCTIONS(X)      \
  DY2ST_FLOAT64(X, kTanh, tanh) \
  DY2ST_FLOAT64(X, kErf, erf)   \
  DY2ST_BOTH(X, kSin, sin)      \
  DY2ST_BOTH(X, kCos, cos)      \
  DY2ST_BOTH(X, kPow, pow)

#define DY2ST_DECLARE(op, dtype, lanes, isa, symbol) extern "C" void symbol();
DY2ST_FUNCTIONS(DY2ST_DECLARE)

namespace dy2st::runtime::math {
namespace {

struct Row {
  Op op{};
  DType dtype{};
  int lanes = 0;
  Isa needs{};
  SleefFunction function;
};

#define DY2ST_ROW(op, dtype, lanes, isa, symbol) \
  Row{Op::op, dtype, lanes, Isa::isa, {#symbol, symbol}},

std::span<const Row> rows() {
  // The first row that fits is the one to use.
  static const std::array all = {DY2ST_FUNCTIONS(DY2ST_ROW)};
  return all;
}

}  // namespace

std::optional<SleefFunction> sleef_function(Op op, DType dtype, int lanes) {
  const Isa isa = host_isa();
  for (const Row& row : rows()) {
    if (row.op == op && row.dtype == dtype && row.lanes == lanes && row.needs <= isa) {
      return row.function;
    }
  }
  return std::nullopt;
}

std::vector<SleefFunction> sleef_functions() {
  std::vector<SleefFunction> functions;
  for (const Row& row : rows()) functions.push_back(row.function);
  return functions;
}

}  // namespace dy2st::runtime::math
