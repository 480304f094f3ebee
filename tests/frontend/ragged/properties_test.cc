// Every op on random ragged tensors, against plain code on nested lists.
#include <algorithm>
#include <cfloat>
#include <functional>
#include <optional>

#include "tests/frontend/ragged/lists.h"

namespace dy2st::ragged_test {
namespace {

using Trees = std::vector<Tree>;
using Extents = std::vector<int64_t>;
constexpr int64_t kRagged = -1;

/// Of the axes from `first` on.
Extents extents_of(const RaggedTensor& x, int first) {
  Extents extents(x.ragged_rank(), kRagged);
  extents.insert(extents.begin(), x.nrows());
  for (const int64_t extent : inner_extents_of(x)) extents.push_back(extent);
  return {extents.begin() + first, extents.end()};
}

using Fold = std::function<double(const std::vector<double>&)>;

/// Combines the trees entry by entry, each as far as it reaches.
Tree merge(const Trees& trees, const Extents& extents, const Fold& fold) {
  if (extents.empty()) {
    std::vector<double> numbers;
    for (const Tree& tree : trees) numbers.push_back(tree.number);
    return Tree::leaf(fold(numbers));
  }
  int64_t length = std::max<int64_t>(extents[0], 0);
  for (const Tree& tree : trees) length = std::max(length, tree.size());
  Tree merged;
  for (int64_t i = 0; i < length; ++i) {
    Trees column;
    for (const Tree& tree : trees) {
      if (i < tree.size()) column.push_back(tree.items[i]);
    }
    merged.items.push_back(merge(column, {extents.begin() + 1, extents.end()}, fold));
  }
  return merged;
}

Fold folding(double start, double (*step)(double, double)) {
  return [=](const std::vector<double>& numbers) {
    double total = start;
    for (const double number : numbers) total = step(total, number);
    return total;
  };
}

TEST(RaggedProperties, Reductions) {
  struct Case {
    RaggedTensor (*over_all)(const RaggedTensor&);
    RaggedTensor (*along)(const RaggedTensor&, const Axes&, bool);
    Fold fold;
  };
  const Fold add = folding(0, [](double a, double b) { return a + b; });
  const std::vector<Case> cases = {
      {sum, sum, add},
      {prod, prod, folding(1, [](double a, double b) { return a * b; })},
      {mean, mean, [&](const auto& numbers) { return add(numbers) / numbers.size(); }},
      {min, min, folding(DBL_MAX, [](double a, double b) { return std::min(a, b); })},
      {max, max, folding(-DBL_MAX, [](double a, double b) { return std::max(a, b); })},
      {any, any, folding(0, [](double a, double b) { return a != 0 || b != 0 ? 1. : 0.; })},
      {all, all, folding(1, [](double a, double b) { return a != 0 && b != 0 ? 1. : 0.; })}};
  for_many([&](Generator& generator, const RaggedTensor& x) {
    const Tree tree = tree_of(x);
    for (const Case& each : cases) {
      EXPECT_EQ(tree_of(each.over_all(x)),
                Tree::leaf(each.fold(x.flat_values().to_vector<double>())));
      const int axis = generator.pick(0, x.ndim() - 1);
      const Tree reduced = at_depth(tree, axis, [&](const Tree& list) {
        return merge(list.items, extents_of(x, axis + 1), each.fold);
      });
      EXPECT_EQ(tree_of(each.along(x, axis, false)), reduced) << axis;
      EXPECT_EQ(tree_of(each.along(x, axis - x.ndim(), true)),
                at_depth(reduced, axis, [](const Tree& item) { return Tree{true, 0, {item}}; }))
          << axis;
    }
  });
}

Tree sliced(const Tree& list, std::optional<int> start, std::optional<int> stop, int step) {
  const int64_t low = step > 0 ? 0 : -1;
  const int64_t high = low + list.size();
  const auto place = [&](int64_t bound) {
    return std::clamp(bound < 0 ? bound + list.size() : bound, low, high);
  };
  int64_t i = start ? place(*start) : step > 0 ? low : high;
  const int64_t end = stop ? place(*stop) : step > 0 ? high : low;
  Tree part;
  for (; step > 0 ? i < end : i > end; i += step) part.items.push_back(list.items[i]);
  return part;
}

TEST(RaggedProperties, SlicesOfSeveralAxes) {
  for_many([](Generator& generator, const RaggedTensor& x) {
    const auto bound = [&] {
      return generator.pick(0, 1) == 0 ? std::nullopt : std::optional(generator.pick(-5, 5));
    };
    Tree expected = tree_of(x);
    std::vector<Slice> slices;
    for (int axis = 0; axis < std::min(x.ndim(), 3); ++axis) {
      const std::optional<int> start = bound();
      const std::optional<int> stop = bound();
      const int step = std::array{1, 1, 1, 2, -1, -3}[generator.pick(0, 5)];
      slices.emplace_back(start, stop, step);
      expected = at_depth(expected, axis,
                          [&](const Tree& list) { return sliced(list, start, stop, step); });
      const RaggedTensor result = axis == 0   ? x[slices[0]]
                                  : axis == 1 ? x[{slices[0], slices[1]}]
                                              : x[{slices[0], slices[1], slices[2]}];
      EXPECT_EQ(tree_of(result), expected);
      EXPECT_EQ(result.ragged_rank(), x.ragged_rank());
    }
  });
}

TEST(RaggedProperties, RowsAndGathers) {
  for_many([](Generator& generator, const RaggedTensor& x) {
    const Tree tree = tree_of(x);
    const auto rows = static_cast<int>(x.nrows());
    ASSERT_EQ(rows, tree.size());
    for (int i = 0; i < rows; ++i) {
      EXPECT_EQ(tree_of(x[i]), tree.items[i]);
      EXPECT_EQ(tree_of(x[scalar(i - rows)]), tree.items[i]);
      if (tree.items[i].size() > 0) {
        EXPECT_EQ(tree_of(x[{i, -1}]), tree.items[i].items.back());
      }
    }
    if (rows == 0) return;
    const RaggedTensor outline =
        generator.ragged(3, generator.pick(0, 2), Extents(generator.pick(0, 1), 2));
    const RaggedTensor indices = outline.with_flat_values(
        generator.integers(outline.flat_values().shape(), -rows, rows - 1));
    const Tree expected = at_depth(tree_of(indices), indices.ndim(), [&](const Tree& index) {
      return tree.items[(static_cast<int>(index.number) + rows) % rows];
    });
    EXPECT_EQ(tree_of(x[indices]), expected);
    EXPECT_EQ(tree_of(take(x, indices)), expected);
  });
}

Tree kept(const Tree& list, const Tree& mask) {
  Tree result;
  for (int64_t i = 0; i < mask.size(); ++i) {
    const Tree& flag = mask.items[i];
    if (flag.is_list || flag.number != 0)
      result.items.push_back(flag.is_list ? kept(list.items[i], flag) : list.items[i]);
  }
  return result;
}

TEST(RaggedProperties, MasksOfEachRank) {
  for_many([](Generator& /*generator*/, const RaggedTensor& x) {
    for (RaggedTensor scores = x; scores.ndim() > 0; scores = sum(scores, -1)) {
      const RaggedTensor mask = scores > 0;
      EXPECT_EQ(tree_of(x[mask]), kept(tree_of(x), tree_of(mask))) << mask;
    }
  });
}

Tree joined(Tree a, const Tree& b, int axis) {
  for (int64_t i = 0; i < b.size(); ++i) {
    if (axis == 0) {
      a.items.push_back(b.items[i]);
    } else {
      a.items[i] = joined(a.items[i], b.items[i], axis - 1);
    }
  }
  return a;
}

/// Like `x` in front of `axis`, and in its dense axes.
RaggedTensor partner(Generator& generator, const RaggedTensor& x, int axis) {
  if (axis > x.ragged_rank()) return x + 10;
  if (axis > 1)
    return RaggedTensor::from_row_splits(partner(generator, x.values(), axis - 1), x.row_splits());
  return generator.ragged(axis == 0 ? generator.pick(0, 3) : x.nrows(), x.ragged_rank(),
                          inner_extents_of(x));
}

TEST(RaggedProperties, ConcatOnEachAxis) {
  for_many([](Generator& generator, const RaggedTensor& x) {
    for (int axis = 0; axis < x.ndim(); ++axis) {
      const RaggedTensor y = partner(generator, x, axis);
      EXPECT_EQ(tree_of(concat({x, y, x}, axis)),
                joined(joined(tree_of(x), tree_of(y), axis), tree_of(x), axis))
          << axis << ' ' << y;
    }
  });
}

/// `b` has the depth of `a`, and may have one entry for all.
Tree difference(Tree a, const Tree& b) {
  a.number -= b.number;
  for (int64_t i = 0; i < a.size(); ++i)
    a.items[i] = difference(a.items[i], b.items.at(b.size() == 1 ? 0 : i));
  return a;
}

TEST(RaggedProperties, Broadcasting) {
  for_many([](Generator& generator, const RaggedTensor& x) {
    const Tree tree = tree_of(x);
    Extents extents = extents_of(x, 0);
    for (int64_t& extent : extents)
      extent = extent == kRagged || generator.pick(0, 3) == 0 ? 1 : extent;
    Tensor dense = generator.integers(extents, 0, 99);
    const Tree expected = difference(tree, tree_of(dense));
    while (true) {
      EXPECT_EQ(tree_of(x - dense), expected) << dense;
      EXPECT_EQ(tree_of(-(dense - x)), expected) << dense;
      RaggedTensor updated = x;
      updated -= dense;
      EXPECT_EQ(tree_of(updated), expected) << dense;
      if (dense.ndim() == 0 || dense.size(0) != 1) break;
      dense = dense[0];
    }
    EXPECT_EQ(tree_of(x), tree);
    const RaggedTensor totals = sum(x, x.ragged_rank(), true);
    EXPECT_EQ(tree_of(x - totals), difference(tree, tree_of(totals)));
  });
}

Tree padded(const Tree& tree, const Extents& extents, size_t axis = 0) {
  if (axis == extents.size()) return tree.is_list ? Tree::leaf(-9) : tree;
  Tree list;
  for (int64_t i = 0; i < extents[axis]; ++i)
    list.items.push_back(padded(i < tree.size() ? tree.items[i] : Tree(), extents, axis + 1));
  return list;
}

TEST(RaggedProperties, Padding) {
  for_many([](Generator& /*generator*/, const RaggedTensor& x) {
    const Tree tree = tree_of(x);
    Extents extents = extents_of(x, 0);
    for (int axis = 1; axis <= x.ragged_rank(); ++axis) {
      extents[axis] = 0;
      at_depth(tree, axis, [&](const Tree& list) {
        extents[axis] = std::max(extents[axis], list.size());
        return list;
      });
    }
    const Tensor dense = x.to_tensor(-9);
    EXPECT_EQ(dense.shape(), Shape(extents));
    EXPECT_EQ(tree_of(dense), padded(tree, extents));

    RaggedTensor back = dense;
    for (RaggedTensor level = x; level.ragged_rank() > 0; level = level.values()) {
      back = RaggedTensor::from_tensor(back, level.row_lengths());
    }
    EXPECT_EQ(tree_of(back), tree);
    if (x.ragged_rank() == 1 && std::ranges::count(inner_extents_of(x), 0) == 0) {
      EXPECT_EQ(tree_of(RaggedTensor::from_tensor(dense, -9)), tree);
    }
  });
}

TEST(RaggedProperties, EachFormOfPartition) {
  for_many([](Generator& /*generator*/, const RaggedTensor& x) {
    Tree tree = tree_of(x);
    EXPECT_EQ(tree_of(RaggedTensor::from_row_splits(x.values(), x.row_splits().astype(int32))),
              tree);
    EXPECT_EQ(tree_of(RaggedTensor::from_value_rowids(x.values(), x.value_rowids(), x.nrows())),
              tree);
    while (!tree.items.empty() && tree.items.back().items.empty()) tree.items.pop_back();
    EXPECT_EQ(tree_of(RaggedTensor::from_value_rowids(x.values(), x.value_rowids())), tree);
  });
}

TEST(RaggedProperties, RangesAreThoseOfArange) {
  Generator generator(0);
  for (const double scale : {1.0, 0.3}) {
    const auto scaled = [&](const Tensor& x) {
      return scale == 1 ? x : (x * scale).astype(float32);
    };
    const Tensor starts = scaled(generator.integers({200}, -9, 9));
    const Tensor stops = scaled(generator.integers({200}, -9, 9));
    const Tensor steps = scaled(generator.integers({200}, -2, 1) * 2 + 1);
    const RaggedTensor ranges = ragged_range(starts, stops, steps);
    EXPECT_EQ(ranges.dtype(), starts.dtype());
    for (int i = 0; i < 200; ++i)
      EXPECT_EQ(tree_of(ranges[i]), tree_of(arange(starts[i], stops[i], steps[i])));
  }
}

}  // namespace
}  // namespace dy2st::ragged_test
