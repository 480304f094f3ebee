// Making tensors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "dy2st/dtype.h"
#include "dy2st/scalar.h"
#include "dy2st/shape.h"
#include "dy2st/tensor.h"

namespace dy2st {

Tensor zeros(const Shape& shape, DType dtype = float32);
Tensor ones(const Shape& shape, DType dtype = float32);
Tensor full(const Shape& shape, const Scalar& value, DType dtype = float32);
Tensor zeros_like(const Tensor& x);
Tensor ones_like(const Tensor& x);
Tensor full_like(const Tensor& x, const Scalar& value);
/// Rank 0, with the dtype of the C++ type.
Tensor scalar(const Scalar& value);
Tensor scalar(const Scalar& value, DType dtype);
/// 0, 1, ..., n - 1, as int64.
Tensor arange(detail::Integer n);
Tensor arange(const Tensor& n);
/// From `start` up to, but without, `stop`. Each is a number or a tensor of one element. Integers
/// give int64.
Tensor arange(const Operand& start, const Operand& stop, const Operand& step = 1);
/// `count` values from `start` to `stop`, which is left out unless `endpoint`.
Tensor linspace(const Operand& start, const Operand& stop, detail::Integer count,
                DType dtype = float32, bool endpoint = true);
Tensor eye(detail::Integer n, DType dtype = float32);
/// With ones on diagonal `k`.
Tensor eye(detail::Integer rows, detail::Integer columns, detail::Integer k = 0,
           DType dtype = float32);

/// Whether the first two axes of a grid are swapped, as in a plot, or not, as in a matrix.
enum class GridIndexing : uint8_t { kCartesian, kMatrix };
std::vector<Tensor> meshgrid(const std::vector<Tensor>& vectors,
                             GridIndexing indexing = GridIndexing::kCartesian);

namespace detail {

/// The number type at the bottom of nested ranges.
template <class Values>
struct Leaf {};
template <class Values>
  requires std::is_arithmetic_v<Values>
struct Leaf<Values> {
  using Type = Values;
};
template <class Values>
  requires requires(const Values& values) { std::size(values), std::begin(values); }
struct Leaf<Values> : Leaf<ElementOf<Values>> {};

template <class Values>
concept NumberRange = !std::is_arithmetic_v<Values> && requires { typename Leaf<Values>::Type; };

/// A new array that is filled from nested ranges and then becomes a tensor.
class Filler {
 public:
  /// Without a `shape`, the tensor has that of the nesting.
  template <class T, class Values>
  static Tensor make(const Values& values, const Shape* shape) {
    using Stored = StoredAs<T>;
    Filler filler;
    filler.measure(values);
    auto* next = static_cast<Stored*>(filler.allocate(dtype_of<T>, shape));
    filler.fill<T>(values, 0, next);
    return filler.finish();
  }

 private:
  template <class Values>
  void measure(const Values& values) {
    nesting_.push_back(std::size(values));
    if constexpr (NumberRange<ElementOf<Values>>) {
      if (nesting_.back() > 0) measure(*std::begin(values));
    }
  }

  template <class T, class Values, class Stored>
  void fill(const Values& values, size_t depth, Stored*& next) const {
    require_length(depth, std::size(values));
    for (const auto& value : values) {
      if constexpr (NumberRange<ElementOf<Values>>) {
        fill<T>(value, depth + 1, next);
      } else {
        *next++ = static_cast<Stored>(static_cast<T>(value));
      }
    }
  }

  void* allocate(DType dtype, const Shape* shape);
  void require_length(size_t depth, size_t length) const;
  Tensor finish();

  std::vector<size_t> nesting_;
  std::shared_ptr<runtime::Array> array_;
};

template <class T, class Values>
using Requested = std::conditional_t<std::is_void_v<T>, typename Leaf<Values>::Type, T>;

template <class T>
using List = std::initializer_list<T>;

/// `tensor(values, shape)`, for values that are already a tensor.
Tensor with_shape(const Tensor& values, const Shape& shape);

Tensor borrow(DType dtype, const void* data, const Shape& shape);
Tensor borrow(const HostElements& elements, const Shape& shape);

}  // namespace detail

/// A copy of `values`: a range or a braced list of numbers, which may be nested. They are converted
/// to `T`, which is their own type unless given. A `shape` takes them in row-major order.
template <class T = void, detail::NumberRange Values>
Tensor tensor(const Values& values) {
  return detail::Filler::make<detail::Requested<T, Values>>(values, nullptr);
}
template <class T = void, detail::NumberRange Values>
Tensor tensor(const Values& values, const Shape& shape) {
  return detail::Filler::make<detail::Requested<T, Values>>(values, &shape);
}

// A braced list has no type to deduce, so each depth of nesting needs its own overloads.
template <class T>
Tensor tensor(detail::List<T> values) {
  return detail::Filler::make<typename detail::Leaf<T>::Type>(values, nullptr);
}
template <class T>
Tensor tensor(detail::List<T> values, const Shape& shape) {
  return detail::Filler::make<typename detail::Leaf<T>::Type>(values, &shape);
}
template <class T>
Tensor tensor(detail::List<detail::List<T>> values) {
  return detail::Filler::make<T>(values, nullptr);
}
template <class T>
Tensor tensor(detail::List<detail::List<T>> values, const Shape& shape) {
  return detail::Filler::make<T>(values, &shape);
}
template <class T>
Tensor tensor(detail::List<detail::List<detail::List<T>>> values) {
  return detail::Filler::make<T>(values, nullptr);
}
template <class T>
Tensor tensor(detail::List<detail::List<detail::List<T>>> values, const Shape& shape) {
  return detail::Filler::make<T>(values, &shape);
}
template <class T>
Tensor tensor(detail::List<detail::List<detail::List<detail::List<T>>>> values) {
  return detail::Filler::make<T>(values, nullptr);
}
template <class T>
Tensor tensor(detail::List<detail::List<detail::List<detail::List<T>>>> values,
              const Shape& shape) {
  return detail::Filler::make<T>(values, &shape);
}

/// A tensor over the caller's row-major memory, which is not copied, is never written, and must
/// outlive the tensor and its copies. An op reads what the memory holds when the op is called.
template <detail::Stored T>
Tensor from_memory(const T* data, const Shape& shape) {
  return detail::borrow(dtype_of<T>, data, shape);
}
/// The same for elements of any dtype, such as the bits of float16 and bfloat16 values.
inline Tensor from_memory(const void* data, const Shape& shape, DType dtype) {
  return detail::borrow(dtype, data, shape);
}
/// The same over a span, or a container that is no temporary, of exactly the shape's size.
template <class Range>
  requires detail::Stored<detail::ElementOf<std::remove_cvref_t<Range>>> &&
           (std::is_lvalue_reference_v<Range> || std::ranges::enable_borrowed_range<Range>)
Tensor from_memory(Range&& values, const Shape& shape) {
  const std::span<const detail::ElementOf<std::remove_cvref_t<Range>>> memory =
      std::forward<Range>(values);
  using T = decltype(memory)::value_type;
  return detail::borrow({dtype_of<T>, memory.data(), memory.size()}, shape);
}

}  // namespace dy2st
