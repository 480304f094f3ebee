#include "ops/rows.h"
using namespace dy2st;

static Tensor add_to(Tensor x, In y) { return x += y; }

OP(add) { return x + y; }
OP(add_number) { return x + 2; }
OP(add_row) { return x + y[0]; }
OP(add_column) { return x + y[{Slice(), Slice(0, 1)}]; }
OP(subtract) { return x - y; }
OP(multiply) { return x * y; }
OP(divide) { return x / y; }
OP(remainder) { return x % y; }
OP(remainder_number) { return x % 7; }
OP(floor_divide) { return floor_divide(x, y); }
OP(floor_divide_number) { return floor_divide(x, 7); }
OP(pow) { return pow(x, y); }
OP(pow_two) { return pow(x, 2); }
OP(bit_and) { return x & y; }
OP(bit_or) { return x | y; }
OP(bit_xor) { return x ^ y; }
OP(bit_not) { return ~x; }
OP(equal) { return x == y; }
OP(less) { return x < y; }
OP(negate) { return -x; }
OP(abs) { return abs(x); }
OP(square) { return square(x); }
OP(sign) { return sign(x); }
OP(floor) { return floor(x); }
OP(ceil) { return ceil(x); }
OP(sqrt) { return sqrt(x); }
OP(exp) { return exp(x); }
OP(log) { return log(x); }
OP(log1p) { return log1p(x); }
OP(sin) { return sin(x); }
OP(cos) { return cos(x); }
OP(tanh) { return tanh(x); }
OP(erf) { return erf(x); }
OP(sigmoid) { return sigmoid(x); }
OP(relu) { return relu(x); }
OP(gelu) { return gelu(x); }
OP(isnan) { return isnan(x); }
OP(isfinite) { return isfinite(x); }
OP(logical_not) { return logical_not(x); }
OP(maximum) { return maximum(x, y); }
OP(minimum) { return minimum(x, y); }
OP(where) { return where(x < y, x, y); }
OP(clip) { return clip(x, 2, 3); }
OP(astype) { return x.astype(int32); }
OP(not_equal) { return x != y; }
OP(less_equal) { return x <= y; }
OP(greater) { return x > y; }
OP(greater_equal) { return x >= y; }
OP(shift_left) { return x << y; }
OP(shift_right) { return x >> y; }
OP(add_in_place) { return add_to(-x, y); }
OP(signbit) { return signbit(x); }
OP(trunc) { return trunc(x); }
OP(round) { return round(x); }
OP(reciprocal) { return reciprocal(x); }
OP(expm1) { return expm1(x); }
OP(log2) { return log2(x); }
OP(log10) { return log10(x); }
OP(tan) { return tan(x); }
OP(asin) { return asin(x); }
OP(acos) { return acos(x); }
OP(atan) { return atan(x); }
OP(sinh) { return sinh(x); }
OP(cosh) { return cosh(x); }
OP(asinh) { return asinh(x); }
OP(acosh) { return acosh(x); }
OP(atanh) { return atanh(x); }
OP(isinf) { return isinf(x); }
OP(fmod) { return fmod(x, y); }
OP(atan2) { return atan2(x, y); }
OP(hypot) { return hypot(x, y); }
OP(copysign) { return copysign(x, y); }
OP(nextafter) { return nextafter(x, y); }
OP(logaddexp) { return logaddexp(x, y); }
OP(logical_and) { return logical_and(x, y); }
OP(logical_or) { return logical_or(x, y); }
OP(logical_xor) { return logical_xor(x, y); }
OP(astype_float32) { return x.astype(float32); }
OP(astype_float16) { return x.astype(float16); }
OP(astype_bfloat16) { return x.astype(bfloat16); }
OP(astype_int8) { return x.astype(int8); }
OP(astype_uint8) { return x.astype(uint8); }
