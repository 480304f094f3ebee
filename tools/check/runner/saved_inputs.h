// A case's tensors as the files 1.npy, 2.npy, ... of a folder.
#pragma once

#include <filesystem>
#include <vector>

#include "dy2st/tensor.h"

namespace dy2st::checker {

void save_inputs(const std::filesystem::path& folder, const std::vector<Tensor>& inputs);

/// Throws unless they have the dtypes and shapes of the `given` ones.
std::vector<Tensor> load_inputs(const std::filesystem::path& folder,
                                const std::vector<Tensor>& given);

}  // namespace dy2st::checker
