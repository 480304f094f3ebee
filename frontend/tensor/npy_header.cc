#include "frontend/tensor/npy_header.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace dy2st::ops {
namespace {

constexpr char kNativeOrder = std::endian::native == std::endian::little ? '<' : '>';
constexpr char kForeignOrder = kNativeOrder == '<' ? '>' : '<';
constexpr size_t kMaxQuoted = 32;

/// As in "f4".
std::string type_code(DType dtype) {
  if (dtype == bool_) return "b1";
  if (dtype == uint8) return "u1";
  return absl::StrCat(runtime::is_float(dtype) ? "f" : "i", runtime::size_of(dtype));
}

std::string quote(std::string_view text) {
  return absl::StrCat("'", absl::CEscape(std::string(text.substr(0, kMaxQuoted))), "'");
}

class HeaderParser {
 public:
  HeaderParser(const Call& call, std::string_view text) : call_(&call), rest_(text) {}

  NpyHeader parse() {
    absl::flat_hash_set<std::string_view> keys;
    expect("{");
    parse_items_until("}", [&] {
      const std::string_view key = parse_string();
      if (!keys.insert(key).second) malformed(quote(key) + " is given twice");
      expect(":");
      parse_entry(key);
    });
    for (const std::string_view key : {"descr", "fortran_order", "shape"}) {
      if (!keys.contains(key)) malformed(quote(key) + " is missing");
    }
    skip_blanks();
    if (!rest_.empty()) unexpected("its end");
    return header_;
  }

 private:
  [[noreturn]] void malformed(const std::string& cause) const {
    call_->fail("the header is malformed: " + cause);
  }

  [[noreturn]] void unexpected(const std::string& wanted) const {
    malformed(absl::StrCat("expected ", wanted, " at ", quote(rest_)));
  }

  void skip_blanks() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool accept(std::string_view token) {
    skip_blanks();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) unexpected(quote(token));
  }

  /// Python allows a comma after the last item.
  template <class ParseItem>
  void parse_items_until(std::string_view close, ParseItem parse_item) {
    while (!accept(close)) {
      parse_item();
      if (accept(",")) continue;
      expect(close);
      return;
    }
  }

  std::string_view parse_string() {
    skip_blanks();
    const bool opens = rest_.starts_with('\'') || rest_.starts_with('"');
    const size_t close = opens ? rest_.find(rest_[0], 1) : std::string_view::npos;
    if (close == std::string_view::npos) unexpected("a string");
    const std::string_view text = rest_.substr(1, close - 1);
    rest_.remove_prefix(close + 1);
    return text;
  }

  void parse_entry(std::string_view key) {
    if (key == "descr") {
      parse_dtype();
    } else if (key == "fortran_order") {
      header_.fortran_order = accept("True");
      if (!header_.fortran_order && !accept("False")) unexpected("True or False");
    } else if (key == "shape") {
      expect("(");
      parse_items_until(")", [&] { header_.type.extents.push_back(parse_extent()); });
      call_->valid_dims(header_.type.extents);
    } else {
      malformed(quote(key) + " is not a known key");
    }
  }

  void parse_dtype() {
    if (accept("[")) call_->fail("structured dtypes are unsupported");
    const std::string_view descr = parse_string();
    header_.foreign_byte_order = descr.starts_with(kForeignOrder);
    const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
    for (const DType dtype : kAllDTypes) {
      if (dtype == bfloat16 || code != type_code(dtype)) continue;
      header_.type.dtype = dtype;
      return;
    }
    call_->fail(absl::StrCat(
        "the dtype ", quote(descr),
        " is unsupported; use bool, uint8, int8, int32, int64, float16, float32 or float64"));
  }

  int64_t parse_extent() {
    skip_blanks();
    int64_t extent = 0;
    const auto [end, error] =
        std::from_chars(std::to_address(rest_.begin()), std::to_address(rest_.end()), extent);
    if (error == std::errc::result_out_of_range) call_->fail("an extent of the shape is too large");
    if (error != std::errc()) unexpected("an extent of the shape");
    rest_.remove_prefix(end - rest_.data());
    accept("L");  // Python 2 wrote it after long integers.
    return extent;
  }

  const Call* call_;
  std::string_view rest_;
  NpyHeader header_;
};

}  // namespace

NpyHeader parse_npy_header(const Call& call, std::string_view text) {
  return HeaderParser(call, text).parse();
}

std::string format_npy_header(const Type& type) {
  const char order = runtime::size_of(type.dtype) == 1 ? '|' : kNativeOrder;
  return absl::StrCat("{'descr': '", order + type_code(type.dtype),
                      "', 'fortran_order': False, 'shape': (", absl::StrJoin(type.extents, ", "),
                      type.rank() == 1 ? "," : "", "), }");
}

}  // namespace dy2st::ops
