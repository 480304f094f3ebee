#include "runtime/buffer.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <mutex>
#include <new>
#include <span>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "dy2st/error.h"

namespace dy2st::runtime {
namespace {

constexpr size_t kSmallestCached = size_t{16} << 10;
constexpr size_t kCacheBytes = size_t{512} << 20;
constexpr size_t kCacheBlocks = 64;
constexpr size_t kHugePage = size_t{2} << 20;

std::byte* align_up(std::byte* pointer, size_t alignment) {
  return pointer + (-std::bit_cast<uintptr_t>(pointer) & (alignment - 1));
}

/// Eight sizes to an octave, so that nearly equal requests share blocks.
size_t size_class(size_t bytes) {
  const size_t step = std::bit_floor(bytes) / 8;
  return (bytes + step - 1) / step * step;
}

/// Freed blocks, oldest first. It has no destructor, since static tensors may outlive one.
class BlockCache {
 public:
  /// The block freed last, which is the likeliest to be in the processor's cache; or null.
  std::byte* take(size_t capacity) {
    const std::scoped_lock lock(mutex_);
    for (size_t i = count_; i-- > 0;) {
      if (blocks_[i].capacity == capacity) return remove(i);
    }
    return nullptr;
  }

  void give(std::byte* memory, size_t capacity) {
    const std::scoped_lock lock(mutex_);
    while (count_ == kCacheBlocks || bytes_ + capacity > kCacheBytes) ::operator delete(remove(0));
    blocks_[count_++] = {.memory = memory, .capacity = capacity};
    bytes_ += capacity;
  }

  void clear() {
    const std::scoped_lock lock(mutex_);
    while (count_ > 0) ::operator delete(remove(count_ - 1));
  }

  void give_all(BlockCache& to) {
    for (const Block& block : std::span(blocks_).first(std::exchange(count_, 0)))
      to.give(block.memory, block.capacity);
    bytes_ = 0;
  }

 private:
  struct Block {
    std::byte* memory = nullptr;
    size_t capacity = 0;
  };

  std::byte* remove(size_t index) {
    const Block block = blocks_[index];
    std::ranges::copy(std::span(blocks_).first(count_).subspan(index + 1), &blocks_[index]);
    --count_;
    bytes_ -= block.capacity;
    return block.memory;
  }

  std::mutex mutex_;
  std::array<Block, kCacheBlocks> blocks_;
  size_t count_ = 0;
  size_t bytes_ = 0;
};

BlockCache& cache() {
  static constinit BlockCache instance;
  return instance;
}

[[gnu::tls_model("initial-exec")]] constinit thread_local BlockCache* own_cache = nullptr;

std::byte* new_block(size_t capacity) {
  auto* block =
      static_cast<std::byte*>(::operator new(capacity + Buffer::kAlignment, std::nothrow));
#ifdef MADV_HUGEPAGE
  if (block != nullptr && capacity >= 2 * kHugePage) {
    std::byte* first_page = align_up(block, kHugePage);
    madvise(first_page, static_cast<size_t>(block + capacity - first_page), MADV_HUGEPAGE);
  }
#endif
  return block;
}

}  // namespace

Buffer::Buffer(size_t bytes) : capacity_(bytes) {
  if (bytes < std::numeric_limits<ptrdiff_t>::max() / 2) {
    if (bytes >= kSmallestCached) {
      capacity_ = size_class(bytes);
      if (own_cache != nullptr) block_ = own_cache->take(capacity_);
      if (block_ == nullptr) block_ = cache().take(capacity_);
    }
    if (block_ == nullptr) block_ = new_block(capacity_);
    if (block_ == nullptr) {
      cache().clear();
      block_ = new_block(capacity_);
    }
  }
  if (block_ == nullptr)
    throw Error(absl::StrCat("out of memory: cannot allocate ", bytes, " bytes"));
}

std::byte* Buffer::data() const { return align_up(block_, kAlignment); }

void Buffer::release() noexcept {
  if (capacity_ >= kSmallestCached && capacity_ <= kCacheBytes) {
    (own_cache != nullptr ? *own_cache : cache()).give(block_, capacity_);
  } else {
    ::operator delete(block_);
  }
}

void with_own_buffers(absl::FunctionRef<void()> work) {
  BlockCache own;
  const absl::Cleanup finish = [&own, outer = std::exchange(own_cache, &own)] {
    own_cache = outer;
    own.give_all(cache());
  };
  work();
}

}  // namespace dy2st::runtime
