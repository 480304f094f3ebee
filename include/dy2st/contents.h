// The tensors and host values in a call's arguments or its result.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "dy2st/staged/number.h"
#include "dy2st/structure.h"
#include "dy2st/tensor.h"

namespace dy2st::detail {

/// Allocates nothing while it is short.
template <class T>
class ShortList {
 public:
  void push_back(T item) {
    if (size_ < kShort) {
      first_[size_++] = item;
      return;
    }
    if (size_++ == kShort) all_.assign(first_.begin(), first_.end());
    all_.push_back(item);
  }
  std::span<const T> items() const {
    return {size_ <= kShort ? first_.data() : all_.data(), size_};
  }

 private:
  static constexpr size_t kShort = 16;
  std::array<T, kShort> first_;
  std::vector<T> all_;
  size_t size_ = 0;
};

/// It points into the values.
class Contents {
 public:
  template <class... Values>
  explicit Contents(const Values&... values) {
    (add(values), ...);
  }

  std::span<Tensor* const> tensors() const { return tensors_.items(); }
  /// Numbers, characters, lengths and flags.
  std::span<const uint64_t> words() const { return words_.items(); }
  bool has_text() const { return has_text_; }
  /// Text that is not a std::string.
  bool has_text_view() const { return has_text_view_; }

 private:
  template <class T>
  void add(const T& value) {
    if constexpr (Text<T>) {
      has_text_ = true;
      has_text_view_ |= std::is_trivially_copyable_v<T>;
    }
    if constexpr (std::is_same_v<T, Tensor>) {
      tensors_.push_back(const_cast<Tensor*>(&value));
    } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      static_assert(sizeof(T) <= sizeof(uint64_t), "numbers wider than 64 bits are not supported");
      words_.push_back(staged::Number::of(value).bits());
    } else if constexpr (Text<T> && std::is_pointer_v<T>) {
      add(value != nullptr);
      if (value != nullptr) add(std::string_view(value));
    } else if constexpr (Optional<T>) {
      add(value.has_value());
      if (value) add(*value);
    } else if constexpr (Range<T>) {
      add(std::distance(std::begin(value), std::end(value)));
      for (const auto& item : value) add(item);
    } else {
      visit_members(value, [&](const auto&... members) { (add(members), ...); });
    }
  }

  ShortList<Tensor*> tensors_;
  ShortList<uint64_t> words_;
  bool has_text_ = false;
  bool has_text_view_ = false;
};

/// Types that are quick to take apart, and whose copies share nothing that can change.
template <class T>
inline constexpr bool kIsSimple = AnyTensor<T>;
template <class T>
  requires std::is_arithmetic_v<T> || std::is_enum_v<T>
inline constexpr bool kIsSimple<T> = sizeof(T) <= sizeof(uint64_t) && !std::is_const_v<T>;
template <class T>
inline constexpr bool kIsSimple<std::vector<T>> = std::is_class_v<T> && kIsSimple<T>;
template <class T, size_t kSize>
inline constexpr bool kIsSimple<std::array<T, kSize>> = kIsSimple<T>;
template <class T>
inline constexpr bool kIsSimple<std::optional<T>> = kIsSimple<T>;
template <class A, class B>
inline constexpr bool kIsSimple<std::pair<A, B>> = kIsSimple<A> && kIsSimple<B>;
template <class... Members>
inline constexpr bool kIsSimple<std::tuple<Members...>> = (kIsSimple<Members> && ...);

}  // namespace dy2st::detail
