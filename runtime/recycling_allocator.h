#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <utility>

namespace dy2st::runtime {

/// Keeps a few freed objects' memory on each thread. Every eager op makes an Array and drops one,
/// in bursts that overflow malloc's own cache. It allocates one object at a time.
template <class T>
class RecyclingAllocator {
 public:
  using value_type = T;

  RecyclingAllocator() = default;
  template <class Other>
  RecyclingAllocator(const RecyclingAllocator<Other>& /*other*/) {}
  bool operator==(const RecyclingAllocator&) const = default;

  T* allocate(size_t /*one*/) {
    if (spare_ == nullptr) return std::allocator<T>().allocate(1);
    ++room_;
    return reinterpret_cast<T*>(std::exchange(spare_, spare_->next));
  }

  void deallocate(T* object, size_t /*one*/) {
    if (room_ == 0 && !open()) return std::allocator<T>().deallocate(object, 1);
    --room_;
    spare_ = new (object) Link{spare_};
  }

 private:
  struct Link {
    Link* next;
  };
  /// Arrays that die after this has are freed in the ordinary way.
  struct Closer {
    ~Closer() {
      while (spare_ != nullptr) std::allocator<T>().deallocate(RecyclingAllocator().allocate(1), 1);
      room_ = 0;
    }
  };

  static bool open() {
    constexpr int kRoom = 64;
    if (std::exchange(was_opened_, true)) return false;
    thread_local const Closer closer;
    room_ = kRoom;
    return true;
  }

  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local Link* spare_ = nullptr;
  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local int room_ = 0;
  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local bool was_opened_ = false;
};

}  // namespace dy2st::runtime
