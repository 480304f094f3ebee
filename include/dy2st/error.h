#pragma once

#include <stdexcept>

namespace dy2st {

/// A bad shape, dtype, axis, index or file. Eager and static calls throw it alike.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Code that `to_static` cannot compile. The message starts with the user's file:line.
class ConversionError : public Error {
 public:
  using Error::Error;
};

}  // namespace dy2st
