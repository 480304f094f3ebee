// The value of a function or of `?:`, merged leaf by leaf from the paths that give one.
#pragma once

#include <array>
#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

#include "dy2st/staged/control.h"
#include "dy2st/staged/frame.h"

namespace dy2st::staged {

class ResultBase : Construct {
 public:
  using Body = void (*)(const void* context, ResultBase& result);

  /// Where to build the value for `give`.
  void* next() const { return buffers_[held_ == buffers_[0] ? 1 : 0]; }
  /// Returns that value, whose unknown numbers are in `carry`.
  void give(Carry* carry);
  /// Lets the paths give containers of different lengths.
  void allow_lengths(ChangeEnd change) { change_ = change; }
  /// Returns from a void function.
  void give_nothing();
  /// Joins the paths, if that is still to do.
  void close();

 protected:
  ResultBase(Frame& frame, LayoutText layout, size_t size, std::array<void*, 2> buffers,
             void (*destroy)(void*));
  ~ResultBase();

  /// Each gives the value, or null if a noexcept function has put off an exception.
  void* run_function(Body body, const void* context);
  void* run_expression(Body body, const void* context, Carry::Place place);

 private:
  void trace(Body body, const void* context);
  void hand_over(Carry::Place place);
  void hold(void* value);
  void check_agreement(void* value);
  void discard(void* value);

  LayoutText layout_;
  size_t size_;
  std::array<void*, 2> buffers_;
  void (*destroy_)(void*);
  void* held_ = nullptr;
  ChangeEnd change_ = nullptr;
  int held_line_ = 0;
  bool closed_ = false;
};

/// `Box<R>{e}` initialises as `return e` does.
template <class R>
struct Box {
  std::conditional_t<std::is_void_v<R>, char, std::remove_cv_t<R>> value;
};

template <class R>
class Result : public ResultBase {
 public:
  Result(Frame& frame, LayoutText layout)
      : ResultBase(frame, layout, sizeof(Box<R>), {storage_[0], storage_[1]},
                   [](void* box) { static_cast<Box<R>*>(box)->~Box(); }) {}

  template <class F>
  R of_function(const F& body) {
    return take(run_function(call<F>, &body));
  }
  template <class F>
  R of_expression(Carry::Place place, const F& body) {
    return take(run_expression(call<F>, &body, place));
  }

 private:
  template <class F>
  static void call(const void* body, ResultBase& result) {
    (*static_cast<const F*>(body))(result);
  }

  R take(void* box) {
    if constexpr (!std::is_void_v<R>) {
      // What stands in for a missing value is never used: the caller rethrows first.
      if constexpr (std::is_reference_v<R>) {
        if (box == nullptr)
          return static_cast<R>(*reinterpret_cast<std::remove_reference_t<R>*>(next()));
      } else if constexpr (std::is_default_constructible_v<R>) {
        if (box == nullptr) return R();
      }
      return std::forward<decltype(Box<R>::value)>(static_cast<Box<R>*>(box)->value);
    }
  }

  // NOLINTNEXTLINE(*-avoid-c-arrays): raw storage, which must outlive the base's destructor.
  alignas(Box<R>) std::byte storage_[2][sizeof(Box<R>)];
};

}  // namespace dy2st::staged
