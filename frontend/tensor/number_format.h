// Numbers as NumPy prints them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "dy2st/dtype.h"
#include "dy2st/staged/number.h"

namespace dy2st::ops {

/// A number on its own, as in "1.0".
std::string format_alone(const staged::Number& number, DType dtype);
/// The elements of an array, in one notation and padded to one width, as in " 1. " and "10.5".
std::vector<std::string> format_together(std::span<const staged::Number> numbers, DType dtype);

}  // namespace dy2st::ops
