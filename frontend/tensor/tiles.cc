#include "frontend/tensor/tiles.h"

#include <algorithm>
#include <cstring>
#include <exception>
#include <mutex>
#include <utility>

#include "frontend/tensor/primitives.h"
#include "runtime/array.h"
#include "runtime/threads.h"

namespace dy2st::ops {
namespace {

using runtime::Array;
using runtime::ArrayPtr;

constexpr int64_t kTileElements = 8192;

/// Null unless `x` is eager, and large enough for tiles to pay.
const ArrayPtr* tiled_array(const Tensor& x) {
  if (detail::recording) return nullptr;
  const ArrayPtr& array = trace::host_array(x.handle(), "");
  return array->numel() >= runtime::kParallelWork ? &array : nullptr;
}

/// The rows of an array whose elements are adjacent.
class Rows {
 public:
  Rows(const ArrayPtr& array, int row_axes) : array_(&array) {
    const Extents& extents = array->type().extents;
    extents_.assign(extents.end() - row_axes, extents.end());
    extents_.insert(extents_.begin(), 1);
    strides_ = runtime::row_major_strides(extents_);
  }

  int64_t length() const { return strides_[0]; }
  int64_t count() const { return (*array_)->numel() / length(); }

  Tensor tile(int64_t first, int64_t rows) const {
    Extents extents = extents_;
    extents[0] = rows;
    return Tensor(
        detail::Handle(Array::view(*array_, std::move(extents), strides_, first * length())));
  }

 private:
  const ArrayPtr* array_;
  Extents extents_;
  Extents strides_;
};

/// Joins the results of `compute(first, count)` over the rows, whose axis `leading` replaces.
ArrayPtr join_tiles(const Rows& rows, Extents leading,
                    absl::FunctionRef<Tensor(int64_t, int64_t)> compute) {
  const int64_t height = std::max<int64_t>(kTileElements / rows.length(), 1);
  const Tensor top = compute(0, std::min(height, rows.count()));
  const Type& type = type_of(top);
  leading.insert(leading.end(), type.extents.begin() + 1, type.extents.end());
  ArrayPtr result = Array::allocate({type.dtype, std::move(leading)});
  const int64_t row_bytes = result->numel() / rows.count() * runtime::size_of(type.dtype);
  std::exception_ptr error;
  std::once_flag has_failed;
  const int64_t tiles = (rows.count() + height - 1) / height;
  runtime::parallel_for(tiles, runtime::kParallelWork, [&](int64_t begin, int64_t end) {
    try {
      runtime::with_own_buffers([&] {
        for (int64_t first = begin * height; first < end * height; first += height) {
          const int64_t count = std::min(height, rows.count() - first);
          const Tensor tile = first == 0 ? top : compute(first, count);
          std::memcpy(result->data() + (first * row_bytes),
                      tile.handle().array()->contiguous_data(), count * row_bytes);
        }
      });
    } catch (...) {
      std::call_once(has_failed, [&] { error = std::current_exception(); });
    }
  });
  if (error) std::rethrow_exception(error);
  return result;
}

}  // namespace

Tensor in_tiles(const Tensor& x, int row_axes, absl::FunctionRef<Tensor(const Tensor&)> function) {
  const ArrayPtr* array = tiled_array(x);
  if (array == nullptr || !(*array)->is_contiguous()) return function(x);
  const Rows rows(*array, row_axes);
  // A few long rows are better shared out by each op.
  if (rows.count() < 4 * int64_t{runtime::thread_count()}) return function(x);
  const Extents& extents = (*array)->type().extents;
  ArrayPtr result =
      join_tiles(rows, {extents.begin(), extents.end() - row_axes},
                 [&](int64_t first, int64_t count) { return function(rows.tile(first, count)); });

  return Tensor(detail::Handle(std::move(result)));
}

}  // namespace dy2st::ops
