// native NAME DIR: times a workload on DIR/in*.npy and writes DIR/out*.npy (see run.py).
#include "native.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>

std::map<std::string, Workload>& workloads() {
  static std::map<std::string, Workload> all;
  return all;
}

namespace {
template <class F>
double seconds(F call) {
  const auto start = std::chrono::steady_clock::now();
  call();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

template <class F>
double median_seconds(F call) {
  std::vector<double> times;
  double total = 0;
  while (total < 0.06) total += times.emplace_back(seconds(call));
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}
}  // namespace

int main(int argc, char** argv) {
  if (argc != 3 || !workloads().contains(argv[1])) {
    std::fprintf(stderr, "usage: native WORKLOAD DIR\n");
    return 2;
  }
  const auto file = [&](const char* kind, size_t i) {
    return std::string(argv[2]) + "/" + kind + std::to_string(i) + ".npy";
  };
  Tensors inputs, outputs;
  while (std::filesystem::exists(file("in", inputs.size())))
    inputs.push_back(dy2st::load_npy(file("in", inputs.size())));

  // First calls leave out one-time start-up, as the peers' do.
  dy2st::to_static([](const dy2st::Tensor& x) { return x * 3; })(dy2st::ones({3}));
  const Workload eager = workloads().at(argv[1]);
  auto fast = dy2st::to_static(eager);
  const double first_s = seconds([&] { outputs = fast(inputs); });
  const double static_s = median_seconds([&] { outputs = fast(inputs); });
  const double eager_s = median_seconds([&] { eager(inputs); });
  for (size_t i = 0; i < outputs.size(); ++i) dy2st::save_npy(file("out", i), outputs[i]);
  std::printf("{\"first_call_s\": %g, \"static_s\": %g, \"eager_s\": %g, \"graphs\": %d}\n",
              first_s, static_s, eager_s, static_cast<int>(fast.stats().graphs));
}
