#include "examples/decoder.h"

#include "native.h"
using namespace dy2st;

Tensors decoder(const Tensors& in) {
  transformer::Decoder model{in[1], in[2], in[3], {}};
  for (size_t i = 4; i < in.size(); i += 4) {
    model.layers.push_back({in[i], in[i + 1], in[i + 2], in[i + 3]});
  }
  // The peers' compiled loops cannot give a result of varying length.
  const Tensor tokens = model.complete(in[0]);
  return {concat({tokens, zeros({model.positions.size(0) - tokens.size(0)}, int64)})};
}
WORKLOAD(decoder);
