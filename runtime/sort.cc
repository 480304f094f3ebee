#include "runtime/sort.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

namespace dy2st::runtime {
namespace {

template <class Key>
void sort_span(std::span<Key> keys) {
  // Highway 1.0 takes as long over a few keys as over a hundred.
  constexpr size_t kFewestForVectors = 44;
  if (keys.size() < kFewestForVectors) {
    std::ranges::sort(keys);
  } else if (!std::ranges::is_sorted(keys)) {
    hwy::Sorter()(keys.data(), keys.size(), hwy::SortAscending());
  }
}

}  // namespace

void sort_integers(std::span<int32_t> keys) { sort_span(keys); }
void sort_integers(std::span<int64_t> keys) { sort_span(keys); }

}  // namespace dy2st::runtime
