#include "tools/check/runner/saved_inputs.h"

#include <stdexcept>
#include <string>

#include "dy2st/npy.h"

namespace dy2st::checker {
namespace {

std::string file_of(const std::filesystem::path& folder, size_t index) {
  return folder / (std::to_string(index + 1) + ".npy");
}

// The format has no bfloat16, and float32 holds each of them.
Tensor storable(const Tensor& x) { return x.dtype() == bfloat16 ? x.astype(float32) : x; }

std::string type_of(const Tensor& x) {
  return std::string(to_string(x.dtype())) + to_string(x.shape());
}

}  // namespace

void save_inputs(const std::filesystem::path& folder, const std::vector<Tensor>& inputs) {
  create_directories(folder);
  for (size_t i = 0; i < inputs.size(); ++i) save_npy(file_of(folder, i), storable(inputs[i]));
}

std::vector<Tensor> load_inputs(const std::filesystem::path& folder,
                                const std::vector<Tensor>& given) {
  std::vector<Tensor> loaded;
  for (const Tensor& like : given) {
    const std::string file = file_of(folder, loaded.size());
    const Tensor x = load_npy(file);
    if (const std::string wanted = type_of(storable(like)); type_of(x) != wanted) {
      throw std::runtime_error(std::string(file)
                                   .append(" holds ")
                                   .append(type_of(x))
                                   .append(", but the case takes ")
                                   .append(wanted));
    }
    loaded.push_back(x.astype(like.dtype()));
  }
  return loaded;
}

}  // namespace dy2st::checker
