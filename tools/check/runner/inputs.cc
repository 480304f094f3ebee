#include "tools/check/runner/inputs.h"

#include <algorithm>
#include <cstdint>
#include <random>
#include <stdexcept>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "dy2st/creation.h"
#include "dy2st/npy.h"

namespace dy2st::checker {
namespace {

// Keeps a slip of the finger from filling the memory.
constexpr int64_t kMostElements = int64_t{1} << 28;

DType parse_dtype(const std::string& name) {
  for (const DType dtype : {bool_, int32, int64, float32, float64}) {
    if (name == to_string(dtype)) return dtype;
  }
  throw std::runtime_error("'" + name + "' is not bool, int32, int64, float32 or float64");
}

std::vector<int64_t> parse_extents(const std::string& list) {
  std::vector<int64_t> extents;
  if (absl::StripAsciiWhitespace(list).empty()) return extents;
  for (const absl::string_view word : absl::StrSplit(list, ',')) {
    if (!absl::SimpleAtoi(word, &extents.emplace_back()) || extents.back() < 0) {
      throw std::runtime_error(absl::StrCat("'", word, "' is not an extent"));
    }
  }
  return extents;
}

size_t count_elements(const std::vector<int64_t>& extents) {
  double count = 1;
  for (const int64_t extent : extents) count *= static_cast<double>(extent);
  if (!(count <= kMostElements)) {
    throw std::runtime_error(absl::StrCat("it has more than ", kMostElements, " elements"));
  }
  return static_cast<size_t>(count);
}

Tensor random_tensor(const std::string& spec, std::mt19937_64& engine) {
  const size_t bracket = spec.find('[');
  if (bracket == std::string::npos || !spec.ends_with(']')) {
    throw std::runtime_error("expected a .npy file, or a dtype and shape such as float32[10,16]");
  }
  const DType dtype = parse_dtype(spec.substr(0, bracket));
  const std::vector<int64_t> extents =
      parse_extents(spec.substr(bracket + 1, spec.size() - bracket - 2));

  std::normal_distribution<double> normal;
  std::uniform_int_distribution<int> uniform(0, dtype == bool_ ? 1 : 9);
  std::vector<double> values(count_elements(extents));
  std::ranges::generate(values,
                        [&] { return dtype >= float32 ? normal(engine) : uniform(engine); });
  return tensor(values, extents).astype(dtype);
}

}  // namespace

std::vector<Tensor> make_inputs(const Settings& settings) {
  std::mt19937_64 engine(settings.seed);
  std::vector<Tensor> inputs;
  for (const std::string& input : settings.inputs) {
    try {
      inputs.push_back(input.ends_with(".npy") ? load_npy(input) : random_tensor(input, engine));
    } catch (const std::runtime_error& error) {
      throw std::runtime_error("bad --input '" + input + "': " + error.what());
    }
  }
  return inputs;
}

}  // namespace dy2st::checker
