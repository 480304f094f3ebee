// native NAME DIR: times a workload on DIR/in*.npy and writes DIR/out*.npy (see run.py).
// native NAME DIR static|eager: makes one call, and reports its time and the heap that it took.
// native NAME DIR extents: the same as the first, for code that a call on DIR/other*.npy has made
// general, beside code for the exact extents (see extents.py).
#include "native.h"

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <limits>
#include <string>
#include <utility>

#include "measuring.h"

std::map<std::string, Workload>& workloads() {
  static std::map<std::string, Workload> all;
  return all;
}

namespace {

class Folder {
 public:
  explicit Folder(std::string path) : path_(std::move(path)) {}

  Tensors load(const char* kind) const {
    Tensors tensors;
    while (std::filesystem::exists(file(kind, tensors.size()))) {
      tensors.push_back(dy2st::load_npy(file(kind, tensors.size())));
    }
    return tensors;
  }

  void save(const Tensors& outputs) const {
    for (size_t i = 0; i < outputs.size(); ++i) dy2st::save_npy(file("out", i), outputs[i]);
  }

 private:
  std::string file(const char* kind, size_t i) const {
    return path_ + "/" + kind + std::to_string(i) + ".npy";
  }

  std::string path_;
};

/// One call at a time, as the peers are timed.
template <class F>
double seconds_per_call(const F& call) {
  return median_seconds(call, 0.06, 0);
}

void time_one_call(Workload eager, const Tensors& inputs, bool is_eager) {
  const auto fast = dy2st::to_static(eager);
  Tensors outputs;
  const int64_t before = heap_bytes();
  const double call_s = seconds([&] { outputs = is_eager ? eager(inputs) : fast(inputs); });
  // Freed buffers of 16 KiB and more are kept for reuse, so for large tensors this is the peak.
  std::printf("{\"first_call_s\": %g, \"bytes\": %ld}\n", call_s, heap_bytes() - before);
}

Tensors time_both_modes(Workload eager, const Tensors& inputs) {
  const auto fast = dy2st::to_static(eager);
  Tensors outputs;
  const double first_s = seconds([&] { outputs = fast(inputs); });
  const double static_s = seconds_per_call([&] { outputs = fast(inputs); });
  eager(inputs);
  const double eager_s = seconds_per_call([&] { eager(inputs); });
  std::printf("{\"first_call_s\": %g, \"static_s\": %g, \"eager_s\": %g, \"graphs\": %d}\n",
              first_s, static_s, eager_s, static_cast<int>(fast.stats().graphs));
  return outputs;
}

Tensors time_general_code(Workload eager, const Tensors& inputs, const Tensors& others) {
  const auto exact = dy2st::to_static(eager);
  const auto general = dy2st::to_static(eager);
  Tensors outputs = exact(inputs);
  general(others);
  general(inputs);
  // In turn, and the best of each: threads are slow for a while after a process starts them.
  double exact_s = std::numeric_limits<double>::infinity();
  double general_s = exact_s;
  for (int turn = 0; turn < 3; ++turn) {
    exact_s = std::min(exact_s, seconds_per_call([&] { outputs = exact(inputs); }));
    general_s = std::min(general_s, seconds_per_call([&] { outputs = general(inputs); }));
  }
  const bool is_general = general.graph() != exact.graph();
  std::printf("{\"exact_s\": %g, \"general_s\": %g, \"is_general\": %s}\n", exact_s, general_s,
              is_general ? "true" : "false");
  return outputs;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3 || argc > 4 || !workloads().contains(argv[1])) {
    std::fprintf(stderr, "usage: native WORKLOAD DIR [static|eager|extents]\n");
    return 2;
  }
  const Folder folder(argv[2]);
  const Tensors inputs = folder.load("in");
  // First calls leave out one-time start-up, as the peers' do.
  dy2st::to_static([](const dy2st::Tensor& x) { return x * 3; })(dy2st::ones({3}));

  const Workload workload = workloads().at(argv[1]);
  const std::string mode = argc == 4 ? argv[3] : "";
  if (mode.empty()) {
    folder.save(time_both_modes(workload, inputs));
  } else if (mode == "extents") {
    folder.save(time_general_code(workload, inputs, folder.load("other")));
  } else {
    time_one_call(workload, inputs, mode == "eager");
  }
}
