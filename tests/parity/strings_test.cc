// String tensors: their values, and that they stay in one graph.
#include <algorithm>
#include <array>
#include <random>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "frontend/trace/host_ops.h"
#include "runtime/array.h"
#include "tests/parity/parity.h"

using namespace dy2st;
using namespace parity_test;
using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

namespace {

using Texts = std::vector<std::string>;
using Rows = std::vector<Texts>;

template <class T>
std::string printed(const T& x) {
  std::ostringstream out;
  out << x;
  return out.str();
}

void expect_text(const RaggedStringTensor& x, std::string_view text) {
  EXPECT_EQ(printed(x), text);
}
void expect_error(const std::function<void()>& call, const std::string& message) {
  EXPECT_THAT(call, ThrowsMessage<Error>(HasSubstr(message)));
}

StringTensor matrix() { return strings({{"a", "bc", ""}, {"def", "a", "gh"}}); }

TEST(Strings, HoldAnyBytesAtAnyRank) {
  EXPECT_EQ(strings("a\0\xff"s).item(), "a\0\xff"s);
  expect_text(strings("a\0\xff\"\n"s), R"("a\x00\xff\"\n")");
  EXPECT_EQ(strings("a").shape(), Shape());
  EXPECT_EQ(strings({"a"}).shape(), Shape({1}));
  EXPECT_EQ(strings({"a", "b"}).shape(), Shape({2}));
  EXPECT_EQ(strings({{}, {}}).shape(), Shape({2, 0}));
  EXPECT_THAT(transpose(matrix()).to_vector(), ElementsAre("a", "def", "bc", "a", "", "gh"));
  expect_text(strings(Texts{"a", "b"}, {2, 1, 1}), R"([[["a"]], [["b"]]])");
  expect_text(ragged_strings(Rows{{"a"}, {}}), R"([["a"], []])");
  expect_text(broadcast_to(strings("x"), {1001}), R"(["x", "x", "x", ..., "x", "x", "x"])");
  expect_text(to_strings(tensor<int64_t>({0, -7, 10, INT64_MIN, INT64_MAX})),
              R"(["0", "-7", "10", "-9223372036854775808", "9223372036854775807"])");
}

TEST(Strings, AreRearrangedAndWritten) {
  const StringTensor m = matrix();
  expect_text(m[{-1, Slice({}, {}, -2)}], R"(["gh", "def"])");
  expect_text(m[length(m) > 1], R"(["bc", "def", "gh"])");
  expect_text(take(m, tensor({2, 0}), 1), R"([["", "a"], ["gh", "def"]])");
  expect_text(where(m == "a", "-", m), R"([["-", "bc", ""], ["def", "-", "gh"]])");
  expect_text(concat({m[0], reshape(strings("z"), {1})}), R"(["a", "bc", "", "z"])");
  expect_text(stack({m[{1, 0}], strings("z")}), R"(["def", "z"])");
  StringTensor copy = m;
  copy.at(0) = "xy";
  copy.at(Slice(), 2) += strings({"1", "2"});
  expect_text(copy, R"([["xy", "xy", "xy1"], ["def", "a", "gh2"]])");
  EXPECT_EQ(m.to_vector(), matrix().to_vector());
}

TEST(Strings, AreJoinedAndSplit) {
  const StringTensor m = matrix();
  expect_text(join(m, ", "), R"(["a, bc, ", "def, a, gh"])");
  expect_text(join(m, "", 0), R"(["adef", "bca", "gh"])");
  expect_text(join({m[0], strings("z"), m[1]}, "/"), R"(["a/z/def", "bc/z/a", "/z/gh"])");
  expect_text(join(strings({{}, {}}), "-"), R"(["", ""])");
  expect_text(split(strings("a,,b"), ","), R"(["a", "", "b"])");
  expect_text(split(m, ""), R"([[["a"], ["b", "c"], []], [["d", "e", "f"], ["a"], ["g", "h"]]])");
  const RaggedStringTensor words = split(strings({" to be\t", "", "or\nnot to"}));
  EXPECT_EQ(words.nrows(), 3);
  EXPECT_THAT(words.row_splits().to_vector<int>(), ElementsAre(0, 2, 2, 5));
  EXPECT_EQ(words[2][1].item(), "not");
  expect_text(words.to_tensor("_"), R"([["to", "be", "_"], ["_", "_", "_"], ["or", "not", "to"]])");
  expect_text(words[words != "to"], R"([["be"], [], ["or", "not"]])");
  expect_text(join(split(words, "o"), "0"), R"([["t0", "be"], [], ["0r", "n0t", "t0"]])");
}

TEST(Strings, BadInputIsAnError) {
  const StringTensor m = matrix();
  expect_error([] { strings({{"a"}, {}}); }, "strings: axis 1 is to be dense");
  expect_error([] { strings({"a", {"b"}}); }, "strings and lists are mixed along axis 0");
  expect_error([] { strings({"a"}, {2}); }, "1 strings do not make the shape [2]");
  expect_error([] { strings(static_cast<const char*>(nullptr)); }, "a null pointer");
  expect_error([&] { m.item(); }, "item: the tensor must be one string, but has shape [2,3]");
  expect_error([&] { printed(m < transpose(m)); },
               "operator<: the shapes [2,3] and [3,2] do not broadcast");
  expect_error([&] { join(m, m); }, "join: the separator must be one string");
  expect_error([&] { join(std::vector{strings("a")}, m); }, "the separator must be one string");
  expect_error([] { to_strings(ones({1})); }, "the operand must hold integers");
  expect_error([] { StringTensor().item(); }, "undefined");
}

TEST(Strings, ParityNamesTheFirstStringThatDiffers) {
  const auto difference = [](const StringTensor& a, const StringTensor& b) {
    const auto found = parity::compare(parity::leaves_of(a, "x"), parity::leaves_of(b, "x"), {});
    const parity::Difference first = found.first_difference.value_or(parity::Difference{});
    return Texts{first.where, first.expected, first.actual};
  };
  const StringTensor m = matrix();
  EXPECT_THAT(difference(m[1], strings({"def", "a", "gh"})), ElementsAre("", "", ""));
  EXPECT_THAT(difference(m, transpose(m)), ElementsAre("x", "string[2,3]", "string[3,2]"));
  EXPECT_THAT(difference(m, where(m > "d", "\n", m)),
              ElementsAre("x at index [1,0]", R"("def")", R"("\n")"));
}

StringTensor label(const Tensor& n) {
  if (n[0] < 0) return strings("negative");
  StringTensor text = strings("");
  for (Tensor i = n[0]; i > 0; i -= 1) {
    const StringTensor even = strings("even");
    const StringTensor odd = to_strings(i);
    text += (i % 2 == 0 ? even : odd) + ";";
  }
  return text;
}

TEST(Strings, GrowInALoopAndPassThroughBranches) {
  expect_text(label(i64(3)), R"("3;even;1;")");
  expect_one_graph(label, {i64(3), i64(0), i64(-1), i64(200)}, {},
                   {.min_whiles = 1, .min_conds = 1});
}

std::pair<RaggedStringTensor, StringTensor> drop_words(const Tensor& n) {
  RaggedStringTensor words = split(strings({"a bb ccc", "", "dddd e"}));
  StringTensor notes = strings({"", "", ""});
  std::vector<StringTensor> dropped;
  for (Tensor i = scalar(0); i < n[0]; i += 1) {
    dropped.push_back(words.flat_values()[0]);
    words = words[length(words) > i + 1];
    notes.at(i) = dropped.back();
  }
  return {words, notes};
}

TEST(Strings, ShrinkAsRaggedStateAndFillLists) {
  expect_text(drop_words(i64(2)).first, R"([["ccc"], [], ["dddd"]])");
  expect_text(drop_words(i64(3)).second, R"(["a", "bb", "ccc"])");
  expect_one_graph(drop_words, {i64(2), i64(0), i64(3)}, {}, {.min_whiles = 1});
}

TEST(Strings, LoopStateKeepsNoOldBytes) {
  StringTensor s = strings({"first", "second"});
  for (int i = 0; i < 100; ++i) s = concat({s[Slice(1)], strings({"another"})});
  EXPECT_LT(detail::StringParts::bytes(s).numel(), 30);
}

/// What has happened to a string tensor that a loop changes, seen once on each trip.
struct Upkeep {
  void see(trace::Tensors parts) {
    for (size_t i = 0; i < places.size(); ++i) {
      const runtime::Array& array = *parts[i].handle().array();
      if (std::exchange(places[i], array.data()) != array.data() && array.numel() > 256) ++copies;
    }
    const auto now = parts[3].item<int64_t>();
    if (now > std::exchange(allowance, now)) counted += parts[0].numel();
    most_bytes = std::max(most_bytes, parts[2].numel());
  }

  std::array<const void*, 3> places{};
  int64_t allowance = 0;
  int64_t copies = 0;
  int64_t counted = 0;  // Strings whose lengths were added up.
  int64_t most_bytes = 0;
};
std::array<Upkeep, 3> upkeep;

template <size_t kWhich>
void note(trace::Tensors parts) {
  upkeep[kWhich].see(parts);
}

void watch(const StringTensor& s, const std::function<void(trace::Tensors)>& watcher) {
  using Parts = detail::StringParts;
  const std::array parts = {Parts::begins(s), Parts::lengths(s), Parts::bytes(s),
                            Parts::allowance(s)};
  trace::perform("watch", parts, watcher);
}
const std::array<std::function<void(trace::Tensors)>, 3> kWatchers = {note<0>, note<1>, note<2>};

constexpr int64_t kCells = 500;

std::array<StringTensor, 3> build_up(const Tensor& n) {
  StringTensor text = squeeze(strings({"skipped", "kept"})[Slice(1)], 0);
  StringTensor column = strings({"first"});
  StringTensor cells = broadcast_to(strings("-"), {kCells, 2});
  for (Tensor i = scalar(0); i < n[0]; i += 1) {
    const StringTensor piece = to_strings(i);
    if (i % 3 != 0) text += piece;
    column = concat({column, reshape(piece, {1})});
    cells.at(i * 7 % kCells, i % 3 % 2) = piece;
    watch(text, kWatchers[0]);
    watch(column, kWatchers[1]);
    watch(cells, kWatchers[2]);
  }
  return {text, column, cells};
}

TEST(Strings, AreBuiltUpInPlaceAndInBoundedMemory) {
  constexpr int64_t kTrips = 8000;
  std::string text = "kept";
  Texts column = {"first"};
  Texts cells(2 * kCells, "-");
  for (int64_t i = 0; i < kTrips; ++i) {
    column.push_back(std::to_string(i));
    if (i % 3 != 0) text += column.back();
    cells[(i * 7 % kCells * 2) + (i % 3 % 2)] = column.back();
  }
  const auto fast = to_static(build_up);
  for (const bool compiles : {false, true}) {
    SCOPED_TRACE(compiles);
    upkeep = {};
    const auto got = compiles ? fast(i64(kTrips)) : build_up(i64(kTrips));
    EXPECT_EQ(got[0].item(), text);
    EXPECT_EQ(got[1].to_vector(), column);
    EXPECT_EQ(got[2].to_vector(), cells);
    for (const Upkeep& each : upkeep) {
      EXPECT_GT(each.copies, 0);
      EXPECT_LT(each.copies, 100);
      EXPECT_LT(each.counted, 10 * kTrips);
    }
    EXPECT_LT(upkeep[2].most_bytes, 3 * sum(length(got[2])).item<int64_t>());
  }
  EXPECT_EQ(fast.stats().graphs, 1);
}

TEST(Strings, GrowingOrWritingACopyLeavesTheOriginal) {
  const std::string base(1000, 'x');
  StringTensor a = strings({base});
  for (int i = 0; i < 3; ++i) a += "a";
  StringTensor b = a;
  StringTensor c = a;
  a += "1";
  b += b;
  c.at(0) += "3";
  EXPECT_THAT(concat({a, b, c}).to_vector(),
              ElementsAre(base + "aaa1", base + "aaa" + base + "aaa", base + "aaa3"));
  expect_error([&] { c.at(0) = strings({"y", "z"}); }, "does not broadcast");
  EXPECT_EQ(c.item(), base + "aaa3");
}

std::array<StringTensor, 3> gather_pieces(const Tensor& n) {
  std::vector<StringTensor> pieces;
  for (Tensor i = scalar(0); i < n[0]; i += 1) pieces.push_back(to_strings(stack({i, i * 10})));
  return {stack(pieces, 1), concat(pieces), join(pieces, "+")};
}

TEST(Strings, OfAListAreJoinedInTheGraph) {
  const auto [stacked, all, joined] = to_static(gather_pieces)(i64(3));
  expect_text(stacked, R"([["0", "1", "2"], ["0", "10", "20"]])");
  expect_text(all, R"(["0", "0", "1", "10", "2", "20"])");
  expect_text(joined, R"(["0+1+2", "0+10+20"])");
  expect_one_graph(gather_pieces, {i64(3), i64(1), i64(50)}, {}, {.min_whiles = 1});
  expect_throws_alike(gather_pieces, i64(2), i64(0));
}

TEST(Strings, OneThatAGraphPicksOutLeavesTheOtherBytesBehind) {
  const auto pick = to_static([](const StringTensor& s, const Tensor& i) { return s[i]; });
  const StringTensor picked = pick(strings({"long enough", "ab"}), scalar(1));
  EXPECT_EQ(picked.item(), "ab");
  EXPECT_EQ(detail::StringParts::bytes(picked).numel(), 2);
}

Texts split_text(const std::string& text, const std::string& separator) {
  Texts pieces;
  size_t begin = 0;
  for (size_t end = 0; (end = text.find(separator, begin)) != std::string::npos;
       begin = end + separator.size()) {
    pieces.push_back(text.substr(begin, end - begin));
  }
  pieces.push_back(text.substr(begin));
  return pieces;
}

struct Outcome {
  Tensor equal;
  Tensor less;
  StringTensor joined;
  std::vector<RaggedStringTensor> pieces;
};

// Matches that cannot overlap, that overlap evenly, and that overlap in two ways.
const Texts kSeparators = {"a\xff", "aaa", "aa aa"};

Outcome everything(const StringTensor& all, const Tensor& count) {
  const StringTensor pairs = all[Slice(0, count)];
  const StringTensor a = pairs[{Slice(), 0}];
  const StringTensor b = pairs[{Slice(), 1}];
  Outcome result{a == b, a < b, join(pairs, "\0"s), {split(a)}};
  for (const std::string& separator : kSeparators) result.pieces.push_back(split(a, separator));
  return result;
}

TEST(Strings, AgreeWithStdStringInBothModes) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  const auto draw = [&] {
    const Texts parts = {"a", "aa ", "aa", "\xff", "\0"s, "\t"};
    std::string text;
    for (auto n = random() % 2 == 0 ? random() % 2 : random() % 30; n > 0; --n) {
      text += parts[random() % (random() % 4 == 0 ? parts.size() : 2)];
    }
    return text;
  };
  const auto fast = to_static(everything);
  constexpr size_t kPairs = 600;
  constexpr size_t kBytes = 100'000;
  for (const size_t count : {size_t{0}, size_t{1}, size_t{2}, size_t{100}, kPairs - 1}) {
    Texts texts(2 * kPairs);
    std::ranges::generate(texts, draw);
    // The last string, which is never compared, keeps the argument's shapes the same.
    texts.back().clear();
    texts.back().resize(kBytes - sum(length(strings(texts))).item<size_t>());
    const StringTensor all = strings(texts, {kPairs, 2});
    const StringTensor pairs = all[Slice(0, count)];
    const Outcome got = everything(all, scalar(count));
    const auto found = parity::compare(parity::leaves_of(got, "result"),
                                       parity::leaves_of(fast(all, scalar(count)), "result"), {});
    ASSERT_FALSE(found.first_difference) << count;
    ASSERT_EQ(fast.stats().graphs, 1);
    const StringTensor left = pairs[{Slice(), 0}];
    const StringTensor right = pairs[{Slice(), 1}];
    const Tensor order =
        stack({got.equal, left != right, got.less, left <= right, left > right, left >= right}, 1);
    for (size_t i = 0; i < count; ++i) {
      const std::string& a = texts[2 * i];
      const std::string& b = texts[(2 * i) + 1];
      ASSERT_THAT(order[i].to_vector<bool>(),
                  ElementsAre(a == b, a != b, a<b, a <= b, a> b, a >= b));
      ASSERT_EQ(got.joined[i].item(), a + '\0' + b);
      std::istringstream words(a);
      ASSERT_EQ(got.pieces[0][i].to_lists<1>(),
                Texts(std::istream_iterator<std::string>(words), {}));
      for (size_t k = 0; k < kSeparators.size(); ++k) {
        ASSERT_EQ(got.pieces[k + 1][i].to_lists<1>(), split_text(a, kSeparators[k]));
      }
    }
  }
}

TEST(Strings, AreArgumentsOfFrozenFunctions) {
  const auto fast = to_static([](const StringTensor& s) { return s[1] + s[0]; });
  const auto frozen = fast.freeze(strings({"ab", "c"}));
  expect_text(frozen(strings({"x", "yz"})), R"("yzx")");
  expect_error([&] { fast(strings({"x"})); }, "out of range");
}

}  // namespace
