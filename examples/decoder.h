// A transformer that decodes greedily until its end token. The key-value caches grow by a row on
// every step. Its weights give its sizes.
#pragma once

#include <dy2st/dy2st.h>

#include <cmath>
#include <cstdint>
#include <vector>

namespace transformer {

using dy2st::Tensor;

constexpr int64_t kHeads = 4;
constexpr int64_t kEndToken = 0;

inline Tensor normalised(const Tensor& x) { return x / sqrt(mean(square(x)) + 1e-5); }

struct Cache {
  Tensor keys, values;
};

struct Layer {
  Tensor attend(const Tensor& x, Cache& cache) const {
    const int64_t head_width = x.size(0) / kHeads;
    const Tensor projected = reshape(matmul(x, project), {3, 1, kHeads, head_width});
    cache.keys = dy2st::concat({cache.keys, projected[1]});
    cache.values = dy2st::concat({cache.values, projected[2]});
    const Tensor scores = sum(cache.keys * projected[0], 2, true) / std::sqrt(head_width);
    return matmul(reshape(sum(softmax(scores, 0) * cache.values, 0), x.shape()), merge);
  }

  Tensor apply(Tensor x, Cache& cache) const {
    x += attend(normalised(x), cache);
    return x + matmul(gelu(matmul(normalised(x), expand)), contract);
  }

  Tensor project, merge, expand, contract;
};

struct Decoder {
  /// The tokens that follow the prompt.
  Tensor complete(const Tensor& prompt) const {
    const Tensor nothing = dy2st::zeros({0, kHeads, embeddings.size(1) / kHeads});
    std::vector<Cache> caches(layers.size(), {nothing, nothing});
    std::vector<int64_t> tokens;
    Tensor token = prompt[0];
    for (int64_t position = 0; position < positions.size(0); ++position) {
      Tensor x = embeddings[token] + positions[position];
      auto cache = caches.begin();
      for (const Layer& layer : layers) x = layer.apply(x, *cache++);
      if (position + 1 < prompt.size(0)) {
        token = prompt[position + 1];
        continue;
      }
      token = argmax(matmul(normalised(x), output));
      if (token == kEndToken) break;
      tokens.push_back(token.item<int64_t>());
    }
    return dy2st::tensor(tokens);
  }

  Tensor embeddings, positions, output;
  std::vector<Layer> layers;
};

}  // namespace transformer
