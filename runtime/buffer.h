#pragma once

#include <cstddef>
#include <utility>

#include "absl/functional/function_ref.h"

namespace dy2st::runtime {

/// Uninitialised memory, aligned to a cache line. Large blocks are recycled through a bounded
/// cache: malloc would hand them back to the system, and every op would fault its pages in anew.
class Buffer {
 public:
  static constexpr size_t kAlignment = 64;

  Buffer() = default;
  /// Throws Error if the memory cannot be had.
  explicit Buffer(size_t bytes);
  Buffer(const Buffer&) = delete;
  Buffer(Buffer&& other) noexcept { *this = std::move(other); }
  Buffer& operator=(const Buffer&) = delete;
  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(block_, other.block_);
    std::swap(capacity_, other.capacity_);
    return *this;
  }
  ~Buffer() {
    if (block_ != nullptr) release();
  }

  std::byte* data() const;
  /// At least the size that was asked for.
  size_t capacity() const { return capacity_; }

 private:
  void release() noexcept;

  std::byte* block_ = nullptr;  // As allocated, before alignment.
  size_t capacity_ = 0;
};

/// Runs `work`, during which this thread reuses the blocks that it frees itself. They stay in its
/// processor's cache, and it waits for no other thread.
void with_own_buffers(absl::FunctionRef<void()> work);

}  // namespace dy2st::runtime
