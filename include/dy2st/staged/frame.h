// Entering and calling rewritten functions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <vector>

#include "dy2st/error.h"
#include "dy2st/handle.h"
#include "dy2st/staged/number.h"
#include "dy2st/staged/registry.h"

/// A staged copy does little but call the tracer, so optimising it would only slow the build.
#ifdef __clang__
#define DY2ST_UNOPTIMISED __attribute__((optnone))
#else
#define DY2ST_UNOPTIMISED __attribute__((optimize("O0")))
#endif

namespace dy2st::trace {
struct Layout;
struct List;
}  // namespace dy2st::trace

namespace dy2st::staged {

class Call;

/// Where an object's tensors and numbers are, as frontend/trace/layout.h describes.
using LayoutText = const char*;

/// Among the bits that stand for kinds of number, the one for the state of a list.
inline constexpr unsigned kListBit = 2U << static_cast<unsigned>(Kind::kF64);

/// `List::change_end` for some type of container.
using ChangeEnd = void (*)(void* container, bool at_front, void* element);

template <class T>
void* address_of(const volatile T& object) {
  return const_cast<T*>(std::addressof(object));
}

/// The unknown numbers inside values that are on their way to an address: arguments and results.
/// The values themselves travel natively, with zeros in those places.
class Carry {
 public:
  struct Item {
    int index;
    size_t offset;
    Number number;
    const trace::Layout* optional;                // Set where the number is an optional's flag.
    std::shared_ptr<trace::List> list = nullptr;  // Set for a list, in place of the number.
  };
  /// A place in one of the carried values. Without a carry, the value is wanted on the host.
  struct Place {
    Carry* carry = nullptr;
    int index = 0;
    size_t offset = 0;
  };

  Carry();
  Carry(const Carry&) = delete;
  Carry& operator=(const Carry&) = delete;
  ~Carry();

  Place at(int index, size_t offset) { return {this, index, offset}; }
  /// Makes the result of a call, which came natively as `value`, a number again.
  Number take(const Number& value);

  std::vector<Item> items;
  bool on_host = false;
};

/// One activation of a user's function. It does nothing outside a static call.
class Frame {
 public:
  enum Traits : uint8_t {
    kTensorFree = 1,  // The original may run, untraced, while nothing is pending.
    kSingleCopy = 2,  // The staged copy serves eager calls too.
    kNoexcept = 4,
  };

  constexpr Frame(const char* source, int first_line, const char* function, uint32_t id,
                  unsigned traits) {
    if (!std::is_constant_evaluated() && (detail::recording || (traits & kSingleCopy) != 0)) {
      enter(source, first_line, function, id, traits);
    }
  }
  /// Stands for the code that makes the static call.
  struct Root {};
  explicit Frame(Root /*unused*/) { reset("", 0, ""); }
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;
  constexpr ~Frame() {
    if (mode_ != Mode::kOff) leave();
  }

  constexpr bool staged() const { return mode_ == Mode::kStaged; }
  /// Stands in for the staged copy of a function that has none. `parameters` are their addresses.
  using Parameters = std::initializer_list<void*>;
  void run_unstaged(const char* why, Parameters parameters);
  Carry* arguments() const;
  /// Starts a statement.
  void at(int statement_line) {
    line = statement_line;
    unstaged = modifying = watching = false;
    watched_kinds = 0;
  }

  // The rest is for the tracer, and is set only in a static call.
  const char* file;
  const char* name;
  const char* reason;  // Why it has no staged copy.
  int line;
  bool dead;       // A jump has ended the path being traced.
  bool unstaged;   // Code that cannot be traced may be running, so nothing may be left pending.
  bool modifying;  // A host object may be about to change, so no failure may be left pending.
  bool watching;   // The tracer has objects that untraced code in this statement uses,
  unsigned watched_kinds;  // and it may reach numbers of these kinds.
  bool is_noexcept;
  Frame* parent;
  Call* pending;     // The innermost call whose callee has not begun.
  Call* token;       // Null if the caller is not a staged copy.
  const void* body;  // Identifies the staged copy.
  uint32_t serial;   // Of the last construct opened before it.
  uint64_t writes;   // The number of staged writes before it.

 private:
  enum class Mode : uint8_t { kOff, kStaged, kSuspended };
  void enter(const char* source, int first_line, const char* function, uint32_t callee_id,
             unsigned traits);
  void reset(const char* source, int first_line, const char* function);
  void leave() noexcept;

  Mode mode_ = Mode::kOff;
};

/// The token of a call: it hands the callee its arguments' unknown numbers and a place for the
/// result's. It names its callee, so that a call among the arguments cannot take it.
class Call {
 public:
  static constexpr uint32_t kNoCallee = 0;
  static constexpr uint32_t kAnyCallee = 1;

  Call(Frame& frame, const char* callee, uint32_t callee_id, Carry* argument_carry,
       Carry::Place result_place);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() noexcept(false);

  // These look the callee up before it is called. One with no staged copy is a host effect.
  void to_symbol(const char* symbol);
  template <class F>
  F&& through(F&& callable) {
    to_callee(callee_of(callable));
    return std::forward<F>(callable);
  }
  template <class T>
  T&& on(T&& object, const char* method) {
#ifdef __cpp_rtti
    if constexpr (std::is_pointer_v<std::remove_cvref_t<T>>) {
      to_method(typeid(*object).name(), method);
    } else {
      to_method(typeid(object).name(), method);
    }
#else
    to_method("", method);
#endif
    return std::forward<T>(object);
  }

  uint32_t id;
  Carry* arguments;
  Carry::Place result;
  Call* outer;
  bool taken;

 private:
  void to_callee(Callee callee);
  void to_method(const char* type, const char* method);
  void expect_staged(bool is_staged);

  Frame& frame_;
  const char* callee_;
  int exceptions_;
};

/// Comes before code that may do anything. `what` completes "... needs the host".
void effect(Frame& frame, const char* what);
/// Comes before code that cannot be traced and may read any number.
void observe_all(const char* what);
/// Comes after such code, where nothing could come before it.
void require_nothing_pending(const char* what);
/// Ends the program through `stop`, if this path really runs.
[[noreturn]] void abort_path(void (*stop)());
bool in_region();
/// Marks an Error that the user throws, whose message must reach the caller as it is.
Error own_error(const Error& error);

/// Runs its scope eagerly, after everything pending.
class Eager {
 public:
  explicit Eager(const char* what);
  /// For the declaration of a static variable: only until `initialised` has set the flag.
  explicit Eager(bool& is_initialised);
  Eager(const Eager&) = delete;
  Eager& operator=(const Eager&) = delete;
  ~Eager();

  void initialised(bool& is_initialised);
  void end() const;

 private:
  bool was_recording_;
};

/// Lets a loop without tensors run as written, if nothing is pending.
class Untraced {
 public:
  Untraced();
  Untraced(const Untraced&) = delete;
  Untraced& operator=(const Untraced&) = delete;
  ~Untraced();

  explicit operator bool() const { return !detail::recording; }

 private:
  bool was_recording_;
};

}  // namespace dy2st::staged
