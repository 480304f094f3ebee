// Times what a call costs beside its kernels, and prints one line of JSON. calls.py runs it.
#include <dy2st/dy2st.h>

#include <cstdio>
#include <vector>

#include "measuring.h"

using namespace dy2st;

namespace {

void print(const char* name, double value) { std::printf("\"%s\": %g, ", name, value); }

void time_increments() {
  const Tensor x = arange(16).astype(float32);
  float one = 1;
  const auto pure = to_static([](const Tensor& a) { return a + 1; });
  const auto capturing = to_static([&](const Tensor& a) { return a + one; });
  const auto frozen = capturing.freeze(x);
  pure(x);
  print("x + 1", median_seconds([&] { pure(x); }));
  print("x + 1, from a captured reference", median_seconds([&] { capturing(x); }));
  const auto general = to_static([&](const Tensor& a) { return one + a; });
  general(ones({17}));
  general(x);
  print("x + 1, captured, of any length", median_seconds([&] { general(x); }));
  print("x + 1, frozen", median_seconds([&] { frozen(x); }));
  print("x + 1, eager", median_seconds([&] { x + 1; }));
  const int64_t before = heap_bytes();
  for (int i = 0; i < 1'000'000; ++i) frozen(capturing(pure(x)));
  print("bytes grown", static_cast<double>(heap_bytes() - before));
}

// Each trip of these loops hands a number to the host under a tensor condition.

Tensor logged_cg(const Tensor& a, std::vector<float>& history) {
  Tensor r = a[0];
  Tensor x = zeros_like(r);
  Tensor p = r;
  Tensor rs = matmul(r, r);
  while (rs > 1e-10) {
    const Tensor ap = matmul(a, p);
    const Tensor alpha = rs / matmul(p, ap);
    x += alpha * p;
    r -= alpha * ap;
    const Tensor next = matmul(r, r);
    p = r + (next / rs) * p;
    rs = next;
    history.push_back(rs.to_vector<float>()[0]);
  }
  return x;
}

Tensor logged_jacobi(const Tensor& grid, std::vector<float>& history) {
  Tensor u = grid;
  const Slice before(0, -2);
  const Slice inner(1, -1);
  const Slice after(2);
  for (int sweep = 0; sweep < 50; ++sweep) {
    const Tensor next =
        0.25 * (u[{before, inner}] + u[{after, inner}] + u[{inner, before}] + u[{inner, after}]);
    const Tensor change = max(abs(next - u[{inner, inner}]));
    u.at(inner, inner) = next;
    if (change < 1e-6) break;
    history.push_back(change.to_vector<float>()[0]);
  }
  return u;
}

Tensor logged_newton(const Tensor& a, std::vector<float>& history) {
  Tensor x = a + 1e6;
  while (true) {
    const Tensor next = 0.5 * (x + abs(a) / x);
    const Tensor change = max(abs(next - x));
    x = next;
    if (change < 1e-3) return x;
    history.push_back(change.to_vector<float>()[0]);
  }
}

void time_breaks(const char* name, Tensor (*eager)(const Tensor&, std::vector<float>&)) {
  for (const int64_t n : {8, 64, 1024}) {
    const auto fast = to_static(eager, {.allow_graph_breaks = true});
    const Tensor m = RandomGenerator().normal({n, 2 * n});
    const Tensor a = matmul(m, transpose(m)) / (2 * n);
    const auto time = [&](const auto& function) {
      std::vector<float> history;
      const auto call = [&] {
        history.clear();
        function(a, history);
      };
      call();
      return median_seconds(call);
    };
    const double eager_s = time(eager);
    std::printf("\"break %s %d\": [%g, %g], ", name, static_cast<int>(n), eager_s, time(fast));
  }
}

Tensor append_rows(const Tensor& count) {
  Tensor x = ones({1, 4});
  for (Tensor i = scalar(0, int64); i < count; i += 1) x = concat({x, x[Slice(-1)] + 1});
  return x;
}

Tensor append_tensors(const Tensor& count) {
  std::vector<Tensor> rows = {ones({4})};
  for (Tensor i = scalar(0, int64); i < count; i += 1) rows.push_back(rows.back() + 1);
  return stack(rows);
}

Tensor append_numbers(const Tensor& count) {
  std::vector<int64_t> numbers;
  for (Tensor i = scalar(0, int64); i < count; i += 1) numbers.push_back(i.item<int64_t>());
  return tensor(numbers);
}

void time_appends(const char* name, Tensor (*eager)(const Tensor&)) {
  const auto fast = to_static(eager);
  fast(scalar(2, int64));
  for (const int count : {10'000, 100'000, 1'000'000}) {
    const Tensor limit = scalar(count, int64);
    const double eager_s = median_seconds([&] { eager(limit); }, 0.3);
    const double static_s = median_seconds([&] { fast(limit); }, 0.3);
    std::printf("\"append %d %s\": [%g, %g], ", count, name, eager_s / count, static_s / count);
  }
}

}  // namespace

int main() {
  std::printf("{");
  time_increments();
  time_breaks("cg", logged_cg);
  time_breaks("jacobi", logged_jacobi);
  time_breaks("newton", logged_newton);
  time_appends("rows", append_rows);
  time_appends("tensors", append_tensors);
  time_appends("numbers", append_numbers);
  std::printf("\"threads\": %d}\n", num_threads());
}
