// C++ numbers whose value may be known only when the graph runs.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

namespace dy2st::trace {
class Tracer;
}

namespace dy2st::staged {

enum class Kind : uint8_t { kBool, kI8, kU8, kI16, kU16, kI32, kU32, kI64, kU64, kF32, kF64 };

template <class T>
constexpr Kind kind_of() {
  if constexpr (std::is_enum_v<T>) {
    return kind_of<std::underlying_type_t<T>>();
  } else if constexpr (std::is_same_v<T, bool>) {
    return Kind::kBool;
  } else if constexpr (std::is_floating_point_v<T>) {
    return std::is_same_v<T, float> ? Kind::kF32 : Kind::kF64;
  } else {
    static_assert(sizeof(T) <= 8, "integers wider than 64 bits are not supported");
    return static_cast<Kind>((2 * std::bit_width(sizeof(T))) - (std::is_signed_v<T> ? 1 : 0));
  }
}

/// A number of any kind. Integers are held extended to 64 bits, and floats as doubles.
class Number {
 public:
  Number() = default;
  Number(Kind kind, uint64_t bits) : bits_(bits), kind_(kind) {}
  Number(const Number& other) : bits_(other.bits_), kind_(other.kind_) {
    if (!other.known()) follow(other);
  }
  Number& operator=(const Number& other) {
    if (this == &other) return *this;
    if (!known()) release();
    bits_ = other.bits_;
    kind_ = other.kind_;
    if (!other.known()) follow(other);
    return *this;
  }
  ~Number() {
    if (!known()) release();
  }

  template <class T>
  static Number of(T value) {
    if constexpr (std::is_floating_point_v<T>) {
      return {kind_of<T>(), std::bit_cast<uint64_t>(static_cast<double>(value))};
    } else {
      return {kind_of<T>(), static_cast<uint64_t>(value)};
    }
  }

  Kind kind() const { return kind_; }
  bool known() const { return slot_ == 0; }
  uint64_t bits() const { return bits_; }

  /// The known value, converted to `T` as C++ would.
  template <class T>
  T as() const {
    if constexpr (std::is_enum_v<T>) {
      return static_cast<T>(as<std::underlying_type_t<T>>());
    } else {
      if (kind_ >= Kind::kF32) return static_cast<T>(std::bit_cast<double>(bits_));
      if (kind_ == Kind::kU64) return static_cast<T>(bits_);
      return static_cast<T>(static_cast<int64_t>(bits_));
    }
  }

 private:
  friend class trace::Tracer;
  void follow(const Number& other);
  void release() noexcept;

  // Mutable, since running the graph fills in every number that waits for it.
  mutable uint64_t bits_ = 0;
  mutable uint32_t slot_ = 0;
  Kind kind_ = Kind::kBool;
};

}  // namespace dy2st::staged
