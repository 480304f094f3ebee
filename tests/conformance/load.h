// Reads ONNX's files. What dy2st has no type for throws std::runtime_error, as a damaged file does.
#pragma once

#include <cstdint>
#include <filesystem>

#include "dy2st/dtype.h"
#include "tests/conformance/model.h"

namespace conformance {

/// `folder` holds model.onnx and test_data_set_0.
Case load_case(const std::filesystem::path& folder);

/// The dtype with this number in ONNX's `TensorProto.DataType`.
DType dtype_numbered(int64_t number);

}  // namespace conformance
