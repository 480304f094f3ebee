#include "dy2st/print.h"

#include <iostream>
#include <sstream>
#include <utility>

#include "frontend/ragged/levels.h"
#include "frontend/summary/parts.h"
#include "frontend/tensor/element.h"
#include "frontend/tensor/number_format.h"
#include "frontend/tensor/primitives.h"
#include "frontend/trace/host_ops.h"

namespace dy2st::detail {
namespace {

using staged::Kind;
using staged::Number;
using summary::kStringParts;
using summary::parts_of;
using summary::strings_from;
using trace::Tensors;

template <class T>
std::string streamed(const T& value) {
  std::ostringstream out;
  out << value;
  return std::move(out).str();
}

Number number_in(const Tensor& scalar) {
  return ops::element_at(*trace::host_array(scalar.handle(), "print()"), 0);
}

std::vector<Tensor> with_splits(std::vector<Tensor> values, Tensors splits) {
  values.insert(values.end(), splits.begin(), splits.end());
  return values;
}

}  // namespace

const Printable Printable::kNone;

Printable::Printable(const Tensor& x)
    : parts_{x}, format_([](Tensors parts) { return streamed(parts[0]); }) {}

Printable::Printable(const RaggedTensor& x)
    : parts_(with_splits({ops::values_in(x)}, ops::splits_in(x))), format_([](Tensors parts) {
        return streamed(ops::partitioned(parts.subspan(1), parts[0]));
      }) {}

Printable::Printable(const StringTensor& x)
    : parts_(parts_of(x)), format_([](Tensors parts) {
        const StringTensor strings = strings_from(parts);
        return strings.ndim() == 0 ? strings.item() : streamed(strings);
      }) {}

Printable::Printable(const RaggedStringTensor& x)
    : parts_(with_splits(parts_of(StringParts::values(x)), StringParts::splits(x))),
      format_([](Tensors parts) {
        RaggedStringTensor strings = strings_from(parts);
        StringParts::splits(strings).assign(parts.begin() + kStringParts, parts.end());
        return strings.ndim() == 0 ? strings.item() : streamed(strings);
      }) {}

Printable::Printable(const Shape& shape)
    : format_([](Tensors parts) {
        std::vector<int64_t> extents;
        for (const Tensor& extent : parts) extents.push_back(number_in(extent).as<int64_t>());
        return to_string(Shape(extents));
      }) {
  for (const ops::Dim& dim : ops::dims_of(shape)) parts_.push_back(ops::constant(dim));
}

Printable::Printable(TextView text)
    : format_([copy = std::string(text.text())](Tensors) { return copy; }) {}

Printable::Printable(const Number& number, Style style) {
  const DType dtype = Scalar(number).dtype();
  const auto format = [style, dtype, kind = number.kind()](const Number& value) {
    if (style == Style::kCharacter) return std::string(1, value.as<char>());
    if (style == Style::kDType) return std::string(to_string(value.as<DType>()));
    return kind == Kind::kU64 ? std::to_string(value.as<uint64_t>())
                              : ops::format_alone(value, dtype);
  };
  // A known number stays out of the graph, which then serves any other.
  if (number.known()) {
    format_ = [text = format(number)](Tensors) { return text; };
  } else {
    parts_.push_back(ops::constant(Scalar(number), dtype));
    format_ = [format](Tensors parts) { return format(number_in(parts[0])); };
  }
}

Printable::~Printable() = default;

void Printable::print_line(std::initializer_list<const Printable*> items) {
  std::vector<Tensor> operands;
  std::vector<std::pair<Format, size_t>> formats;
  for (const Printable* item : items) {
    if (!item->format_) break;
    operands.insert(operands.end(), item->parts_.begin(), item->parts_.end());
    formats.emplace_back(item->format_, item->parts_.size());
  }
  trace::perform("print()", operands, [formats = std::move(formats)](Tensors parts) {
    std::string line;
    for (const char* separator = ""; const auto& [format, count] : formats) {
      line.append(std::exchange(separator, " ")).append(format(parts.first(count)));
      parts = parts.subspan(count);
    }
    line += '\n';
    // In one piece, so that the lines of several threads do not mix.
    std::cout.write(line.data(), std::ssize(line));
  });
}

}  // namespace dy2st::detail
