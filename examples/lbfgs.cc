// L-BFGS, with its history in a member deque. A whole minimisation is one graph.
// Run with `./run check examples/lbfgs.cc`, or build it with dy2st-c++.
#include <dy2st/dy2st.h>

#include <cstddef>
#include <deque>
#include <iostream>
#include <utility>
#include <vector>

using namespace dy2st;

struct Evaluation {
  Tensor value;
  Tensor gradient;
};

Evaluation rosenbrock(const Tensor& x) {
  const Tensor head = x[Slice(0, -1)];
  const Tensor gap = x[Slice(1)] - square(head);
  Tensor gradient = zeros_like(x);
  gradient.at(Slice(0, -1)) += -400 * head * gap - 2 * (1 - head);
  gradient.at(Slice(1)) += 200 * gap;
  return {sum(100 * square(gap) + square(1 - head)), gradient};
}

class Lbfgs {
 public:
  explicit Lbfgs(size_t memory) : memory_(memory) {}

  /// Gives the minimum, and the objective after each iteration.
  template <class Objective>
  std::pair<Tensor, std::vector<double>> minimise(Objective objective, Tensor x) {
    std::vector<double> values;
    Evaluation here = objective(x);
    while (values.size() < 500 && max(abs(here.gradient)) > 1e-8) {
      Tensor step = direction(here.gradient);
      Evaluation there = objective(x + step);
      for (int halvings = 0; halvings < 40; ++halvings) {
        if (there.value <= here.value + 1e-4 * matmul(here.gradient, step)) break;
        step *= 0.5;
        there = objective(x + step);
      }
      remember(step, there.gradient - here.gradient);
      x += step;
      here = there;
      values.push_back(here.value.item<double>());
    }
    return {x, values};
  }

 private:
  struct Correction {
    Tensor step;
    Tensor change;  // Of the gradient.
    double curvature;
  };

  void remember(const Tensor& step, const Tensor& change) {
    const auto curvature = matmul(step, change).item<double>();
    if (curvature <= 0) return history_.clear();
    history_.push_back({step, change, curvature});
    if (history_.size() > memory_) history_.pop_front();
  }

  Tensor direction(const Tensor& gradient) const {
    Tensor q = -gradient;
    if (history_.empty()) return q;
    std::vector<double> shares(history_.size());
    for (size_t i = history_.size(); i-- > 0;) {
      shares[i] = matmul(history_[i].step, q).item<double>() / history_[i].curvature;
      q -= shares[i] * history_[i].change;
    }
    const Correction& newest = history_.back();
    q *= newest.curvature / matmul(newest.change, newest.change);
    size_t i = 0;
    for (const Correction& past : history_) {
      q += (shares[i++] - matmul(past.change, q) / past.curvature) * past.step;
    }
    return q;
  }

  size_t memory_;
  std::deque<Correction> history_;
};

std::pair<Tensor, std::vector<double>> find_valley_floor(const Tensor& start) {
  return Lbfgs(6).minimise(rosenbrock, start);
}
DY2ST_CHECK(find_valley_floor, tensor({-1.2, 1.0, 0.5, -0.3, 2.0}));

int main() {
  auto fast = to_static(find_valley_floor);
  const auto [x, values] = fast(tensor({-1.2, 1.0, 0.5, -0.3, 2.0}));
  std::cout << x << " after " << values.size() << " iterations\n" << fast.explain();
}
