#include "ops/rows.h"
using namespace dy2st;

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
