// Random numbers. A value depends only on the seed and on how many were drawn before it, so eager
// and static calls draw the same stream.
#pragma once

#include <cstdint>

#include "dy2st/dtype.h"
#include "dy2st/scalar.h"
#include "dy2st/shape.h"
#include "dy2st/tensor.h"

namespace dy2st {

/// SplitMix64 over a counter; not for cryptography. A copy repeats the stream. Threads must not
/// share one.
class RandomGenerator {
 public:
  explicit RandomGenerator(uint64_t seed = 0);

  /// Starts the stream of `RandomGenerator(seed)`.
  void seed(uint64_t seed);

  /// In [0, 1).
  Tensor uniform(const Shape& shape = {}, DType dtype = float32);
  /// With mean 0 and variance 1.
  Tensor normal(const Shape& shape = {}, DType dtype = float32);
  /// int64, in [low, high).
  Tensor integers(const Operand& low, const Operand& high, const Shape& shape = {});
  /// int64 indices along `axis`, each with the probability that softmax gives it.
  Tensor categorical(const Tensor& logits, detail::Integer axis = -1);

 private:
  Tensor bits(const Shape& shape);

  uint64_t position_;
};

/// The calling thread's own generator. The first thread to ask gets seed 0, the next 1, and so on.
RandomGenerator& default_generator();

// These use the default generator.
void random_seed(uint64_t seed);
Tensor random_uniform(const Shape& shape = {}, DType dtype = float32);
Tensor random_normal(const Shape& shape = {}, DType dtype = float32);
Tensor random_integers(const Operand& low, const Operand& high, const Shape& shape = {});
Tensor random_categorical(const Tensor& logits, detail::Integer axis = -1);

}  // namespace dy2st
