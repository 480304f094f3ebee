// ops DIR NAME...: times ops, eagerly and compiled, on DIR/x.npy, y.npy and i.npy. It prints two
// times a line, and saves each result for ops.py, which has NumPy's versions.
#include <dy2st/dy2st.h>

#include <cstdio>
#include <map>
#include <string>

#include "measuring.h"

using namespace dy2st;

namespace {

/// `x` and `y` are positive matrices of one shape, and `i` holds row numbers.
using In = const Tensor&;
using Op = Tensor (*)(In x, In y, In i);

Tensor with_rows(Tensor x, In i, In rows) {
  x.at(i) = rows;
  return x;
}

Tensor op_add(In x, In y, In /*i*/) { return x + y; }
Tensor op_add_number(In x, In /*y*/, In /*i*/) { return x + 2; }
Tensor op_add_row(In x, In y, In /*i*/) { return x + y[0]; }
Tensor op_add_column(In x, In y, In /*i*/) { return x + y[{Slice(), Slice(0, 1)}]; }
Tensor op_subtract(In x, In y, In /*i*/) { return x - y; }
Tensor op_multiply(In x, In y, In /*i*/) { return x * y; }
Tensor op_divide(In x, In y, In /*i*/) { return x / y; }
Tensor op_remainder(In x, In y, In /*i*/) { return x % y; }
Tensor op_remainder_number(In x, In /*y*/, In /*i*/) { return x % 7; }
Tensor op_floor_divide(In x, In y, In /*i*/) { return floor_divide(x, y); }
Tensor op_floor_divide_number(In x, In /*y*/, In /*i*/) { return floor_divide(x, 7); }
Tensor op_pow(In x, In y, In /*i*/) { return pow(x, y); }
Tensor op_pow_two(In x, In /*y*/, In /*i*/) { return pow(x, 2); }
Tensor op_bit_and(In x, In y, In /*i*/) { return x & y; }
Tensor op_bit_or(In x, In y, In /*i*/) { return x | y; }
Tensor op_bit_xor(In x, In y, In /*i*/) { return x ^ y; }
Tensor op_bit_not(In x, In /*y*/, In /*i*/) { return ~x; }
Tensor op_equal(In x, In y, In /*i*/) { return x == y; }
Tensor op_less(In x, In y, In /*i*/) { return x < y; }
Tensor op_negate(In x, In /*y*/, In /*i*/) { return -x; }
Tensor op_abs(In x, In /*y*/, In /*i*/) { return abs(x); }
Tensor op_square(In x, In /*y*/, In /*i*/) { return square(x); }
Tensor op_sign(In x, In /*y*/, In /*i*/) { return sign(x); }
Tensor op_floor(In x, In /*y*/, In /*i*/) { return floor(x); }
Tensor op_ceil(In x, In /*y*/, In /*i*/) { return ceil(x); }
Tensor op_sqrt(In x, In /*y*/, In /*i*/) { return sqrt(x); }
Tensor op_exp(In x, In /*y*/, In /*i*/) { return exp(x); }
Tensor op_log(In x, In /*y*/, In /*i*/) { return log(x); }
Tensor op_log1p(In x, In /*y*/, In /*i*/) { return log1p(x); }
Tensor op_sin(In x, In /*y*/, In /*i*/) { return sin(x); }
Tensor op_cos(In x, In /*y*/, In /*i*/) { return cos(x); }
Tensor op_tanh(In x, In /*y*/, In /*i*/) { return tanh(x); }
Tensor op_erf(In x, In /*y*/, In /*i*/) { return erf(x); }
Tensor op_sigmoid(In x, In /*y*/, In /*i*/) { return sigmoid(x); }
Tensor op_relu(In x, In /*y*/, In /*i*/) { return relu(x); }
Tensor op_gelu(In x, In /*y*/, In /*i*/) { return gelu(x); }
Tensor op_isnan(In x, In /*y*/, In /*i*/) { return isnan(x); }
Tensor op_isfinite(In x, In /*y*/, In /*i*/) { return isfinite(x); }
Tensor op_logical_not(In x, In /*y*/, In /*i*/) { return logical_not(x); }
Tensor op_maximum(In x, In y, In /*i*/) { return maximum(x, y); }
Tensor op_minimum(In x, In y, In /*i*/) { return minimum(x, y); }
Tensor op_where(In x, In y, In /*i*/) { return where(x < y, x, y); }
Tensor op_clip(In x, In /*y*/, In /*i*/) { return clip(x, 2, 3); }
Tensor op_astype(In x, In /*y*/, In /*i*/) { return x.astype(int32); }
Tensor op_sum(In x, In /*y*/, In /*i*/) { return sum(x); }
Tensor op_sum_rows(In x, In /*y*/, In /*i*/) { return sum(x, 1); }
Tensor op_sum_columns(In x, In /*y*/, In /*i*/) { return sum(x, 0); }
Tensor op_mean(In x, In /*y*/, In /*i*/) { return mean(x); }
Tensor op_mean_rows(In x, In /*y*/, In /*i*/) { return mean(x, 1); }
Tensor op_mean_columns(In x, In /*y*/, In /*i*/) { return mean(x, 0); }
Tensor op_max(In x, In /*y*/, In /*i*/) { return max(x); }
Tensor op_max_rows(In x, In /*y*/, In /*i*/) { return max(x, 1); }
Tensor op_max_columns(In x, In /*y*/, In /*i*/) { return max(x, 0); }
Tensor op_min(In x, In /*y*/, In /*i*/) { return min(x); }
Tensor op_min_rows(In x, In /*y*/, In /*i*/) { return min(x, 1); }
Tensor op_min_columns(In x, In /*y*/, In /*i*/) { return min(x, 0); }
Tensor op_argmax(In x, In /*y*/, In /*i*/) { return argmax(x); }
Tensor op_argmax_rows(In x, In /*y*/, In /*i*/) { return argmax(x, 1); }
Tensor op_argmax_columns(In x, In /*y*/, In /*i*/) { return argmax(x, 0); }
Tensor op_argmin(In x, In /*y*/, In /*i*/) { return argmin(x); }
Tensor op_argmin_rows(In x, In /*y*/, In /*i*/) { return argmin(x, 1); }
Tensor op_argmin_columns(In x, In /*y*/, In /*i*/) { return argmin(x, 0); }
Tensor op_sum_transposed(In x, In /*y*/, In /*i*/) { return sum(transpose(x), 1); }
Tensor op_any(In x, In /*y*/, In /*i*/) { return any(x < 0); }
Tensor op_all_rows(In x, In /*y*/, In /*i*/) { return all(x > 0, 1); }
Tensor op_logsumexp(In x, In /*y*/, In /*i*/) { return logsumexp(x, 1); }
Tensor op_softmax(In x, In /*y*/, In /*i*/) { return softmax(x, 1); }
Tensor op_softmax_columns(In x, In /*y*/, In /*i*/) { return softmax(x, 0); }
Tensor op_reshape(In x, In /*y*/, In /*i*/) { return reshape(x, {-1}) + 1; }
Tensor op_transpose(In x, In /*y*/, In /*i*/) { return transpose(x) + 1; }
Tensor op_slice(In x, In /*y*/, In /*i*/) { return x[{Slice(1), Slice(1)}] + 1; }
Tensor op_slice_step(In x, In /*y*/, In /*i*/) { return x[{Slice(), Slice({}, {}, 2)}] + 1; }
Tensor op_broadcast_to(In x, In /*y*/, In /*i*/) { return broadcast_to(x[0], x.shape()) + 1; }
Tensor op_concat(In x, In y, In /*i*/) { return concat({x, y}); }
Tensor op_concat_columns(In x, In y, In /*i*/) { return concat({x, y}, 1); }
Tensor op_stack_last(In x, In y, In /*i*/) { return stack({x, y}, 2); }
Tensor op_take_rows(In x, In /*y*/, In i) { return x[i]; }
Tensor op_take_elements(In x, In /*y*/, In i) { return take(reshape(x, {-1}), i); }
Tensor op_mask(In x, In y, In /*i*/) { return x[x < y]; }
Tensor op_put_rows(In x, In y, In i) { return with_rows(x, i, y); }
Tensor op_argsort(In x, In /*y*/, In /*i*/) { return argsort(x, 1); }
Tensor op_argsort_flat(In x, In /*y*/, In /*i*/) { return argsort(x[{Slice(), 0}]); }
Tensor op_matmul(In x, In y, In /*i*/) { return matmul(transpose(x), y); }
Tensor op_matmul_vector(In x, In y, In /*i*/) { return matmul(x, y[0]); }
Tensor op_matmul_transposed_vector(In x, In y, In /*i*/) {
  return matmul(transpose(x), y[{Slice(), 0}]);
}
Tensor op_dot(In x, In y, In /*i*/) { return matmul(reshape(x, {-1}), reshape(y, {-1})); }
Tensor op_zeros(In x, In /*y*/, In /*i*/) { return zeros_like(x) + 1; }
Tensor op_arange(In x, In /*y*/, In /*i*/) { return arange(x.numel()); }
Tensor op_eye(In x, In /*y*/, In /*i*/) { return eye(x.size(1)); }
Tensor op_uniform(In x, In /*y*/, In /*i*/) { return random_uniform(x.shape()); }
Tensor op_normal(In x, In /*y*/, In /*i*/) { return random_normal(x.shape()); }

#define OP(name) {#name, op_##name}

const std::map<std::string, Op>& ops() {
  static const std::map<std::string, Op> all = {OP(add),
                                                OP(add_number),
                                                OP(add_row),
                                                OP(add_column),
                                                OP(subtract),
                                                OP(multiply),
                                                OP(divide),
                                                OP(remainder),
                                                OP(remainder_number),
                                                OP(floor_divide),
                                                OP(floor_divide_number),
                                                OP(pow),
                                                OP(pow_two),
                                                OP(bit_and),
                                                OP(bit_or),
                                                OP(bit_xor),
                                                OP(bit_not),
                                                OP(equal),
                                                OP(less),
                                                OP(negate),
                                                OP(abs),
                                                OP(square),
                                                OP(sign),
                                                OP(floor),
                                                OP(ceil),
                                                OP(sqrt),
                                                OP(exp),
                                                OP(log),
                                                OP(log1p),
                                                OP(sin),
                                                OP(cos),
                                                OP(tanh),
                                                OP(erf),
                                                OP(sigmoid),
                                                OP(relu),
                                                OP(gelu),
                                                OP(isnan),
                                                OP(isfinite),
                                                OP(logical_not),
                                                OP(maximum),
                                                OP(minimum),
                                                OP(where),
                                                OP(clip),
                                                OP(astype),
                                                OP(sum),
                                                OP(sum_rows),
                                                OP(sum_columns),
                                                OP(mean),
                                                OP(mean_rows),
                                                OP(mean_columns),
                                                OP(max),
                                                OP(max_rows),
                                                OP(max_columns),
                                                OP(min),
                                                OP(min_rows),
                                                OP(min_columns),
                                                OP(argmax),
                                                OP(argmax_rows),
                                                OP(argmax_columns),
                                                OP(argmin),
                                                OP(argmin_rows),
                                                OP(argmin_columns),
                                                OP(sum_transposed),
                                                OP(any),
                                                OP(all_rows),
                                                OP(logsumexp),
                                                OP(softmax),
                                                OP(softmax_columns),
                                                OP(reshape),
                                                OP(transpose),
                                                OP(slice),
                                                OP(slice_step),
                                                OP(broadcast_to),
                                                OP(concat),
                                                OP(concat_columns),
                                                OP(stack_last),
                                                OP(take_rows),
                                                OP(take_elements),
                                                OP(mask),
                                                OP(put_rows),
                                                OP(argsort),
                                                OP(argsort_flat),
                                                OP(matmul),
                                                OP(matmul_vector),
                                                OP(matmul_transposed_vector),
                                                OP(dot),
                                                OP(zeros),
                                                OP(arange),
                                                OP(eye),
                                                OP(uniform),
                                                OP(normal)};
  return all;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) {
    std::fprintf(stderr, "usage: ops DIR NAME...\n");
    return 2;
  }
  constexpr double kBudget = 0.015;
  const std::string folder = std::string(argv[1]) + "/";
  const Tensor x = load_npy(folder + "x.npy");
  const Tensor y = load_npy(folder + "y.npy");
  const Tensor i = load_npy(folder + "i.npy");
  for (int index = 2; index < argc; ++index) {
    const Op eager = ops().at(argv[index]);
    const auto fast = to_static(eager);
    save_npy(folder + argv[index] + ".out.npy", fast(x, y, i));
    eager(x, y, i);
    const double eager_s = median_seconds([&] { eager(x, y, i); }, kBudget);
    std::printf("%g %g\n", eager_s, median_seconds([&] { fast(x, y, i); }, kBudget));
  }
}
