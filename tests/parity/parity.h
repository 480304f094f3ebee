// Expectations about a function of one tensor in both modes. Static results have to equal eager
// ones exactly.
#pragma once

#include <dy2st/dy2st.h>
#include <dy2st/testing.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace parity_test {

using Tensors = std::vector<dy2st::Tensor>;

/// The eager result for each input: its tensors and numbers in order, as in "[2] 0.5 1.5 [] 7 3"
/// for a tensor of shape [2], one of rank 0, and a host number. If empty, any eager result will do.
using Results = std::vector<std::string>;

/// What the graph has to look like.
struct Graph {
  int min_whiles = 0;
  int min_conds = 0;
  int max_compiles = 1;
  int max_ops = 1000;
};

/// A function and its static forms, without their types.
class Subject {
 public:
  using Call = std::function<dy2st::parity::Leaves(const dy2st::Tensor&)>;

  template <class F>
  Subject(F fn)
      : Subject(fn, dy2st::to_static(fn), dy2st::to_static(fn, {.allow_graph_breaks = true})) {}

  Call eager;
  Call strict;
  Call with_graph_breaks;
  dy2st::detail::StaticBase strict_function;

 private:
  template <class F, class Static>
  Subject(const F& fn, const Static& whole, const Static& broken)
      : eager(erase(fn)),
        strict(erase(whole)),
        with_graph_breaks(erase(broken)),
        strict_function(whole) {}

  template <class F>
  static Call erase(F fn) {
    return [fn](const dy2st::Tensor& x) { return dy2st::parity::leaves_of(fn(x), "result"); };
  }
};

/// One compiled graph serves all the inputs, although they take different paths.
void expect_one_graph(const Subject& fn, const Tensors& inputs, const Results& results = {},
                      const Graph& graph = {});

/// By default it agrees or is refused with a location. With graph breaks allowed it agrees.
void expect_never_wrong(const Subject& fn, const Tensors& inputs, const Results& results = {});

/// The eager call works. The static one throws a ConversionError that starts with a location and
/// matches `pattern`, an ECMAScript expression that ignores case.
void expect_refused(const Subject& fn, const dy2st::Tensor& input, const std::string& pattern);

/// `bad` throws Error in both modes, and `good` works before and after that.
void expect_throws_alike(const Subject& fn, const dy2st::Tensor& good, const dy2st::Tensor& bad,
                         const Results& results = {});

inline dy2st::Tensor i64(int64_t value) { return dy2st::full({1}, value, dy2st::int64); }
inline dy2st::Tensor f32(const std::vector<float>& values) { return dy2st::tensor(values); }

}  // namespace parity_test
