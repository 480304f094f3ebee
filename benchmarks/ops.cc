// Times the rows of ops/*.cc for run_ops.py, eagerly and compiled.
// Each line of standard input is a case: NAME OUTPUT_PREFIX INPUT_FILE... It is answered by a line
// with the two times, or with "error" and the reason.
#include <algorithm>
#include <cstdio>
#include <exception>
#include <iomanip>
#include <iostream>
#include <limits>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "measuring.h"
#include "ops/rows.h"

std::map<std::string, Row>& rows() {
  static std::map<std::string, Row> all;
  return all;
}

namespace {

// As in run_ops.py.
constexpr int kRounds = 2;
constexpr double kBudget = 0.006;

struct Case {
  Modes modes;
  std::string error;
  double eager_s = std::numeric_limits<double>::infinity();
  double static_s = eager_s;
};

// bfloat16 has no .npy form, so it travels as float32.
dy2st::Tensor load(const std::string& path) {
  static std::map<std::string, dy2st::Tensor> loaded;
  dy2st::Tensor& input = loaded[path];
  if (!input.defined()) {
    input = dy2st::load_npy(path);
    if (path.ends_with(".bfloat16.npy")) input = input.astype(dy2st::bfloat16);
  }
  return input;
}

void save(const std::string& prefix, const Tensors& outputs) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    const dy2st::Tensor& output = outputs[i];
    dy2st::save_npy(prefix + std::to_string(i) + ".npy",
                    output.dtype() == dy2st::bfloat16 ? output.astype(dy2st::float32) : output);
  }
}

Case prepare(const std::string& line) {
  std::istringstream words(line);
  std::string name;
  std::string prefix;
  words >> std::quoted(name) >> std::quoted(prefix);
  Case prepared;
  try {
    if (!rows().contains(name)) throw dy2st::Error("there is no such row in C++");
    Tensors inputs;
    for (std::string path; words >> std::quoted(path);) inputs.push_back(load(path));
    prepared.modes = rows().at(name)(inputs);
    save(prefix + "eager", prepared.modes.eager.outputs());
    save(prefix + "static", prepared.modes.compiled.outputs());
    // The second call of a pure function records its shortcut.
    prepared.modes.compiled.call();
  } catch (const std::exception& error) {
    prepared.error = error.what();
    std::ranges::replace(prepared.error, '\n', ' ');
  }
  return prepared;
}

}  // namespace

int main() {
  std::vector<Case> cases;
  for (std::string line; std::getline(std::cin, line);) cases.push_back(prepare(line));
  // Threads are slow for a while after they start, or sleep through a compilation.
  const dy2st::Tensor large = dy2st::ones({1 << 20});
  median_seconds([&] { exp(large); }, 0.05);
  for (int round = 0; round < kRounds; ++round) {
    for (Case& each : cases) {
      if (!each.error.empty()) continue;
      each.eager_s = std::min(each.eager_s, median_seconds(each.modes.eager.call, kBudget));
      each.static_s = std::min(each.static_s, median_seconds(each.modes.compiled.call, kBudget));
    }
  }
  for (const Case& each : cases) {
    if (each.error.empty()) {
      std::printf("%g %g\n", each.eager_s, each.static_s);
    } else {
      std::printf("error %s\n", each.error.c_str());
    }
  }
}
