#include "runtime/math/sleef.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>

#include "dy2st/dtype.h"
#include "dy2st/error.h"
#include "runtime/cpu.h"

// Each function's name, its accuracy as SLEEF spells that, and how many operands it takes.
// clang-format off
#define DY2ST_FUNCTIONS(X)                                              \
  X(sin, u10, 1)   X(cos, u10, 1)   X(tan, u10, 1)                      \
  X(asin, u10, 1)  X(acos, u10, 1)  X(atan, u10, 1)  X(atan2, u10, 2)   \
  X(tanh, u10, 1)  X(atanh, u10, 1) X(erf, u10, 1)                      \
  X(expm1, u10, 1) X(log2, u10, 1)  X(log10, u10, 1) X(pow, u10, 2)     \
  X(hypot, u05, 2) X(nextafter, , 2)
// clang-format on

// <sleef.h> declares a width only when the whole file is compiled for it, and only addresses are
// needed here, so the symbols are spelled from their parts. "finz" variants agree wherever there is
// FMA, and "cinz" variants serve the rest. The first that fits is the one to use.
#ifdef __x86_64__
#define DY2ST_VARIANTS(X, stem, ulps, dtype, lanes16, lanes32, lanes64)    \
  X(dtype, 1, kAvx2, Sleef_finz_##stem##1_##ulps##purecfma)                \
  X(dtype, lanes16, kAvx2, Sleef_finz_##stem##lanes16##_##ulps##avx2128)   \
  X(dtype, lanes32, kAvx2, Sleef_finz_##stem##lanes32##_##ulps##avx2)      \
  X(dtype, lanes64, kAvx512, Sleef_finz_##stem##lanes64##_##ulps##avx512f) \
  X(dtype, 1, kBaseline, Sleef_cinz_##stem##1_##ulps##purec)               \
  X(dtype, lanes16, kBaseline, Sleef_cinz_##stem##lanes16##_##ulps##sse2)
#else
#define DY2ST_VARIANTS(X, stem, ulps, dtype, lanes16, lanes32, lanes64) \
  X(dtype, 1, kBaseline, Sleef_finz_##stem##1_##ulps##purecfma)         \
  X(dtype, lanes16, kBaseline, Sleef_finz_##stem##lanes16##_##ulps##advsimd)
#endif
#define DY2ST_BOTH_DTYPES(X, name, ulps)              \
  DY2ST_VARIANTS(X, name##f, ulps, float32, 4, 8, 16) \
  DY2ST_VARIANTS(X, name##d, ulps, float64, 2, 4, 8)

#define DY2ST_DECLARE_VARIANT(dtype, lanes, isa, symbol) extern "C" void symbol();
#define DY2ST_DECLARE(name, ulps, arity) DY2ST_BOTH_DTYPES(DY2ST_DECLARE_VARIANT, name, ulps)
DY2ST_FUNCTIONS(DY2ST_DECLARE)

namespace dy2st::runtime::math {
namespace {

struct Variant {
  DType dtype{};
  int lanes = 0;
  Isa needs{};
  SleefFunction function;
};

#define DY2ST_VARIANT(dtype, lanes, isa, symbol) Variant{dtype, lanes, Isa::isa, {#symbol, symbol}},

struct Row {
  std::string_view name;
  int arity;
  decltype(std::array{DY2ST_BOTH_DTYPES(DY2ST_VARIANT, sin, u10)}) variants;
};

#define DY2ST_ROW(name, ulps, arity) \
  Row{#name, arity, {DY2ST_BOTH_DTYPES(DY2ST_VARIANT, name, ulps)}},
constexpr std::array kRows = {DY2ST_FUNCTIONS(DY2ST_ROW)};

}  // namespace

int64_t sleef_index(std::string_view name) {
  const auto* row = std::ranges::find(kRows, name, &Row::name);
  if (row == kRows.end()) throw Error("the table of SLEEF's functions lacks " + std::string(name));
  return row - kRows.begin();
}

std::string_view sleef_name(int64_t index) { return kRows.at(index).name; }

int sleef_arity(int64_t index) {
  return index >= 0 && std::cmp_less(index, kRows.size()) ? kRows[index].arity : 0;
}

std::optional<SleefFunction> sleef_function(int64_t index, DType dtype, int lanes) {
  const Isa isa = host_isa();
  for (const Variant& variant : kRows[index].variants) {
    if (variant.dtype == dtype && variant.lanes == lanes && variant.needs <= isa) {
      return variant.function;
    }
  }
  return std::nullopt;
}

std::vector<SleefFunction> sleef_functions() {
  std::vector<SleefFunction> functions;
  for (const Row& row : kRows) {
    for (const Variant& variant : row.variants) functions.push_back(variant.function);
  }
  return functions;
}

}  // namespace dy2st::runtime::math
