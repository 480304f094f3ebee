// Activations stay channels-last, so only the weights are ever rearranged, and those are kept.
#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <oneapi/dnnl/dnnl.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "dy2st/error.h"
#include "runtime/kernels/convolution/convolution.h"
#include "runtime/kernels/convolution/prepared_weights.h"
#include "runtime/kernels/kernels.h"
#include "runtime/onednn.h"

namespace dy2st::runtime::kernels {
namespace {

using Layout = dnnl::memory::desc;
using Dims = dnnl::memory::dims;
using Tag = dnnl::memory::format_tag;
constexpr auto kFloat = dnnl::memory::data_type::f32;

/// The padding after the last element of the wider side. A stride may leave it negative.
int64_t padding_after(const Convolution& convolution, const Convolution::Axis& axis) {
  const int64_t overhang = convolution.is_transposed
                               ? axis.sliding.overhang(axis.output, axis.input, axis.taps)
                               : axis.sliding.overhang(axis.input, axis.output, axis.taps);
  return overhang - axis.sliding.padding;
}

/// Its kernels hold offsets in 32 bits, and expect every window to meet the input.
bool is_within_limits(const Convolution& convolution) {
  constexpr int64_t kMostElements = std::numeric_limits<int32_t>::max() / sizeof(float);
  if (convolution.x->type().dtype != float32 || convolution.x->numel() == 0 ||
      std::max({convolution.x->numel() / convolution.batch(),
                convolution.result->numel() / convolution.batch(), convolution.weights->numel()}) >
          kMostElements) {
    return false;
  }
  return std::ranges::all_of(convolution.axes, [&](const Convolution::Axis& axis) {
    const Sliding& sliding = axis.sliding;
    const int64_t wide = convolution.is_transposed ? axis.output : axis.input;
    const int64_t after = padding_after(convolution, axis);
    return std::max(sliding.padding, after) < sliding.span(axis.taps) && after > -sliding.stride &&
           std::max(sliding.stride, sliding.dilation) <= wide;
  });
}

Layout channels_last(const Array& array) {
  const Extents& extents = array.type().extents;
  Dims dims(extents.begin(), extents.end());
  std::rotate(dims.begin() + 1, dims.end() - 1, dims.end());
  return {dims, kFloat, std::array{Tag::nwc, Tag::nhwc, Tag::ndhwc}[dims.size() - 3]};
}

/// oneDNN's axes are [groups if there are several, out, in, taps...], transposed or not.
std::pair<Dims, Dims> weight_dims_and_strides(const Convolution& convolution) {
  Extents extents = convolution.weights->type().extents;
  extents[0] /= convolution.groups;
  extents.insert(extents.begin(), convolution.groups);
  Extents strides = row_major_strides(extents);
  if (convolution.is_transposed) {
    std::swap(extents[1], extents[2]);
    std::swap(strides[1], strides[2]);
  }
  const int first = convolution.groups == 1 ? 1 : 0;
  return {{extents.begin() + first, extents.end()}, {strides.begin() + first, strides.end()}};
}

struct Plan {
  dnnl::primitive primitive;
  Layout weights;
  dnnl::memory x;
  dnnl::memory bias;
  dnnl::memory result;
};

template <class Primitive>
std::optional<Plan> make_plan(const Convolution& convolution, dnnl::algorithm algorithm) {
  Dims strides;
  Dims gaps;
  Dims before;
  Dims after;
  for (const Convolution::Axis& axis :
       std::span(convolution.axes).first(convolution.space_axes())) {
    strides.push_back(axis.sliding.stride);
    gaps.push_back(axis.sliding.dilation - 1);
    before.push_back(axis.sliding.padding);
    after.push_back(convolution.is_transposed
                        ? padding_after(convolution, axis)
                        : std::max<int64_t>(padding_after(convolution, axis), 0));
  }
  const Layout x = channels_last(*convolution.x);
  const Layout result = channels_last(*convolution.result);
  const Layout weights(weight_dims_and_strides(convolution).first, kFloat, Tag::any);
  const Layout bias =
      convolution.bias ? Layout({convolution.out_channels()}, kFloat, Tag::x) : Layout();
  const dnnl::engine& engine = onednn_engine();
  constexpr auto kInference = dnnl::prop_kind::forward_inference;
  const dnnl::primitive_attr attributes;
#if DNNL_VERSION_MAJOR >= 3
  const typename Primitive::primitive_desc description(engine, kInference, algorithm, x, weights,
                                                       bias, result, strides, gaps, before, after,
                                                       attributes, true);
#else
  const typename Primitive::primitive_desc description(
      typename Primitive::desc(kInference, algorithm, x, weights, bias, result, strides, gaps,
                               before, after),
      attributes, engine, true);
#endif
  // Its reference kernels are far slower than a product.
  if (!description ||
      std::string_view(description.impl_info_str()).find("ref") != std::string_view::npos) {
    return std::nullopt;
  }
  return Plan{.primitive = Primitive(description),
              .weights = description.weights_desc(),
              .x = {x, engine, DNNL_MEMORY_NONE},
              .bias = {bias, engine, DNNL_MEMORY_NONE},
              .result = {result, engine, DNNL_MEMORY_NONE}};
}

dnnl::memory packed(const Convolution& convolution, const Layout& layout,
                    const dnnl::stream& stream) {
  const auto [dims, strides] = weight_dims_and_strides(convolution);
  dnnl::memory plain({dims, kFloat, strides}, onednn_engine(),
                     const_cast<std::byte*>(convolution.weights->contiguous_data()));
  dnnl::memory result(layout, onednn_engine());
  dnnl::reorder(plain, result).execute(stream, plain, result);
  return result;
}

struct PackedWeights {
  bool is_transposed;
  dnnl::memory memory;
};

void execute(const Convolution& convolution, Plan& plan, const dnnl::stream& stream) {
  const auto weights = prepared<PackedWeights>(
      *convolution.weights,
      [&](const PackedWeights& kept) {
        return kept.is_transposed == convolution.is_transposed &&
               kept.memory.get_desc() == plan.weights;
      },
      [&] {
        return PackedWeights{convolution.is_transposed, packed(convolution, plan.weights, stream)};
      });
  plan.x.set_data_handle(convolution.x->data());
  plan.result.set_data_handle(convolution.result->data());
  std::unordered_map<int, dnnl::memory> arguments = {
      {DNNL_ARG_SRC, plan.x}, {DNNL_ARG_DST, plan.result}, {DNNL_ARG_WEIGHTS, weights.memory}};
  if (convolution.bias) {
    plan.bias.set_data_handle(convolution.bias->data());
    arguments.emplace(DNNL_ARG_BIAS, plan.bias);
  }
  plan.primitive.execute(stream, arguments);
}

}  // namespace

bool convolve_by_onednn(const Convolution& convolution) {
  if (!is_within_limits(convolution)) return false;

  PlanKey key = {convolution.space_axes(),   convolution.batch(), convolution.in_channels(),
                 convolution.out_channels(), convolution.groups,  convolution.is_transposed,
                 convolution.bias != nullptr};
  for (const auto& [input, output, taps, sliding] : convolution.axes) {
    key.insert(key.end(), {input, output, taps, sliding.stride, sliding.dilation, sliding.padding});
  }
  const Array& narrow = convolution.is_transposed ? *convolution.x : *convolution.result;
  const int64_t terms =
      narrow.numel() / narrow.type().extents.back() * convolution.weights->numel();
  const auto make = [&] {
    if (convolution.is_transposed) {
      return make_plan<dnnl::deconvolution_forward>(convolution,
                                                    dnnl::algorithm::deconvolution_direct);
    }
    return make_plan<dnnl::convolution_forward>(convolution, dnnl::algorithm::convolution_direct);
  };
  bool is_done = false;
  try {
    thread_local PlanCache<std::optional<Plan>> plans;
    plans.run(std::move(key), terms, make,
              [&](std::optional<Plan>& plan, const dnnl::stream& stream) {
                is_done = plan.has_value();
                if (is_done) execute(convolution, *plan, stream);
              });
  } catch (const dnnl::error& error) {
    throw Error(std::string("conv: oneDNN failed: ") + error.what());
  }

  return is_done;
}

}  // namespace dy2st::runtime::kernels
