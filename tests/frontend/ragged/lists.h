// Nested lists of doubles, with the plainest code for what ragged tensors do.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <ostream>
#include <random>
#include <vector>

#include "dy2st/dy2st.h"

namespace dy2st::ragged_test {

/// A number, or a list.
struct Tree {
  bool is_list = true;
  double number = 0;
  std::vector<Tree> items;

  static Tree leaf(double number) { return {false, number, {}}; }
  int64_t size() const { return std::ssize(items); }

  friend bool operator==(const Tree& a, const Tree& b) {
    const bool same_number = a.number == b.number || (std::isnan(a.number) && std::isnan(b.number));
    return a.is_list == b.is_list && same_number && a.items == b.items;
  }
  friend std::ostream& operator<<(std::ostream& out, const Tree& tree) {
    if (!tree.is_list) return out << tree.number;
    out << '[';
    for (const Tree& item : tree.items) out << (&item == tree.items.data() ? "" : ", ") << item;
    return out << ']';
  }
};

/// Cuts `items` into lists of these lengths.
inline std::vector<Tree> cut(const std::vector<Tree>& items, const std::vector<int64_t>& lengths) {
  std::vector<Tree> lists(lengths.size());
  size_t next = 0;
  for (size_t i = 0; i < lengths.size(); ++i) {
    while (lists[i].size() < lengths[i]) lists[i].items.push_back(items.at(next++));
  }
  EXPECT_EQ(next, items.size());
  return lists;
}

inline Tree tree_of(const RaggedTensor& x) {
  if (x.ragged_rank() > 0) {
    EXPECT_EQ(x.row_splits()[0].item<int64_t>(), 0);
    return {true, 0, cut(tree_of(x.values()).items, x.row_lengths().to_vector<int64_t>())};
  }
  const Tensor dense = x.flat_values();
  if (dense.ndim() == 0) return Tree::leaf(dense.item<double>());
  Tree list;
  for (int64_t i = 0; i < dense.size(0); ++i) list.items.push_back(tree_of(dense[i]));
  return list;
}

/// `change` applied to everything that is inside `depth` lists.
template <class Change>
Tree at_depth(Tree tree, int depth, const Change& change) {
  if (depth == 0) return change(tree);
  for (Tree& item : tree.items) item = at_depth(item, depth - 1, change);
  return tree;
}

/// Small ragged tensors of whole numbers, so that sums are exact in any order.
class Generator {
 public:
  explicit Generator(int seed) : engine_(seed) {}

  int pick(int low, int high) { return std::uniform_int_distribution(low, high)(engine_); }

  Tensor integers(const Shape& shape, int low, int high) {
    std::vector<int64_t> numbers(zeros(shape).numel());
    for (int64_t& number : numbers) number = pick(low, high);
    return tensor(numbers, shape);
  }

  RaggedTensor ragged(int64_t rows, int ragged_rank, std::vector<int64_t> inner_extents) {
    if (ragged_rank == 0) {
      inner_extents.insert(inner_extents.begin(), rows);
      return integers(inner_extents, -2, 3).astype(float64);
    }
    const Tensor lengths = maximum(integers({rows}, -1, 4), 0);
    return RaggedTensor::from_row_lengths(
        ragged(sum(lengths).item<int64_t>(), ragged_rank - 1, inner_extents), lengths);
  }

  std::vector<int64_t> inner_extents() {
    std::vector<int64_t> extents(pick(0, 2));
    for (int64_t& extent : extents) extent = pick(0, 9) == 0 ? 0 : pick(1, 3);
    return extents;
  }

  RaggedTensor any_ragged() {
    const int rows = pick(0, 5);
    const int ragged_rank = pick(1, 3);
    return ragged(rows, ragged_rank, inner_extents());
  }

 private:
  std::mt19937 engine_;
};

inline std::vector<int64_t> inner_extents_of(const RaggedTensor& x) {
  const Shape shape = x.flat_values().shape();
  return {shape.begin() + 1, shape.end()};
}

/// Calls `test(generator, x)` for many ragged tensors.
template <class Test>
void for_many(const Test& test) {
  for (int seed = 0; seed < 150 && !::testing::Test::HasFailure(); ++seed) {
    Generator generator(seed);
    const RaggedTensor x = generator.any_ragged();
    SCOPED_TRACE(::testing::Message() << "seed " << seed << ", x = " << x);
    test(generator, x);
  }
}

}  // namespace dy2st::ragged_test
