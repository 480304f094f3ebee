// The statements of a staged copy. Each runs natively while its conditions are known, and is
// recorded otherwise. A jump is recorded and marks the frame dead; gotos then leave the scopes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>

#include "dy2st/staged/arithmetic.h"
#include "dy2st/staged/frame.h"
#include "dy2st/staged/way.h"

namespace dy2st::trace {
struct Transfer;
}

namespace dy2st::staged {

/// Unwinds staged copies. It is no std::exception, and every staged `try` passes it on.
struct Unwinding {};

/// A place on the tracer's stack of open constructs.
class Construct {
 public:
  Construct(const Construct&) = delete;
  Construct& operator=(const Construct&) = delete;

 protected:
  explicit Construct(Frame& frame);
  ~Construct();

  Frame& frame_;
  size_t depth_;
};

class If : Construct {
 public:
  If(Frame& frame, const Number& condition, Way way = kNoWay);

  bool then() const { return value_; }
  bool otherwise();
  void end();
  /// Called in the handler of any exception that leaves a branch.
  void caught();

 private:
  bool is_staged_;
  bool value_;
};

/// Traces as `test; loop { body; step; test }`, so that the first test can be a native one.
class Loop : Construct {
 public:
  enum Traits : uint8_t {
    kUsesTensors = 1,
    kTestsLast = 2,
    kNative = 4,        // It walks a host container.
    kHasInnerLoop = 8,  // Over tensors, here or in a callee.
  };

  /// `fixed_trips` is for a loop with a constant count and no jump; otherwise 0. `end` is taken
  /// when its test fails.
  Loop(Frame& frame, int ordinal, unsigned traits, int64_t fixed_trips, Way end);
  ~Loop();

  /// Moves on to the next part, or closes the loop.
  bool next();
  bool at_test() const { return phase_ == Phase::kTest; }
  bool at_entry() const { return phase_ == Phase::kEntry; }
  bool at_step() const { return phase_ == Phase::kStep; }

  void test(const Number& condition);
  /// Keeps it on the host, since it walks a container that is there.
  void stay_native() { may_stage_ = false; }
  /// Says that every trip changes `counter`, which saves tracing the body twice to learn it.
  template <class T>
  void vary(T& counter) {
    vary(&counter, kind_of<T>());
  }

  void break_out();
  void continue_on();
  void caught();

 private:
  enum class Phase : uint8_t { kStart, kTest, kEntry, kBody, kStep, kRetry, kRestage };
  struct Attempts;

  void vary(void* address, Kind kind);
  bool begin_trip();
  bool is_better_eager() const;
  bool begin_staged_trip();
  void log_trip() const;
  bool begin_body();
  void give_up(const trace::Transfer& transfer);
  bool end_staged_trip();
  bool is_better_unrolled() const;
  bool finish();

  unsigned traits_;
  int ordinal_;  // Tells the loops of one staged copy apart.
  Way end_;
  const char* file_;
  int line_;
  Phase phase_ = Phase::kStart;
  bool is_staged_ = false;
  bool test_was_known_ = true;
  bool test_was_by_size_ = false;
  bool unrolls_by_choice_ = false;
  bool has_few_trips_ = false;  // Left, as far as its test tells.
  bool may_stage_;
  bool is_eager_ = false;
  int64_t trips_ = 0;
  int64_t unrolled_ = 0;
  int64_t outer_unrolling_;
  size_t tape_size_;
  std::unique_ptr<Attempts> attempts_;
};

class Switch : Construct {
 public:
  struct Case {
    Number value;
    int section;
    Way way;
  };

  /// A section is the statements from one group of labels to the next. Without a default label,
  /// `default_section` is `sections`.
  Switch(Frame& frame, const Number& value, std::initializer_list<Case> cases, int default_section,
         Way default_way, int sections);

  /// Moves on to the next section, and says whether it can be reached. Once more closes the switch.
  bool section();
  void break_out();
  void caught();
};

/// A user's `try` block. Whatever can fail in it runs at once, so that handlers see what they
/// would.
class Try {
 public:
  /// Comes before the block, so that an earlier failure is not caught by it.
  static void enter();
  Try();
  Try(const Try&) = delete;
  Try& operator=(const Try&) = delete;
  ~Try();

  /// Starts each handler: passes on what is not the user's to catch.
  static void filter();
};

/// Throws past the rest of an expression if no path leads there.
void leave_dead_path(Frame& frame);

/// Throws as `optional::value()` does.
void require_engaged(Frame& frame, const Number& flag);

using NumberBranch = Number (*)(const void*);
Number choose_number(Frame& frame, const Number& condition, NumberBranch if_true,
                     const void* true_context, NumberBranch if_false, const void* false_context,
                     Way way);

/// `condition ? if_true() : if_false()`
template <class A, class B>
auto choose(Frame& frame, const Number& condition, const A& if_true, const B& if_false,
            Way way = kNoWay) {
  return decltype(if_true())(choose_number(
      frame, condition, [](const void* a) -> Number { return (*static_cast<const A*>(a))(); },
      &if_true, [](const void* b) -> Number { return (*static_cast<const B*>(b))(); }, &if_false,
      way));
}

using TensorBranch = const Tensor& (*)(const void*);
const Tensor& choose_tensor(Frame& frame, const Number& condition, Tensor& spare,
                            TensorBranch if_true, const void* true_context, TensorBranch if_false,
                            const void* false_context, Way way);

/// The same for two tensors that are only read. If the condition is unknown, it gives `spare`.
template <class A, class B>
const Tensor& choose(Frame& frame, const Number& condition, Tensor& spare, const A& if_true,
                     const B& if_false, Way way) {
  return choose_tensor(
      frame, condition, spare,
      [](const void* a) -> const Tensor& { return (*static_cast<const A*>(a))(); }, &if_true,
      [](const void* b) -> const Tensor& { return (*static_cast<const B*>(b))(); }, &if_false, way);
}

}  // namespace dy2st::staged
