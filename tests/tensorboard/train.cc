// Logs a compiled loop to the folder that it is given. check.py repeats its arithmetic.
#include <dy2st/dy2st.h>

using namespace dy2st;

namespace {

Tensor train(const summary::Writer& writer, const Tensor& target) {
  const NameScope scope("train");
  Tensor weights = zeros_like(target);
  for (int step = 0; max(abs(target - weights)) > 0.05; ++step) {
    weights += 0.03125 * (target - weights);
    writer.scalar("error", max(abs(target - weights)), step, {.description = "The *largest* one"});
    if (step % 10 == 0) {
      const NameScope inner("layer");
      writer.histogram("weights", weights, step);
      writer.text("note", "Step **" + to_strings(scalar(step)) + "**", step);
    }
  }
  return weights;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const auto fast = to_static(train);
  fast(summary::Writer(argv[1]), load_npy(argv[2]));
  return fast.stats().graphs == 1 && fast.stats().while_ops == 1 ? 0 : 1;
}
