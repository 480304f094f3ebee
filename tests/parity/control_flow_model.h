// A user's own header: its control flow must be lowered too.
#pragma once

#include <dy2st/dy2st.h>

struct Affine {
  dy2st::Tensor scale;
  float shift;
  dy2st::Tensor operator()(const dy2st::Tensor& x) const { return x * scale + shift; }
};

struct RunningMean {
  dy2st::Tensor mean = dy2st::zeros({1}), count = dy2st::zeros({1});
  void add(const dy2st::Tensor& sample) {
    if (sample > 6) return;
    count += 1;
    mean += (sample - mean) / count;
  }
};

template <class T, class Step>
T iterate_while_above(T x, const Step& step, double limit) {
  while (max(abs(x)) > limit) x = step(x);
  return x;
}
