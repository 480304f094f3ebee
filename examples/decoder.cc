// The transformer of decoder.h with small random weights. The whole of its decoding is one graph.
// Run with `./run check examples/decoder.cc`, or build it with dy2st-c++.
#include "decoder.h"

#include <dy2st/dy2st.h>

#include <cmath>
#include <cstdint>
#include <iostream>

using namespace dy2st;

constexpr int64_t kVocabulary = 24;
constexpr int64_t kWidth = 32;
constexpr int64_t kMostTokens = 48;

transformer::Decoder untrained(uint64_t seed) {
  RandomGenerator random(seed);
  const auto matrix = [&](int64_t rows, int64_t columns) {
    return random.normal({rows, columns}) / std::sqrt(rows);
  };
  transformer::Decoder decoder;
  decoder.embeddings = random.normal({kVocabulary, kWidth});
  decoder.positions = random.normal({kMostTokens, kWidth});
  decoder.output = matrix(kWidth, kVocabulary);
  for (int i = 0; i < 2; ++i) {
    decoder.layers.push_back({matrix(kWidth, 3 * kWidth), matrix(kWidth, kWidth),
                              matrix(kWidth, 2 * kWidth), matrix(2 * kWidth, kWidth)});
  }
  return decoder;
}

const transformer::Decoder kDecoder = untrained(7);

Tensor complete(const Tensor& prompt) { return kDecoder.complete(prompt); }
DY2ST_CHECK(complete, tensor<int64_t>({3, 14, 15}));
DY2ST_CHECK(complete, tensor<int64_t>({9}));

int main() {
  auto fast = to_static(complete);
  std::cout << fast(tensor<int64_t>({3, 14, 15})) << '\n'
            << fast(tensor<int64_t>({9})) << '\n'
            << fast.explain();
}
