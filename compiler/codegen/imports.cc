#include "compiler/codegen/imports.h"

#include <cstdint>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "compiler/codegen/routines.h"
#include "compiler/codegen/run.h"
#include "runtime/gemm.h"
#include "runtime/math/integer.h"
#include "runtime/math/sleef.h"
#include "runtime/sum_order.h"
#include "runtime/threads.h"

namespace dy2st::codegen {
namespace {

int64_t is_onednn_product(int64_t m, int64_t k, int64_t n) {
  return runtime::uses_onednn(float32, m, k, n) ? 1 : 0;
}

}  // namespace

std::string import_name(const runtime::LibmFunction& function, DType dtype) {
  return absl::StrCat("dy2st_", std::string(function.name), "_", std::string(to_string(dtype)));
}

std::map<std::string, void*> importable_functions() {
  std::map<std::string, void*> functions;
  const auto add = [&](std::string_view name, auto* function) {
    functions.emplace(name, reinterpret_cast<void*>(function));
  };
  void (*const fork)(runtime::RangeBody, void*, int64_t) noexcept = runtime::parallel_for;
  add("dy2st_parallel_for", fork);
  add("dy2st_reserve", Run::reserve);
  add("dy2st_fill", Run::fill);
  add("dy2st_call", Run::call);
  add("dy2st_gemm", runtime::gemm);
  add("dy2st_is_onednn_product", is_onednn_product);
  add("dy2st_nonzero", nonzero);
  add("dy2st_integer_pow", runtime::math::integer_pow);
  for (const runtime::LibmFunction& function : runtime::libm_functions()) {
    add(import_name(function, float32), function.on_float);
    add(import_name(function, float64), function.on_double);
  }
  for (const runtime::math::SleefFunction& function : runtime::math::sleef_functions()) {
    add(function.symbol, function.address);
  }
  return functions;
}

}  // namespace dy2st::codegen
