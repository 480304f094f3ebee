#pragma once

#include <cstdint>
#include <memory>
#include <utility>

namespace dy2st::runtime {
class Array;
}
namespace dy2st::trace {
class Tracer;
}

namespace dy2st::detail {

/// Whether this thread is inside a static call.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local bool recording;

/// What a `Tensor` holds: an array or, in a static call, a slot of the tape. All zero bytes are an
/// undefined handle.
class Handle {
 public:
  Handle() noexcept {
    if (recording) trace_birth();
  }
  explicit Handle(std::shared_ptr<runtime::Array> array) noexcept : array_(std::move(array)) {
    if (recording) trace_birth();
  }
  Handle(const Handle& other) : Handle() { *this = other; }
  Handle(Handle&& other) noexcept : Handle() { *this = std::move(other); }
  Handle& operator=(const Handle& other) {
    if (traced() || other.slot_ != 0) {
      trace_copy(other);
    } else if (this != &other) {
      array_ = other.array_;
    }
    return *this;
  }
  Handle& operator=(Handle&& other) noexcept {
    if (traced() || other.slot_ != 0) {
      trace_move(other);
    } else {
      array_ = std::move(other.array_);
    }
    return *this;
  }
  ~Handle() {
    if (traced()) trace_death();
  }

  /// False where the array is all there is to this handle.
  bool traced() const { return recording || slot_ != 0; }
  bool has_slot() const { return slot_ != 0; }
  const std::shared_ptr<runtime::Array>& array() const { return array_; }
  std::shared_ptr<runtime::Array>& array() { return array_; }

 private:
  friend class trace::Tracer;
  void trace_birth() noexcept;
  void trace_copy(const Handle& other);
  void trace_move(Handle& other) noexcept;
  void trace_death() noexcept;

  // Mutable, since running the graph fills in const tensors too.
  mutable std::shared_ptr<runtime::Array> array_;
  mutable uint32_t slot_ = 0;
  mutable uint32_t tracer_ = 0;
};

}  // namespace dy2st::detail
