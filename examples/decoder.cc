// A small transformer that decodes greedily until its end token. The key-value caches grow by a row
// on every step, and the whole of it is one graph.
// Run with `./run check examples/decoder.cc`, or build it with dy2st-c++.
#include <dy2st/dy2st.h>

#include <cmath>
#include <cstdint>
#include <iostream>
#include <vector>

using namespace dy2st;

constexpr int64_t kVocabulary = 24;
constexpr int64_t kHeads = 4;
constexpr int64_t kHeadWidth = 8;
constexpr int64_t kWidth = kHeads * kHeadWidth;
constexpr int64_t kMostTokens = 48;
constexpr int64_t kEndToken = 0;

Tensor normalised(const Tensor& x) { return x / sqrt(mean(square(x)) + 1e-5); }

struct Cache {
  Tensor keys = zeros({0, kHeads, kHeadWidth});
  Tensor values = keys;
};

struct Layer {
  Tensor attend(const Tensor& x, Cache& cache) const {
    const Tensor projected = reshape(matmul(x, project), {3, 1, kHeads, kHeadWidth});
    cache.keys = concat({cache.keys, projected[1]});
    cache.values = concat({cache.values, projected[2]});
    const Tensor scores = sum(cache.keys * projected[0], 2, true) / std::sqrt(kHeadWidth);
    return matmul(reshape(sum(softmax(scores, 0) * cache.values, 0), {kWidth}), merge);
  }

  Tensor apply(Tensor x, Cache& cache) const {
    x += attend(normalised(x), cache);
    return x + matmul(gelu(matmul(normalised(x), expand)), contract);
  }

  Tensor project, merge, expand, contract;
};

class Decoder {
 public:
  /// The weights are random: it has not been trained.
  explicit Decoder(uint64_t seed) {
    RandomGenerator random(seed);
    const auto matrix = [&](int64_t rows, int64_t columns) {
      return random.normal({rows, columns}) / std::sqrt(rows);
    };
    embeddings_ = random.normal({kVocabulary, kWidth});
    positions_ = random.normal({kMostTokens, kWidth});
    output_ = matrix(kWidth, kVocabulary);
    for (int i = 0; i < 2; ++i) {
      layers_.push_back({matrix(kWidth, 3 * kWidth), matrix(kWidth, kWidth),
                         matrix(kWidth, 2 * kWidth), matrix(2 * kWidth, kWidth)});
    }
  }

  /// The tokens that follow the prompt.
  Tensor complete(const Tensor& prompt) const {
    std::vector<Cache> caches(layers_.size());
    std::vector<int64_t> tokens;
    Tensor token = prompt[0];
    for (int64_t position = 0; position < kMostTokens; ++position) {
      Tensor x = embeddings_[token] + positions_[position];
      auto cache = caches.begin();
      for (const Layer& layer : layers_) x = layer.apply(x, *cache++);
      if (position + 1 < prompt.size(0)) {
        token = prompt[position + 1];
        continue;
      }
      token = argmax(matmul(normalised(x), output_));
      if (token == kEndToken) break;
      tokens.push_back(token.item<int64_t>());
    }
    return tensor(tokens);
  }

 private:
  Tensor embeddings_, positions_, output_;
  std::vector<Layer> layers_;
};

const Decoder kDecoder(7);

Tensor complete(const Tensor& prompt) { return kDecoder.complete(prompt); }
DY2ST_CHECK(complete, tensor<int64_t>({3, 14, 15}));
DY2ST_CHECK(complete, tensor<int64_t>({9}));

int main() {
  auto fast = to_static(complete);
  std::cout << fast(tensor<int64_t>({3, 14, 15})) << '\n'
            << fast(tensor<int64_t>({9})) << '\n'
            << fast.explain();
}
