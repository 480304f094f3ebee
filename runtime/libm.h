// The <cmath> functions that a graph can call on host numbers.
#pragma once

#include <span>
#include <string_view>

namespace dy2st::runtime {

/// A unary function ignores its second argument.
struct LibmFunction {
  std::string_view name;
  int arity;
  float (*on_float)(float, float);
  double (*on_double)(double, double);
};

std::span<const LibmFunction> libm_functions();

}  // namespace dy2st::runtime
