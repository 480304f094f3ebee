// The kernels that read or combine elements at an index each, along one axis. A negative index
// counts from the end, which saves a pass over the indices.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <type_traits>

#include "runtime/array.h"
#include "runtime/element.h"
#include "runtime/kernels/kernels.h"
#include "runtime/math/arithmetic.h"
#include "runtime/op.h"
#include "runtime/simd/vectorized.h"
#include "runtime/threads.h"
#include "runtime/type.h"

namespace dy2st::runtime::kernels {
namespace {

int64_t product(std::span<const int64_t> extents) {
  return std::accumulate(extents.begin(), extents.end(), int64_t{1}, std::multiplies());
}

struct Range {
  int64_t begin;
  int64_t end;
};

/// Sees x as [outer, extent, inner], and what the indices select as [outer, count, inner].
class Selection {
 public:
  Selection(const Type& x, const ArrayPtr& indices, int64_t axis)
      : outer_(product(std::span(x.extents).first(axis))),
        extent_(x.extents[axis]),
        count_(indices->type().extents[axis]),
        inner_(product(std::span(x.extents).subspan(axis + 1))) {
    // Indices that repeat along all the earlier axes, or all the later ones, are left so.
    const std::span given(indices->type().extents);
    outer_step_ = product(given.first(axis)) == 1 ? 0 : count_;
    whole_rows_ = product(given.subspan(axis + 1)) == 1;
    if (indices->numel() == (outer_step_ == 0 ? 1 : outer_) * count_ * (whole_rows_ ? 1 : inner_)) {
      indices_ = contiguous(indices);
      return;
    }
    Attributes extents(x.extents.begin(), x.extents.end());
    extents[axis] = count_;
    if (outer_step_ == 0) std::fill_n(extents.begin(), axis, 1);
    if (whole_rows_) std::fill(extents.begin() + axis + 1, extents.end(), 1);
    indices_ = contiguous(evaluate(Op::kBroadcast, {{&indices}}, extents));
  }

  int64_t outer() const { return outer_; }
  int64_t count() const { return count_; }
  int64_t inner() const { return inner_; }

  /// Calls `visit(place in x, place in the selection)` over part of one [count, inner] block, row
  /// after row.
  template <class Visit>
  void for_each(int64_t block, Range rows, Range columns, Visit visit) const {
    const int64_t inner = inner_;
    const int64_t* given =
        elements<int64_t>(*indices_) + (block * outer_step_ * (whole_rows_ ? 1 : inner));
    const auto index = [given, extent = extent_](int64_t i) {
      return given[i] < 0 ? given[i] + extent : given[i];
    };
    const int64_t whole = block * extent_ * inner;
    const int64_t part = block * count_ * inner;
    if (inner == 1) {
#pragma GCC unroll 4
      for (int64_t row = rows.begin; row < rows.end; ++row) visit(whole + index(row), part + row);
      return;
    }
    for (int64_t row = rows.begin; row < rows.end; ++row) {
      const int64_t first = row * inner;
      if (whole_rows_) {
        const int64_t target = whole + (index(row) * inner);
#pragma omp simd
        for (int64_t i = columns.begin; i < columns.end; ++i) visit(target + i, part + first + i);
      } else {
        for (int64_t i = columns.begin; i < columns.end; ++i) {
          visit(whole + (index(first + i) * inner) + i, part + first + i);
        }
      }
    }
  }

 private:
  int64_t outer_;
  int64_t extent_;
  int64_t count_;
  int64_t inner_;
  int64_t outer_step_ = 0;
  bool whole_rows_ = false;
  ArrayPtr indices_;
};

/// Shares out `blocks` blocks of `units` units, and calls `visit(block, some of its units)`.
template <class Visit>
void share(int64_t blocks, int64_t units, int64_t work, Visit visit) {
  parallel_for(blocks * units, work, [&](int64_t begin, int64_t end) {
    for (int64_t block = begin / units; block * units < end; ++block) {
      const int64_t first = block * units;
      visit(block, Range{std::max<int64_t>(begin - first, 0), std::min(end - first, units)});
    }
  });
}

/// As much of runtime/math/policy.h as the extremes need, on one number.
template <class T>
struct ScalarOps {
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;

  static bool less(T a, T b) { return a < b; }
  static T select(bool condition, T a, T b) { return condition ? a : b; }
  static T copysign(T magnitude, T sign) { return std::copysign(magnitude, sign); }
  static Bits to_bits(T a) { return std::bit_cast<Bits>(a); }
  static T from_bits(Bits i) { return std::bit_cast<T>(i); }
  static Bits bit_and(Bits i, Bits j) { return i & j; }
  static Bits bit_or(Bits i, Bits j) { return i | j; }
};

template <Op kOp, class T>
T combine(T old, T update) {
  if constexpr (kOp == Op::kPut) {
    return update;
  } else if constexpr (kOp == Op::kAdd || kOp == Op::kMultiply) {
    return static_cast<T>(kOp == Op::kAdd ? old + update : old * update);
  } else if constexpr (const ScalarOps<T> ops; std::is_floating_point_v<T>) {
    return kOp == Op::kMaximum ? math::maximum<true>(ops, old, update)
                               : math::minimum(ops, old, update);
  } else {
    return (old < update) == (kOp == Op::kMaximum) ? update : old;
  }
}

/// Threads share blocks and columns, never rows, so each element meets its updates in order.
template <Op kOp, class T>
void combine_into(const Array& result, const Selection& selection, const Array& updates) {
  constexpr int64_t kColumns = 256 / sizeof(T);
  T* out = elements<T>(result);
  const T* in = elements<T>(updates);
  const int64_t inner = selection.inner();
  const int64_t work = selection.outer() * selection.count() * inner;
  share(selection.outer(), ceil_divide(inner, kColumns), work, [&](int64_t block, Range units) {
    const Range rows{0, selection.count()};
    const Range columns{units.begin * kColumns, std::min(units.end * kColumns, inner)};
    if (updates.type().rank() == 0) {
      selection.for_each(block, rows, columns, [out, update = *in](int64_t to, int64_t /*from*/) {
        out[to] = combine<kOp>(out[to], update);
      });
    } else {
      simd::vectorized([&] {
        selection.for_each(block, rows, columns, [out, in](int64_t to, int64_t from) {
          out[to] = combine<kOp>(out[to], in[from]);
        });
      });
    }
  });
}

}  // namespace

void take_along(const Array& result, Operands operands, const Attributes& attributes) {
  if (result.numel() == 0) return;
  const ArrayPtr x = contiguous(*operands[0]);
  const Selection selection(x->type(), *operands[1], attributes[0]);
  visit_dtype(x->type().dtype, [&]<class T>(T) {
    const auto read = [out = elements<T>(result), in = elements<T>(*x)](int64_t from, int64_t to) {
      out[to] = in[from];
    };
    share(selection.outer(), selection.count(), result.numel(), [&](int64_t block, Range rows) {
      selection.for_each(block, rows, {0, selection.inner()}, read);
    });
  });
}

void scatter(const Array& result, Operands operands, const Attributes& attributes) {
  if (result.numel() == 0) return;
  copy_into(result, **operands[0]);
  if ((*operands[1])->numel() == 0) return;
  const Selection selection(result.type(), *operands[1], attributes[0]);
  const ArrayPtr updates = contiguous(*operands[2]);
  visit_dtype(result.type().dtype, [&]<class T>(T) {
    switch (static_cast<Op>(attributes[1])) {
      case Op::kAdd:
        return combine_into<Op::kAdd, Wrapping<T>>(result, selection, *updates);
      case Op::kMultiply:
        return combine_into<Op::kMultiply, Wrapping<T>>(result, selection, *updates);
      case Op::kMaximum:
        return combine_into<Op::kMaximum, T>(result, selection, *updates);
      case Op::kMinimum:
        return combine_into<Op::kMinimum, T>(result, selection, *updates);
      default:
        return combine_into<Op::kPut, T>(result, selection, *updates);
    }
  });
}

}  // namespace dy2st::runtime::kernels
