#include "tools/check/runner/inputs.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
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
constexpr int64_t kRagged = -1;
constexpr int64_t kLongestRow = 8;

DType parse_dtype(const std::string& name) {
  if (const std::optional<DType> dtype = dtype_named(name)) return *dtype;
  throw std::runtime_error("'" + name + "' is not a dtype, such as bool, int32 or float32");
}

std::vector<int64_t> parse_extents(const std::string& list) {
  std::vector<int64_t> extents;
  if (absl::StripAsciiWhitespace(list).empty()) return extents;
  for (const absl::string_view word : absl::StrSplit(list, ',')) {
    if (absl::StripAsciiWhitespace(word) == "?") {
      if (extents.empty()) throw std::runtime_error("the first axis cannot be ragged");
      extents.push_back(kRagged);
    } else if (!absl::SimpleAtoi(word, &extents.emplace_back()) || extents.back() < 0) {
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

/// Of two or more rows, a quarter are empty, rounded up.
std::vector<int64_t> random_lengths(size_t rows, std::mt19937_64& engine) {
  std::uniform_int_distribution<int64_t> length(1, kLongestRow);
  std::vector<int64_t> lengths(rows);
  const auto empty = static_cast<ptrdiff_t>(rows < 2 ? 0 : (rows + 3) / 4);
  std::generate(lengths.begin() + empty, lengths.end(), [&] { return length(engine); });
  std::ranges::shuffle(lengths, engine);
  return lengths;
}

RaggedTensor random_tensor(DType dtype, std::vector<int64_t> extents, std::mt19937_64& engine) {
  if (std::ranges::count(extents, kRagged) > 0) {
    const size_t rows = count_elements({extents[0]});
    // An axis in front of a ragged one becomes a partition into equal rows.
    count_elements({extents[0], extents[1]});
    const std::vector<int64_t> lengths =
        extents[1] == kRagged ? random_lengths(rows, engine) : std::vector(rows, extents[1]);
    extents.erase(extents.begin());
    extents[0] = std::reduce(lengths.begin(), lengths.end());
    return RaggedTensor::from_row_lengths(random_tensor(dtype, extents, engine), tensor(lengths));
  }
  std::normal_distribution<double> normal;
  std::uniform_int_distribution<int> uniform(0, dtype == bool_ ? 1 : 9);
  std::vector<double> values(count_elements(extents));
  std::ranges::generate(values,
                        [&] { return dtype >= float16 ? normal(engine) : uniform(engine); });
  return tensor(values, extents).astype(dtype);
}

RaggedTensor random_input(const std::string& spec, std::mt19937_64& engine) {
  const size_t bracket = spec.find('[');
  if (bracket == std::string::npos || !spec.ends_with(']')) {
    throw std::runtime_error("expected a .npy file, or a dtype and shape such as float32[10,16]");
  }
  const DType dtype = parse_dtype(spec.substr(0, bracket));
  return random_tensor(dtype, parse_extents(spec.substr(bracket + 1, spec.size() - bracket - 2)),
                       engine);
}

bool is_file(const std::string& input) { return input.ends_with(".npy"); }

}  // namespace

bool is_ragged(const std::string& input) {
  return !is_file(input) && input.find('?') != std::string::npos;
}

std::vector<RaggedTensor> make_inputs(const std::vector<std::string>& specs, uint64_t seed) {
  std::mt19937_64 engine(seed);
  std::vector<RaggedTensor> inputs;
  for (const std::string& input : specs) {
    try {
      inputs.push_back(is_file(input) ? load_npy(input) : random_input(input, engine));
    } catch (const std::runtime_error& error) {
      throw std::runtime_error("bad --input '" + input + "': " + error.what());
    }
  }
  return inputs;
}

}  // namespace dy2st::checker
