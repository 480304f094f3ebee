#include "tools/check/runner/protocol.h"

#include <bit>
#include <stdexcept>
#include <type_traits>

#include "llvm/Support/JSON.h"
#include "llvm/Support/raw_ostream.h"

namespace dy2st::checker {
namespace {

namespace json = llvm::json;

template <class T>
concept List = std::is_same_v<T, std::vector<typename T::value_type>>;

/// A struct is an array of its members, and an optional has none or one.
template <class T>
json::Value to_json(const T& value) {
  json::Array items;
  if constexpr (std::is_same_v<T, std::string>) {
    return as_utf8(value);
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<int64_t>(value);  // JSON has no infinity.
  } else if constexpr (std::is_scalar_v<T>) {
    return static_cast<int64_t>(value);
  } else if constexpr (detail::Optional<T>) {
    if (value) items.push_back(to_json(*value));
  } else if constexpr (List<T>) {
    for (const auto& item : value) items.push_back(to_json(item));
  } else {
    detail::visit_fields(value,
                         [&](const auto&... each) { (items.push_back(to_json(each)), ...); });
  }
  return items;
}

[[noreturn]] void refuse() {
  throw std::runtime_error("dy2st-check and the checked program do not understand each other");
}

template <class Pointer>
auto& present(const Pointer& pointer) {
  if (!pointer) refuse();
  return *pointer;
}

template <class T>
void from_json(const json::Value& text, T& value) {
  if constexpr (std::is_same_v<T, std::string>) {
    value = present(text.getAsString());
  } else if constexpr (std::is_same_v<T, double>) {
    value = std::bit_cast<double>(present(text.getAsInteger()));
  } else if constexpr (std::is_scalar_v<T>) {
    value = static_cast<T>(present(text.getAsInteger()));
  } else if constexpr (detail::Optional<T>) {
    for (const json::Value& item : present(text.getAsArray())) from_json(item, value.emplace());
  } else if constexpr (List<T>) {
    for (const json::Value& item : present(text.getAsArray()))
      from_json(item, value.emplace_back());
  } else {
    const json::Array& items = present(text.getAsArray());
    detail::visit_fields(value, [&]<class... Members>(const Members&... each) {
      if (items.size() != sizeof...(each)) refuse();
      size_t index = 0;
      (from_json(items[index++], const_cast<Members&>(each)), ...);
    });
  }
}

std::string to_text(const json::Value& value) {
  std::string text;
  llvm::raw_string_ostream(text) << value;
  return text;
}

template <class T>
T decode(const std::string& text) {
  T value;
  from_json(present(llvm::expectedToOptional(json::parse(text))), value);
  return value;
}

}  // namespace

std::string as_utf8(const std::string& text) {
  return json::isUTF8(text) ? text : json::fixUTF8(text);
}

std::string encode(const Request& request) { return to_text(to_json(request)); }
std::string encode(const Event& event) { return to_text(to_json(event)); }
Request decode_request(const std::string& text) { return decode<Request>(text); }
Event decode_event(const std::string& text) { return decode<Event>(text); }

}  // namespace dy2st::checker
