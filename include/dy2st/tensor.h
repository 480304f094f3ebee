#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <span>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "dy2st/dtype.h"
#include "dy2st/handle.h"
#include "dy2st/scalar.h"
#include "dy2st/shape.h"
#include "dy2st/staged/number.h"

namespace dy2st {

class Index;
class Operand;
class Tensor;

namespace detail {

class Selection;

/// The C++ types in which elements are stored.
template <class T>
concept Stored =
    std::is_same_v<T, bool> || std::is_same_v<T, uint8_t> || std::is_same_v<T, int8_t> ||
    std::is_same_v<T, int32_t> || std::is_same_v<T, int64_t> || std::is_same_v<T, float> ||
    std::is_same_v<T, double>;

/// The one in which numbers of type `T` are stored.
template <class T>
using StoredAs = std::tuple_element_t<
    static_cast<size_t>(dtype_of<T>),
    std::tuple<bool, uint8_t, int8_t, int32_t, int64_t, void, void, float, double>>;

/// Calls `visit` with a zero of the type in which `dtype`, which is no 16-bit float, is stored.
template <class Visitor>
auto with_stored_type(DType dtype, Visitor visit) {
  if (dtype == uint8) return visit(uint8_t{});
  if (dtype == int8) return visit(int8_t{});
  if (dtype == bool_) return visit(bool{});
  if (dtype == int32) return visit(int32_t{});
  if (dtype == int64) return visit(int64_t{});
  if (dtype == float32) return visit(float{});
  return visit(double{});
}

/// A tensor's elements in row-major order.
struct HostElements {
  DType dtype;
  const void* data;
  size_t count;

  template <class T>
  std::span<const T> as() const {
    return {static_cast<const T*>(data), count};
  }
};

/// `x` with rank 0. Throws Error, naming `reader`, unless `x` has exactly one element.
Tensor only_element(const Tensor& x, std::string_view reader);

}  // namespace detail

/// An array of any rank, with value semantics: copies share their elements until one is written.
class Tensor {
 public:
  /// An undefined tensor. Reading it throws Error.
  Tensor() = default;
  explicit Tensor(detail::Handle handle) : handle_(std::move(handle)) {}
  Tensor(const Tensor&) = default;
  Tensor(Tensor&&) = default;
  // Only lvalues, since `x[0] = v` would write to a temporary.
  Tensor& operator=(const Tensor&) & = default;
  Tensor& operator=(Tensor&&) & = default;
  ~Tensor() = default;

  bool defined() const;
  DType dtype() const;
  Shape shape() const;
  int ndim() const;
  int64_t size(detail::Integer axis) const;
  int64_t numel() const;

  /// NaN or a float that is out of range gives the lowest integer.
  Tensor astype(DType dtype) const;
  /// The same value, which no longer follows the memory given to `from_memory`.
  Tensor copy() const;

  Tensor operator[](const Index& index) const;
  Tensor operator[](std::initializer_list<Index> indices) const;

  /// The target of a write: `x.at(i, j) = v`, or a compound form.
  detail::Selection at(const Index& i) &;
  detail::Selection at(const Index& i, const Index& j) &;
  detail::Selection at(const Index& i, const Index& j, const Index& k) &;
  detail::Selection at(const Index& i, const Index& j, const Index& k, const Index& l) &;
  detail::Selection at(const Index& i, const Index& j, const Index& k, const Index& l,
                       const Index& m) &;
  detail::Selection at(const Index& i, const Index& j, const Index& k, const Index& l,
                       const Index& m, const Index& n) &;
  detail::Selection at(std::initializer_list<Index> indices) &;

  /// Whether the only element is not zero.
  explicit operator bool() const;

  /// The only element, converted as C++ would.
  template <class T>
  T item() const {
    return item_number().as<T>();
  }

  /// The elements in row-major order, converted as C++ would.
  template <class T>
    requires std::is_arithmetic_v<T>
  std::vector<T> to_vector() const {
    if (dtype() == float16 || dtype() == bfloat16) return astype(float32).to_vector<T>();
    const detail::HostElements elements = host_elements("to_vector()");
    return detail::with_stored_type(elements.dtype, [&]<class Stored>(Stored) {
      const std::span<const Stored> values = elements.as<Stored>();
      return std::vector<T>(values.begin(), values.end());
    });
  }

  /// The elements in row-major order, valid until this tensor changes or dies. Throws Error unless
  /// `T` is the type of the dtype.
  template <detail::Stored T>
  std::span<const T> data() const& {
    return host_elements_of(dtype_of<T>).template as<T>();
  }
  template <class T>
  void data() const&& = delete;

  // The Array API's names for the operators. They are found only through a tensor argument, so that
  // they hide neither `std::greater` nor a program's own `add`.
  friend Tensor add(const Operand& a, const Operand& b);
  friend Tensor subtract(const Operand& a, const Operand& b);
  friend Tensor multiply(const Operand& a, const Operand& b);
  friend Tensor divide(const Operand& a, const Operand& b);
  friend Tensor remainder(const Operand& a, const Operand& b);
  friend Tensor equal(const Operand& a, const Operand& b);
  friend Tensor not_equal(const Operand& a, const Operand& b);
  friend Tensor less(const Operand& a, const Operand& b);
  friend Tensor less_equal(const Operand& a, const Operand& b);
  friend Tensor greater(const Operand& a, const Operand& b);
  friend Tensor greater_equal(const Operand& a, const Operand& b);
  friend Tensor bitwise_and(const Operand& a, const Operand& b);
  friend Tensor bitwise_or(const Operand& a, const Operand& b);
  friend Tensor bitwise_xor(const Operand& a, const Operand& b);
  friend Tensor bitwise_left_shift(const Operand& a, const Operand& b);
  friend Tensor bitwise_right_shift(const Operand& a, const Operand& b);
  friend Tensor negative(const Operand& x);
  friend Tensor positive(const Operand& x);
  friend Tensor bitwise_invert(const Operand& x);

  // For the frontend: the same as `size` and `numel`, without running the graph.
  staged::Number staged_size(const detail::Integer& axis) const;
  staged::Number staged_numel() const;

  const detail::Handle& handle() const { return handle_; }
  detail::Handle& handle() { return handle_; }

 private:
  staged::Number item_number() const;
  detail::HostElements host_elements(std::string_view reader) const;
  detail::HostElements host_elements_of(DType dtype) const;

  detail::Handle handle_;
};

/// Prints as NumPy's `print` does, leaving out the middle of more than 1,000 elements.
std::ostream& operator<<(std::ostream& out, const Tensor& x);

/// A parameter that takes a tensor or a C++ number. It refers to the tensor, so do not keep one.
class Operand {
 public:
  Operand(const Tensor& tensor) : tensor_(&tensor) {}
  template <class T>
    requires std::is_convertible_v<T, Scalar>
  Operand(T value) : scalar_(value) {}
  explicit Operand(const staged::Number& number) : scalar_(number) {}

  /// Null for a number.
  const Tensor* tensor() const { return tensor_; }
  const Scalar& scalar() const { return scalar_; }

 private:
  const Tensor* tensor_ = nullptr;
  Scalar scalar_ = false;
};

}  // namespace dy2st
