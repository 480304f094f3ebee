// NumPy's .npy files.
#pragma once

#include <string>

#include "dy2st/tensor.h"

namespace dy2st {

/// Reads format versions 1 to 3, in C or Fortran order and either byte order. Throws Error with the
/// cause if the file cannot be read or holds another dtype.
Tensor load_npy(const std::string& path);
/// Throws Error if the file cannot be written in full.
void save_npy(const std::string& path, const Tensor& x);

}  // namespace dy2st
