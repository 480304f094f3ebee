// A std::vector or std::deque of tensors, numbers or flat structs. It is an ordinary container
// until the graph decides its length or an index, and a list in the graph from then until the graph
// runs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

#include "dy2st/creation.h"
#include "dy2st/ops.h"
#include "dy2st/staged/algorithms.h"
#include "dy2st/staged/arithmetic.h"
#include "dy2st/staged/guards.h"
#include "dy2st/staged/objects.h"

namespace dy2st {
class StringTensor;
namespace detail {
class StringOperand;
}  // namespace detail
namespace trace {
struct Alias;
}  // namespace trace
}  // namespace dy2st

namespace dy2st::staged {

enum class End : uint8_t { kFront, kBack };
enum class Access : uint8_t { kSubscript, kAt, kFront, kBack };

/// A container, without its type.
struct Sequence {
  void* address;
  LayoutText layout;
  ChangeEnd change;
  const char* name;
};

/// Owns what stands in for an element of a list. It is a temporary, unless a variable refers to
/// that.
class Element {
 public:
  enum class Use : uint8_t { kCopied, kPassed, kNamed };

  explicit Element(Use how) : use(how) {}
  Element(const Element&) = delete;
  Element& operator=(const Element&) = delete;
  ~Element() {
    if (alias != nullptr) release();
  }

  Use use;
  mutable trace::Alias* alias = nullptr;

 private:
  void release() const;
};

// Each of these gives false, or null, once it is right for the caller to do the same natively.
namespace list {

bool is_staged(const void* container);
Number size(const Sequence& sequence);
void* find(const Sequence& sequence, const Element& element, Access access, const Number& index);
/// Compares as the kind of `wanted`.
bool count(const Sequence& sequence, const Number& wanted, Number& result);
bool push(const Sequence& sequence, End end, const void* element);
bool pop(const Sequence& sequence, End end);
/// `filler` may be null if the size is 0.
bool resize(const Sequence& sequence, const Number& size, const void* filler);
bool join(const Sequence& sequence, bool stacks, int64_t axis, Tensor& result);
bool join(const Sequence& sequence, bool stacks, int64_t axis, StringTensor& result);
bool join(const Sequence& sequence, const detail::StringOperand& separator, StringTensor& result);
bool to_tensor(const Sequence& sequence, Kind kind, Tensor& result);
/// Lets a memberwise assignment change the length.
void allow_assignment(const Sequence& sequence);
void need_on_host(const void* container, const char* what);

}  // namespace list

/// For a container whose memory is about to be reached in some other way.
template <class Container>
Container&& whole(Container&& container, const char* what) {
  list::need_on_host(address_of(container), what);
  return std::forward<Container>(container);
}

/// A std::stack or std::queue holds nothing but its container.
template <class Holder>
auto& container_in(Holder& holder) {
  if constexpr (requires { typename Holder::container_type; }) {
    using Inner = Holder::container_type;
    return *static_cast<std::conditional_t<std::is_const_v<Holder>, const Inner, Inner>*>(
        address_of(holder));
  } else {
    return holder;
  }
}

template <class Holder>
class List {
  using Container = std::remove_reference_t<decltype(container_in(std::declval<Holder&>()))>;
  using Mutable = std::remove_const_t<Container>;
  using T = Mutable::value_type;

 public:
  template <class Given>
  List(Given&& container, LayoutText layout, const char* name)
      : container_(container_in(container)),
        sequence_{address_of(container), layout, change_end, name} {}

  /// Adds an element by moving from `element`, or removes one if that is null.
  static void change_end(void* container, bool at_front, void* element) {
    Mutable& target = *static_cast<Mutable*>(container);
    if constexpr (requires { target.pop_front(); }) {
      if (at_front && element == nullptr) return target.pop_front();
      if (at_front) return target.push_front(std::move(*static_cast<T*>(element)));
    }
    element == nullptr ? target.pop_back() : target.push_back(std::move(*static_cast<T*>(element)));
  }

  Num<size_t> size() const { return Num<size_t>(list::size(sequence_)); }
  Num<bool> empty() const { return size().compare(Operator::kEQ, known(size_t{0})); }

  auto& get(const Element& element, Access access, const Number& index = {}) const {
    using Found = std::remove_reference_t<decltype(container_[0])>;
    if (void* found = list::find(sequence_, element, access, index))
      return *static_cast<Found*>(found);
    if (access == Access::kAt) return container_.at(index.as<size_t>());
    if (access == Access::kSubscript) return Indexed(container_).at(index.as<size_t>());
    return access == Access::kFront ? not_empty(container_).front() : not_empty(container_).back();
  }

  auto begin() const { return container_.begin(); }
  /// An element for a loop. One on the host keeps to the elements that began at `first`.
  template <class Iterator>
  auto& walk(const Element& element, bool is_native, Iterator first, const Number& index) const {
    if (is_native && !list::is_staged(sequence_.address)) return first[index.as<ptrdiff_t>()];
    return get(element, Access::kSubscript, index);
  }
  template <class Common>
  Num<long> count(const Num<Common>& wanted) const {
    Number result;
    return list::count(sequence_, wanted, result)
               ? Num<long>(result)
               : staged::count(container_.begin(), container_.end(), wanted);
  }

  template <End kEnd>
  void push(const T& value) const {
    if (!list::push(sequence_, kEnd, address_of(value))) push_natively<kEnd>(value);
  }
  template <End kEnd>
  void push(T&& value) const {
    if (!list::push(sequence_, kEnd, address_of(value)))
      return push_natively<kEnd>(std::move(value));
    [[maybe_unused]] const T emptied(std::move(value));
  }
  template <End kEnd>
  void pop() const {
    if (list::pop(sequence_, kEnd)) return;
    if constexpr (kEnd == End::kBack || requires { container_.pop_front(); }) {
      change_end(address_of(not_empty(container_)), kEnd == End::kFront, nullptr);
    } else {
      not_empty(container_).erase(container_.begin());
    }
  }
  void clear() const {
    if (!list::resize(sequence_, known(size_t{0}), nullptr)) container_.clear();
  }
  void resize(const Number& size, const T& filler = T()) const {
    if (!list::resize(sequence_, size, address_of(filler)))
      container_.resize(size.as<size_t>(), filler);
  }
  Holder& assignable() const {
    list::allow_assignment(sequence_);
    return *static_cast<Holder*>(sequence_.address);
  }

  // The overloads for strings are found by their arguments, so their header is not needed here.
  auto stack(const detail::Integer& axis = 0) const {
    using dy2st::stack;
    T result;
    return list::join(sequence_, true, axis.value(), result) ? result : stack(container_, axis);
  }
  auto concat(const detail::Integer& axis = 0) const {
    using dy2st::concat;
    T result;
    return list::join(sequence_, false, axis.value(), result) ? result : concat(container_, axis);
  }
  auto joined(const detail::StringOperand& separator) const {
    T result;
    return list::join(sequence_, separator, result) ? result : join(container_, separator);
  }
  template <class As>
  Tensor tensor() const {
    Tensor result;
    return list::to_tensor(sequence_, kind_of<As>(), result) ? result
                                                             : dy2st::tensor<As>(container_);
  }
  template <class As>
  Tensor tensor(const Shape& shape) const {
    Tensor flat;
    if (!list::to_tensor(sequence_, kind_of<As>(), flat))
      return dy2st::tensor<As>(container_, shape);
    return detail::with_shape(flat, shape);
  }

 private:
  template <End kEnd, class Value>
  void push_natively(Value&& value) const {
    if constexpr (kEnd == End::kBack) {
      container_.push_back(std::forward<Value>(value));
    } else {
      container_.insert(container_.begin(), std::forward<Value>(value));
    }
  }

  Container& container_;
  Sequence sequence_;
};

template <class Container>
List(Container&&, LayoutText, const char*) -> List<std::remove_reference_t<Container>>;

/// Takes the place of a loop's iterator, for one trip.
template <class T>
class Pointing {
 public:
  explicit Pointing(T& element) : element_(std::addressof(element)) {}
  T& operator*() const { return *element_; }
  T* operator->() const { return element_; }
  T* base() const { return element_; }

 private:
  T* element_;
};

}  // namespace dy2st::staged
