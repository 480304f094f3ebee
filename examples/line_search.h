// A minimiser as one would write it for production: options, a status, counters, a virtual
// objective and optional logging. Nothing in it knows about graphs.
#pragma once

#include <dy2st/dy2st.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <ostream>
#include <stdexcept>
#include <utility>

namespace optimise {

using dy2st::Tensor;

class Objective {
 public:
  virtual ~Objective() = default;
  virtual Tensor value(const Tensor& x) const = 0;
  virtual Tensor gradient(const Tensor& x) const = 0;
};

class Rosenbrock final : public Objective {
 public:
  explicit Rosenbrock(double steepness) : steepness_(steepness) {}

  Tensor value(const Tensor& x) const override {
    return square(1 - x[0]) + (steepness_ * square(x[1] - square(x[0])));
  }
  Tensor gradient(const Tensor& x) const override {
    const Tensor valley = 2 * steepness_ * (x[1] - square(x[0]));
    return dy2st::stack({(2 * (x[0] - 1)) - (2 * x[0] * valley), valley});
  }

 private:
  double steepness_;
};

/// Nonlinear conjugate gradients (Polak-Ribiere, with restarts) over a backtracking line search.
class Minimiser {
 public:
  enum class Status : uint8_t { kRunning, kConverged, kLineSearchFailed, kOutOfIterations };

  struct Options {
    int max_iterations = 500;
    int max_backtracks = 40;
    double tolerance = 1e-6;
    double sufficient_decrease = 1e-4;
    std::ostream* log = nullptr;
  };

  struct Summary {
    Tensor x;
    Status status;
    int iterations;
    int evaluations;
  };

  Minimiser(const Objective& objective, const Options& options)
      : objective_(objective), options_(options) {
    if (options.tolerance <= 0) throw std::invalid_argument("the tolerance must be positive");
  }

  Summary minimise(Tensor start) {
    x_ = std::move(start);
    status_ = Status::kRunning;
    iterations_ = evaluations_ = 0;
    step_ = 1;
    value_ = evaluate(x_);
    if (!std::isfinite(value_)) throw std::domain_error("the objective is not finite at the start");

    Tensor gradient = objective_.gradient(x_);
    Tensor direction = -gradient;
    while (status_ == Status::kRunning) {
      if (max(abs(gradient)) < options_.tolerance) {
        status_ = Status::kConverged;
      } else if (iterations_ >= options_.max_iterations) {
        status_ = Status::kOutOfIterations;
      } else if (!search(direction, matmul(gradient, direction).item<double>())) {
        status_ = Status::kLineSearchFailed;
      } else {
        const Tensor previous = std::exchange(gradient, objective_.gradient(x_));
        const Tensor beta = matmul(gradient, gradient - previous) / matmul(previous, previous);
        direction = (maximum(beta, 0) * direction) - gradient;
        if (matmul(gradient, direction) >= 0) direction = -gradient;
        report(++iterations_);
      }
    }
    return {x_, status_, iterations_, evaluations_};
  }

 private:
  double evaluate(const Tensor& x) {
    ++evaluations_;
    return objective_.value(x).item<double>();
  }

  bool search(const Tensor& direction, double slope) {
    step_ = std::min(1.0, 4 * step_);
    for (int tries = 0; tries < options_.max_backtracks; ++tries, step_ /= 2) {
      Tensor candidate = x_ + (step_ * direction);
      const double value = evaluate(candidate);
      if (value > value_ + (options_.sufficient_decrease * step_ * slope)) continue;
      x_ = std::move(candidate);
      value_ = value;
      return true;
    }
    return false;
  }

  void report(int iteration) const {
    if (options_.log == nullptr) return;
    *options_.log << iteration << ": f = " << value_ << " at " << x_ << '\n';
  }

  const Objective& objective_;
  Options options_;
  Tensor x_;
  double value_ = 0;
  double step_ = 1;
  Status status_ = Status::kRunning;
  int iterations_ = 0;
  int evaluations_ = 0;
};

}  // namespace optimise
