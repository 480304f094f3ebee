// Solvers and decoders as production classes. Each is one graph while its logging is off.
#include <cstdio>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <sstream>
#include <string>

#include "examples/line_search.h"
#include "tests/parity/parity.h"

using namespace dy2st;
using namespace parity_test;

namespace {

class LinearOperator {
 public:
  virtual ~LinearOperator() = default;
  [[nodiscard]] virtual Tensor apply(const Tensor& x) const = 0;
};

class ConvectionDiffusion : public LinearOperator {
 public:
  explicit ConvectionDiffusion(double wind) : wind_(wind) {}
  [[nodiscard]] Tensor apply(const Tensor& x) const override {
    Tensor y = 2.5 * x;
    y.at(Slice(1)) -= (1 + wind_) * x[Slice(0, -1)];
    y.at(Slice(0, -1)) -= (1 - wind_) * x[Slice(1)];
    return y;
  }

 private:
  double wind_;
};

class BiCgStab {
 public:
  enum Status : uint8_t { kNotRun, kConverged, kBreakdown, kNoConvergence };
  struct Config {
    size_t max_iterations = 200;
    double relative_tolerance = 1e-10;
    std::optional<double> absolute_tolerance;
    std::string name = "bicgstab";
    std::function<void(const std::string&)> logger;
  };
  struct Statistics {
    size_t iterations = 0;
    size_t products = 0;
    double residual = std::numeric_limits<double>::infinity();
  };

  BiCgStab(std::shared_ptr<const LinearOperator> matrix, Config config)
      : matrix_(std::move(matrix)), config_(std::move(config)) {}

  Status solve(const Tensor& b, Tensor* x) {
    statistics_ = {};
    const double goal =
        std::max(config_.relative_tolerance * norm(b), config_.absolute_tolerance.value_or(0.0));
    Tensor r = b - multiply(*x);
    const Tensor shadow = r;
    Tensor p = zeros_like(b), v = p;
    double rho = 1, alpha = 1, omega = 1;
    do {
      if (has_converged(r, goal)) return finish(kConverged);
      const double next_rho = dot(shadow, r);
      if (next_rho == 0 || omega == 0) return finish(kBreakdown);
      p = r + (next_rho / rho) * (alpha / omega) * (p - omega * v);
      rho = next_rho;
      v = multiply(p);
      alpha = rho / dot(shadow, v);
      *x += alpha * p;
      r -= alpha * v;
      if (has_converged(r, goal)) return finish(kConverged);
      const Tensor t = multiply(r);
      omega = dot(t, r) / dot(t, t);
      *x += omega * r;
      r -= omega * t;
    } while (++statistics_.iterations < config_.max_iterations);
    return finish(kNoConvergence);
  }

  const Statistics& statistics() const noexcept { return statistics_; }
  Status status() const noexcept { return status_; }

 private:
  static double dot(const Tensor& a, const Tensor& b) { return sum(a * b).item<double>(); }
  static double norm(const Tensor& x) { return std::sqrt(dot(x, x)); }

  Tensor multiply(const Tensor& x) {
    statistics_.products++;
    return matrix_->apply(x);
  }
  bool has_converged(const Tensor& residual, double goal) {
    statistics_.residual = norm(residual);
    if (config_.logger) {
      config_.logger(config_.name + " " + std::to_string(statistics_.iterations) + ": " +
                     std::to_string(statistics_.residual));
    }
    return statistics_.residual <= goal;
  }
  Status finish(Status status) { return status_ = status; }

  std::shared_ptr<const LinearOperator> matrix_;
  Config config_;
  Statistics statistics_;
  Status status_ = kNotRun;
};

class LanguageModel {
 public:
  struct Output {
    Tensor logits;
    Tensor state;
  };
  virtual ~LanguageModel() = default;
  virtual Output step(int64_t token, const Tensor& state) const = 0;
};

class Recurrent : public LanguageModel {
 public:
  Recurrent(int64_t vocabulary, int64_t width, int depth) {
    RandomGenerator generator(11);
    embedding_ = generator.normal({vocabulary, width});
    for (int i = 0; i < depth; ++i) layers_.push_back(generator.normal({width, width}) / 3);
  }
  Output step(int64_t token, const Tensor& state) const override {
    Tensor hidden = state + embedding_[token];
    for (const Tensor& layer : layers_) hidden = tanh(matmul(layer, hidden));
    return {.logits = matmul(embedding_, hidden), .state = hidden};
  }

 private:
  Tensor embedding_;
  std::vector<Tensor> layers_;
};

class Sampler {
 public:
  enum class Strategy : uint8_t { kGreedy, kTemperature };
  enum class Stop : uint8_t { kLength, kEndToken, kRepetition };
  struct Config {
    Strategy strategy = Strategy::kTemperature;
    float temperature = 1.5F;
    int max_length = 40;
    int min_length = 3;
    int max_repeats = 3;
    std::vector<int64_t> end_tokens = {0, 7};
    std::FILE* log = nullptr;
  };
  struct Sequence {
    Tensor tokens;
    int length = 0;
    float log_probability = 0;
    Stop stop = Stop::kLength;
  };

  Sampler(const LanguageModel* model, Config config, uint64_t seed)
      : model_(model), config_(std::move(config)), generator_(seed) {}

  Sequence decode(Tensor state) {
    Sequence sequence{full({config_.max_length}, -1, int64)};
    int64_t token = 1;
    for (int repeats = 0; sequence.length < config_.max_length;) {
      auto [logits, next_state] = model_->step(token, state);
      state = std::move(next_state);
      const int64_t previous = std::exchange(token, choose(logits));
      sequence.log_probability += (logits[token] - logsumexp(logits)).item<float>();
      sequence.tokens.at(sequence.length++) = token;
      ++tokens_drawn_;
      if (config_.log != nullptr) std::fprintf(config_.log, "token %ld\n", token);
      repeats = token == previous ? repeats + 1 : 0;
      if (repeats >= config_.max_repeats) {
        sequence.stop = Stop::kRepetition;
        break;
      }
      if (sequence.length >= config_.min_length && is_end(token)) {
        sequence.stop = Stop::kEndToken;
        break;
      }
    }
    return sequence;
  }

  int64_t tokens_drawn() const { return tokens_drawn_; }

 private:
  int64_t choose(const Tensor& logits) {
    switch (config_.strategy) {
      case Strategy::kGreedy:
        return argmax(logits).item<int64_t>();
      case Strategy::kTemperature:
        return generator_.categorical(logits / config_.temperature).item<int64_t>();
    }
    throw std::logic_error("unknown strategy");
  }
  bool is_end(int64_t token) const {
    return std::find(config_.end_tokens.begin(), config_.end_tokens.end(), token) !=
           config_.end_tokens.end();
  }

  const LanguageModel* model_;
  Config config_;
  RandomGenerator generator_;
  int64_t tokens_drawn_ = 0;
};

auto minimise(const Tensor& start, std::ostream* log) {
  const optimise::Rosenbrock objective(10);
  optimise::Minimiser minimiser(objective, {.max_iterations = 90, .log = log});
  return minimiser.minimise(start);
}

auto solve(const Tensor& b, BiCgStab::Config config) {
  BiCgStab solver(std::make_shared<ConvectionDiffusion>(0.3), std::move(config));
  Tensor x = zeros_like(b);
  const BiCgStab::Status status = solver.solve(b, &x);
  return std::tuple(x, status, solver.status(), solver.statistics());
}

const Recurrent kModel(12, 8, 2);

auto decode(const Tensor& state, const Sampler::Config& config) {
  Sampler sampler(&kModel, config, 4);
  const Sampler::Sequence first = sampler.decode(state);
  const Sampler::Sequence second = sampler.decode(state);
  return std::tuple(first, second, sampler.tokens_drawn());
}

const Tensors kStarts = {tensor({-1.2, 1.0}), tensor({1.0, 1.0}), tensor({30.0, -9.0})};
const Tensors kSides = {ones({30}, float64), zeros({30}, float64), sin(arange(30))};
const Tensors kStates = {zeros({8}), ones({8}), -ones({8})};

TEST(Solvers, MinimiserIsOneGraph) {
  EXPECT_THAT(minimise(kStarts[0], nullptr).x, AllClose(tensor({1.0, 1.0}), 0, 1e-2));
  expect_one_graph([](Tensor x) { return minimise(x, nullptr); }, kStarts, {}, {.min_whiles = 2});
}

TEST(Solvers, MinimiserLogsAlike) {
  expect_never_wrong(
      [](Tensor x) {
        std::ostringstream log;
        const auto summary = minimise(x, &log);
        return std::pair(summary, log.str());
      },
      kStarts);
}

TEST(Solvers, BiCgStabIsOneGraph) {
  EXPECT_THAT(ConvectionDiffusion(0.3).apply(std::get<0>(solve(kSides[0], {}))),
              AllClose(kSides[0], 1e-8, 0));
  expect_one_graph([](Tensor b) { return solve(b, {}); }, kSides, {}, {.min_whiles = 1});
}

TEST(Solvers, BiCgStabLogsAlike) {
  expect_never_wrong(
      [](Tensor b) {
        std::vector<std::string> lines;
        BiCgStab::Config config;
        config.logger = [&](const std::string& line) { lines.push_back(line); };
        const auto solution = solve(b, config);
        return std::pair(solution, lines);
      },
      kSides);
}

TEST(Solvers, SamplerIsOneGraph) {
  for (const auto strategy : {Sampler::Strategy::kGreedy, Sampler::Strategy::kTemperature}) {
    expect_one_graph([&](Tensor state) { return decode(state, {.strategy = strategy}); }, kStates,
                     {}, {.min_whiles = 2});
  }
}

TEST(Solvers, SamplerLogsAlike) {
  expect_never_wrong(
      [](Tensor state) {
        std::array<char, 2048> text{};
        const std::unique_ptr<std::FILE, int (*)(std::FILE*)> log(
            fmemopen(text.data(), text.size(), "w"), std::fclose);
        const auto sequences = decode(state, {.log = log.get()});
        std::fflush(log.get());
        return std::pair(sequences, std::string(text.data()));
      },
      kStates);
}

}  // namespace
