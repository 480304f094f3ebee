// Calls that go straight to compiled code, without running the function's host code.
#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include "dy2st/contents.h"
#include "dy2st/staged/frame.h"

namespace dy2st::trace {
class Function;
class Shortcut;
struct Witness;
}  // namespace dy2st::trace

namespace dy2st::detail {

using ShortcutPtr = std::shared_ptr<const trace::Shortcut>;

/// Watches one ordinary call, to make a shortcut of it.
class Recorder {
 public:
  /// `arguments` are private copies. Each tensor gets an identity by which it can be followed.
  Recorder(trace::Function& function, const Contents& arguments, bool is_pure);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  trace::Witness* witness() const { return witness_.get(); }

  // After the call, these take a copy of its result and the contents of that, which they empty.
  /// Gives the function the shortcut, if there can be one.
  void remember(std::shared_ptr<void> blank, const Contents& result);
  /// Throws ConversionError if there can be none.
  ShortcutPtr freeze(std::shared_ptr<void> blank, const Contents& result, const Contents& arguments,
                     bool may_update_arguments);

 private:
  trace::Function* function_;
  std::unique_ptr<trace::Witness> witness_;
};

/// Throws ConversionError if a value and its copy have a tensor in common, as spans do.
void require_owned(const trace::Function& function, const Contents& value, const Contents& copy);

/// The shortcut's result, but for its tensors.
const void* blank_result(const trace::Shortcut& shortcut);
/// Fills in a copy of the blank result. False where the call would throw.
bool try_shortcut(const trace::Shortcut& shortcut, const Contents& arguments,
                  const Contents& result);
/// The same, but it throws that, and first checks the arguments.
void run_frozen(const trace::Shortcut& shortcut, const Contents& arguments, const Contents& result);

}  // namespace dy2st::detail

namespace dy2st {

/// What `freeze` returns. Copies share its code, and many threads may call it at once.
template <class R, class... Parameters>
class FrozenFunction {
 public:
  explicit FrozenFunction(detail::ShortcutPtr shortcut) : shortcut_(std::move(shortcut)) {}

  R operator()(Parameters... arguments) const {
    if (!detail::recording) return call(arguments...);
    const staged::Eager outside_the_graph("calling a frozen function");
    return call(arguments...);
  }

 private:
  R call(Parameters... arguments) const {
    if constexpr (std::is_void_v<R>) {
      detail::run_frozen(*shortcut_, detail::Contents(arguments...), detail::Contents());
    } else {
      R result = *static_cast<const R*>(detail::blank_result(*shortcut_));
      detail::run_frozen(*shortcut_, detail::Contents(arguments...), detail::Contents(result));
      return result;
    }
  }

  detail::ShortcutPtr shortcut_;
};

}  // namespace dy2st
