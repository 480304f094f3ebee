// A frozen function repeats a graph that was recorded in other name scopes than its caller's.
#pragma once

#include <string>
#include <utility>

#include "dy2st/name_scope.h"

namespace dy2st::trace {

/// While it lives, this thread runs a graph that was recorded under that NameScope::prefix().
class Replay {
 public:
  explicit Replay(const std::string& prefix) : outer_(std::exchange(prefix_, &prefix)) {}
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;
  ~Replay() { prefix_ = outer_; }

  /// Makes a tag of the running graph what it would be if it were recorded now.
  static void retag(std::string& tag) {
    if (prefix_ == nullptr || !tag.starts_with(*prefix_)) return;
    tag.replace(0, prefix_->size(), NameScope::prefix());
  }

 private:
  [[gnu::tls_model(
      "initial-exec")]] static inline constinit thread_local const std::string* prefix_ = nullptr;

  const std::string* outer_;
};

}  // namespace dy2st::trace
