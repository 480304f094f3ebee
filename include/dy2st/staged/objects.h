// The lifetimes of host objects, and what code without a staged copy does to them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "dy2st/staged/arithmetic.h"
#include "dy2st/staged/control.h"
#include "dy2st/staged/frame.h"

namespace dy2st::staged {

class ResultBase;

/// A host object, without its type.
struct Object {
  template <class T>
  Object(const T& object, LayoutText text)
      : address(address_of(object)), size(sizeof(T)), layout(text) {}
  Object(void* first, size_t bytes, LayoutText text) : address(first), size(bytes), layout(text) {}

  void* address;
  size_t size;
  LayoutText layout;
};

/// Lives just inside the lifetime of a variable, parameter or temporary.
class Local {
 public:
  /// Takes the object's unknown numbers from value `index` of `carry`. `outermost` is set for a
  /// variable that lives until its function returns.
  explicit Local(Object object, Carry* carry = nullptr, int index = 0,
                 ResultBase* outermost = nullptr);
  Local(const Local&) = delete;
  Local& operator=(const Local&) = delete;
  ~Local() noexcept(false);

 private:
  ResultBase* outermost_;
  int exceptions_;
};

/// Stands for `*this` while a constructor runs.
class Constructing {
 public:
  Constructing(Object object, ResultBase& body);
  Constructing(const Constructing&) = delete;
  Constructing& operator=(const Constructing&) = delete;
  ~Constructing() noexcept(false);

 private:
  ResultBase& body_;
  int exceptions_;
};

/// A by-value tensor parameter: the caller destroys it, but no graph need compute it.
class TensorParameter {
 public:
  explicit TensorParameter(const Tensor& tensor) : tensor_(tensor) {}
  TensorParameter(const TensorParameter&) = delete;
  TensorParameter& operator=(const TensorParameter&) = delete;
  ~TensorParameter();

 private:
  const Tensor& tensor_;
};

template <class T>
class Temporary {
 public:
  Temporary(T&& object, LayoutText layout, Carry* carry)
      : object_(object), local_(Object(object, layout), carry) {}
  T&& get() const { return std::move(object_); }

 private:
  T& object_;
  Local local_;
};

/// A number that is bound to a reference.
template <class T>
class NumberTemporary {
 public:
  explicit NumberTemporary(const Num<T>& number) : local_(Object(value_, "x 0")) {
    number.store(value_);
  }
  T&& get() { return std::move(value_); }

 private:
  T value_{};
  Local local_;
};

enum class Source : uint8_t { kCopied, kMoved, kTemporary };

// `what` completes "... needs the host".
void observe_object(Object object, const char* what);
void capture(Object object, const char* what);
void observe_kinds(unsigned kinds, const char* what);
void modify_object(Object object, const char* what);
void carry_object(Carry::Place place, Object object, Source source);
/// Comes before a move that empties the object.
void before_move(Object object);
/// Forgets the numbers in what the object owns, which is about to be freed.
void consume_object(Object object);
/// Gives false if the caller is to do it natively.
bool assign_object(Object target, Object source, const char* what);
bool swap_objects(Object a, Object b, const char* what);
void swap_tensors(Tensor& a, Tensor& b);
void name_tensor(const Tensor& tensor, const char* name);

/// For an object that untraced code reads.
template <class T>
T&& observe(T&& object, LayoutText layout, const char* what) {
  observe_object(Object(object, layout), what);
  return std::forward<T>(object);
}

/// For a temporary that untraced code may move from.
template <class T>
T&& hand_on(T&& object, LayoutText layout, const char* /*what*/) {
  carry_object({}, Object(object, layout), Source::kTemporary);
  return std::forward<T>(object);
}

/// For a pointer, iterator or view through which untraced code reads numbers of these kinds.
template <class T>
T&& observe_through(T&& view, unsigned kinds, const char* what) {
  observe_kinds(kinds, what);
  return std::forward<T>(view);
}

/// For an object that untraced code writes.
template <class T>
T&& modify(T&& object, LayoutText layout, const char* what) {
  modify_object(Object(object, layout), what);
  return std::forward<T>(object);
}

template <class T>
T&& modify_through(T&& view, unsigned kinds, const char* what) {
  observe_kinds(kinds, what);
  const void* address = nullptr;
  if constexpr (std::contiguous_iterator<std::decay_t<T>>) {
    address = std::to_address(std::decay_t<T>(view));
  }
  modify_object(Object(const_cast<void*>(address), 0, "p 0"), what);
  return std::forward<T>(view);
}

/// For the source of a memberwise copy or move.
template <class T>
T&& copied(T&& object, LayoutText layout, Carry::Place place, Source source) {
  carry_object(place, Object(object, layout), source);
  return std::forward<T>(object);
}

/// The arguments of a tuple's constructor. It copies from variables only once all are evaluated.
class Forwarded {
 public:
  /// `count` is how many will pass through `copied` or `evaluated`.
  explicit Forwarded(int count) : remaining_(count) {}

  template <class T>
  T&& copied(T&& object, LayoutText layout, Carry::Place place, Source source) {
    sources_.push_back({Object(object, layout), place, source});
    return evaluated(std::forward<T>(object));
  }
  template <class T>
  T&& evaluated(T&& value) {
    if (--remaining_ == 0) carry();
    return std::forward<T>(value);
  }

 private:
  struct Variable {
    Object object;
    Carry::Place place;
    Source source;
  };

  void carry() const;

  int remaining_;
  std::vector<Variable> sources_;
};

/// The right side of a memberwise assignment, which C++ evaluates first.
template <Source kSource, class S>
class Assignment {
 public:
  Assignment(S& source, LayoutText layout) : source_(source), layout_(layout) {}

  template <class T>
  T& to(T&& target, LayoutText layout, const char* what) const {
    const Object source(source_, layout_);
    if constexpr (kSource == Source::kMoved) before_move(source);
    if (!assign_object(Object(target, layout), source, what)) {
      target = std::forward<S>(source_);
    } else if constexpr (kSource == Source::kMoved) {
      consume_object(source);
      [[maybe_unused]] const S emptied(std::move(source_));
    }
    return target;
  }

 private:
  S& source_;
  LayoutText layout_;
};

template <Source kSource, class S>
Assignment<kSource, S> assignment(S&& source, LayoutText layout) {
  return {source, layout};
}

template <class T>
void swap_values(T& a, T& b, LayoutText layout, const char* what) {
  if (!swap_objects(Object(a, layout), Object(b, layout), what)) std::swap(a, b);
}

/// A map whose `[]` changes it only if the key is new.
template <class Map>
class Keyed {
 public:
  Keyed(Map& map, LayoutText layout, const char* what) : map_(map), layout_(layout), what_(what) {}

  typename Map::mapped_type& at(const typename Map::key_type& key) const {
    const auto found = map_.find(key);
    return found != map_.end() ? found->second : modify(map_, layout_, what_)[key];
  }

 private:
  Map& map_;
  LayoutText layout_;
  const char* what_;
};

template <class T>
Num<bool> has_value(const T& optional, size_t flag_offset) {
  return Num<bool>(
      read_number(static_cast<const char*>(address_of(optional)) + flag_offset, Kind::kBool));
}

template <class T>
T&& engaged(Frame& frame, T&& optional, size_t flag_offset) {
  require_engaged(frame, has_value(optional, flag_offset));
  return std::forward<T>(optional);
}

template <class T>
T& named(T& tensor, const char* name) {
  name_tensor(tensor, name);
  return tensor;
}

}  // namespace dy2st::staged
