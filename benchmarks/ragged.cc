// Times the row reductions of one ragged tensor in both modes. ragged.py runs it, with a folder
// that holds values.npy and splits.npy. For each reduction it prints a line and saves the two
// results.
#include <dy2st/dy2st.h>

#include <cstdio>
#include <string>

#include "measuring.h"

using namespace dy2st;

namespace {

template <class Reduction>
void measure(const std::string& folder, const std::string& name, const RaggedTensor& x,
             Reduction eager) {
  const auto compiled = to_static(eager);
  save_npy(folder + "/" + name + ".eager.npy", eager(x).to_tensor());
  save_npy(folder + "/" + name + ".static.npy", compiled(x).to_tensor());
  const double eager_s = median_seconds([&] { eager(x); });
  std::printf("%s %g %g\n", name.c_str(), eager_s, median_seconds([&] { compiled(x); }));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const std::string folder = argv[1];
  const RaggedTensor x = RaggedTensor::from_row_splits(load_npy(folder + "/values.npy"),
                                                       load_npy(folder + "/splits.npy"));
  measure(folder, "sum", x, [](const RaggedTensor& rows) { return sum(rows, 1); });
  measure(folder, "mean", x, [](const RaggedTensor& rows) { return mean(rows, 1); });
  measure(folder, "max", x, [](const RaggedTensor& rows) { return max(rows, 1); });
}
