// native NAME DIR: times a workload on DIR/in*.npy and writes DIR/out*.npy (see run.py).
// native NAME DIR static|eager: makes one call, and reports its time and the heap that it took.
#include "native.h"

#include <cstdio>
#include <filesystem>

#include "measuring.h"

std::map<std::string, Workload>& workloads() {
  static std::map<std::string, Workload> all;
  return all;
}

int main(int argc, char** argv) {
  if (argc < 3 || argc > 4 || !workloads().contains(argv[1])) {
    std::fprintf(stderr, "usage: native WORKLOAD DIR [static|eager]\n");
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
  if (argc == 4) {
    const bool is_eager = std::string(argv[3]) == "eager";
    const int64_t before = heap_bytes();
    const double call_s = seconds([&] { outputs = is_eager ? eager(inputs) : fast(inputs); });
    // Freed buffers of 16 KiB and more are kept for reuse, so for large tensors this is the peak.
    std::printf("{\"first_call_s\": %g, \"bytes\": %ld}\n", call_s, heap_bytes() - before);
    return 0;
  }
  const double first_s = seconds([&] { outputs = fast(inputs); });
  // One call at a time, as the peers are timed.
  const double static_s = median_seconds([&] { outputs = fast(inputs); }, 0.06, 0);
  eager(inputs);
  const double eager_s = median_seconds([&] { eager(inputs); }, 0.06, 0);
  for (size_t i = 0; i < outputs.size(); ++i) dy2st::save_npy(file("out", i), outputs[i]);
  std::printf("{\"first_call_s\": %g, \"static_s\": %g, \"eager_s\": %g, \"graphs\": %d}\n",
              first_s, static_s, eager_s, static_cast<int>(fast.stats().graphs));
}
