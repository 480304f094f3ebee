// Expected values are those of NumPy, SciPy or PyTorch.
#include <cstdint>

#include "tests/frontend/tensor/op_test_util.h"

namespace dy2st::tensor_test {
namespace {

using linalg::cholesky;
using linalg::det;
using linalg::solve;
using linalg::solve_triangular;

TEST(Solve, PivotsAndBroadcasts) {
  const Tensor a =
      tensor<double>({{{0, 2, 1}, {3, -1, 4}, {1, 5, -2}}, {{1e-20, 1, 0}, {1, 1, 2}, {4, 0, 3}}});
  const Tensor vector = tensor<int>({1, 2, 4});
  const Tensor sides = tensor<double>({{1, 5}, {2, -1}, {7, 3}});
  const Tensor none = zeros({2, 0, 0}, float64);
  EXPECT_OP((solve(in[0], in[1])), ({a, vector}), float64, {2, 3},
            {1, 0.555555555556, -0.111111111111, 1, 1, 0}, 1e-11);
  EXPECT_OP((solve(in[0], in[1])), ({a, sides}), float64, {2, 3, 2},
            {1.75, -2, 0.805555555556, 1.66666666667, -0.611111111111, 1.66666666667, 2.2, 4.8, 1,
             5, -0.6, -5.4},
            1e-11);
  EXPECT_OP((solve(in[0][0].astype(float32), in[1])), ({a, vector}), float32, {3},
            {1, 0.555555582047, -0.111111111939}, 1e-6);
  EXPECT_OP((solve(in[0], in[0])), ({none}), float64, {2, 0, 0}, {});
  EXPECT_OP_ERROR((solve(in[0], in[0])), ({sides}),
                  "solve(float64[3,2], float64[3,2]): the matrix is not square");
  EXPECT_OP_ERROR(
      (solve(in[0], in[1][0])), ({a, sides}),
      "solve(float64[2,3,3], float64[2]): the right-hand side has 2 rows, but the matrix has 3");
}

TEST(Solve, RefusesASingularMatrixButNotNan) {
  const Tensor singular = tensor<double>({{{1, 0}, {0, 1}}, {{1, 2}, {2, 4}}});
  const Tensor unknown = tensor<double>({{1, 0}, {kNan, 1}});
  const Tensor b = tensor<double>({1, 1});
  EXPECT_OP_ERROR((solve(in[0], in[1])), ({singular, b}),
                  "solve(float64[2,2,2], float64[2]): the matrix is singular");
  EXPECT_OP((solve(in[0], in[1])), ({unknown, b}), float64, {2}, {kNan, kNan});
}

TEST(SolveTriangular, ReadsOneTriangle) {
  const Tensor a = tensor<double>({{2, 1, -1}, {kNan, 4, 3}, {kNan, kNan, 8}});
  const Tensor b = tensor<double>({{1, 2}, {3, 5}, {4, -8}});
  EXPECT_OP((solve_triangular(in[0], in[1])), ({a, b}), float64, {3, 2},
            {0.5625, -0.5, 0.375, 2, 0.5, -1});
  EXPECT_OP((solve_triangular(transpose(in[0]), in[1], {.lower = true, .unit_diagonal = true})),
            ({a, b}), float64, {3, 2}, {1, 2, 2, 3, -1, -15});
  EXPECT_OP_ERROR((solve_triangular(in[0] - 4, in[1])), ({a, b}),
                  "solve_triangular(float64[3,3], float64[3,2]): the matrix is singular");
}

TEST(Cholesky, ReadsTheLowerTriangle) {
  const Tensor a = tensor<int>({{4, 99, 99}, {2, 3, 99}, {-1, 1, 5}});
  const Tensor unknown = tensor<double>({{1, 0}, {kNan, 1}});
  EXPECT_OP((cholesky(in[0])), ({a}), float64, {3, 3},
            {2, 0, 0, 1, 1.41421356237, 0, -0.5, 1.06066017178, 1.90394327647}, 1e-11);
  EXPECT_OP((cholesky(in[0])), ({unknown}), float64, {2, 2}, {1, 0, kNan, kNan});
  EXPECT_OP_ERROR((cholesky(in[0] - 3)), ({a}),
                  "cholesky(int32[3,3]): the matrix is not positive definite");
  EXPECT_OP_ERROR((cholesky(in[0][0])), ({a}),
                  "cholesky(int32[3]): the matrix must have rank 2 or more");
}

TEST(Det, HasTheSignOfItsExchanges) {
  const Tensor a =
      tensor<double>({{{0, 2}, {3, 1}}, {{1, 2}, {2, 4}}, {{5, 1}, {1, kNan}}, {{5, 1}, {2, 3}}});
  const Tensor none = zeros({0, 0}, float64);
  const Tensor spread = tensor<double>({{1e+200, 0, 0}, {0, 1e+200, 0}, {0, 0, 1e-300}});
  EXPECT_OP((det(in[0])), ({a}), float64, {4}, {-6, 0, kNan, 13}, 1e-11);
  EXPECT_OP((det(in[0])), ({none}), float64, {}, {1});
  EXPECT_OP((det(in[0])), ({spread}), float64, {}, {1e+100}, 1e-11);
  EXPECT_OP((det(in[0][3].astype(float16))), ({a}), float16, {}, {13});
}

// These orders are cut in halves several times, with something left over.
TEST(Solvers, LeaveSmallResidualsAndTheSameBitsOnAnyThreads) {
  const int threads = num_threads();
  RandomGenerator random(1);
  for (const int64_t n : {9, 37, 530}) {
    const Tensor a = random.normal({n, n}, float64);
    const Tensor b = random.normal({n, 65}, float64);
    const Tensor positive = matmul(a, transpose(a)) + eye(n, float64);
    const auto results = [&](int count) {
      set_num_threads(count);
      const Tensor lower = cholesky(positive);
      return Tensors{solve(a, b), lower, solve_triangular(transpose(lower), b),
                     solve(positive.astype(float32), b.astype(float32))};
    };
    const Tensors alone = results(1);
    const Tensors shared = results(3);
    for (size_t i = 0; i < alone.size(); ++i)
      EXPECT_TRUE(all(alone[i] == shared[i]).item<bool>()) << n;
    const auto distance = [](const Tensor& x, const Tensor& y) {
      return max(abs(x - y)).item<double>();
    };
    EXPECT_LT(distance(matmul(a, alone[0]), b), 1e-9) << n;
    EXPECT_LT(distance(matmul(alone[1], transpose(alone[1])), positive), 1e-11) << n;
    EXPECT_LT(distance(matmul(transpose(alone[1]), alone[2]), b), 1e-12) << n;
    EXPECT_LT(distance(matmul(positive, alone[3]), b), 2e-3) << n;
  }
  set_num_threads(threads);
}

}  // namespace
}  // namespace dy2st::tensor_test
