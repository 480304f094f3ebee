// Printing and .npy files. Expected text and bytes are NumPy's.
#include <gmock/gmock.h>
#include <unistd.h>

#include <cstddef>
#include <cstdio>
#include <fstream>
#include <sstream>
#include <string>

#include "tests/frontend/tensor/tensor_test_util.h"

namespace dy2st::tensor_test {
namespace {

using std::string_literals::operator""s;
using testing::EndsWith;
using testing::HasSubstr;

std::string printed(const Tensor& x) { return (std::ostringstream() << x).str(); }

TEST(Printing, RankZero) {
  EXPECT_EQ(printed(scalar(true)), "True");
  EXPECT_EQ(printed(scalar(-3)), "-3");
  EXPECT_EQ(printed(scalar(2.0)), "2.0");
  EXPECT_EQ(printed(scalar(0.1F)), "0.1");
  EXPECT_EQ(printed(scalar(1e-7)), "1e-07");
  EXPECT_EQ(printed(scalar(-kInf)), "-inf");
}

TEST(Printing, AlignsElements) {
  EXPECT_EQ(printed(zeros({2, 0})), "[]");
  EXPECT_EQ(printed(tensor({true, false})), "[ True False]");
  EXPECT_EQ(printed(tensor({{1, -20}, {3, 4}})), "[[  1 -20]\n [  3   4]]");
  EXPECT_EQ(printed(tensor({1.0, 10.25, kNan})), "[ 1.   10.25   nan]");
  EXPECT_EQ(printed(tensor({1.0 / 3, 2.0})), "[0.33333333 2.        ]");
  EXPECT_EQ(printed(tensor({1.5e-5, -1e100})), "[ 1.5e-005 -1.0e+100]");
  EXPECT_EQ(printed(counting({2, 1, 2})), "[[[0 1]]\n\n [[2 3]]]");
}

TEST(Printing, WrapsLongRows) {
  EXPECT_EQ(printed(arange(26)),
            "[ 0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15 16 17 18 19 20 21 22 23\n 24 25]");
}

TEST(Printing, SummarisesWithoutCopying) {
  EXPECT_EQ(printed(arange(1001)), "[   0    1    2 ...  998  999 1000]");
  EXPECT_EQ(printed(broadcast_to(arange(2), {1L << 50, 2})),
            "[[0 1]\n [0 1]\n [0 1]\n ...\n [0 1]\n [0 1]\n [0 1]]");
}

class Npy : public testing::Test {
 protected:
  void TearDown() override { std::remove(path_.c_str()); }

  static std::string header(const std::string& descr, const std::string& shape,
                            const std::string& fortran_order = "False") {
    return "{'descr': " + descr + ", 'fortran_order': " + fortran_order + ", 'shape': " + shape +
           ", }";
  }

  /// For a header of less than 256 bytes.
  static std::string file(const std::string& header, const std::string& elements,
                          char version = 1) {
    return "\x93NUMPY"s + version + '\0' + static_cast<char>(header.size()) +
           std::string(version == 1 ? 1 : 3, '\0') + header + elements;
  }

  Tensor load(const std::string& bytes) const {
    std::ofstream(path_, std::ios::binary) << bytes;
    return load_npy(path_);
  }

  std::string refusal(const std::string& bytes) const {
    return error_of([&] { load(bytes); });
  }

  const std::string path_ = testing::TempDir() + "dy2st test " + std::to_string(getpid()) + ".npy";
};

TEST_F(Npy, RoundTripsEveryDtypeAndLayout) {
  for (const DType dtype : {bool_, int32, int64, float32, float64}) {
    for (const Shape& shape : {Shape{}, Shape{3}, Shape{2, 0}, Shape{2, 3, 4}}) {
      const Tensor x = transpose((counting(shape) - 1).astype(dtype));
      save_npy(path_, x);
      EXPECT_TENSOR(load_npy(path_), dtype, x.shape(), x.to_vector<double>());
    }
  }
}

TEST_F(Npy, WritesWhatNumPyWrites) {
  save_npy(path_, tensor({1, 258}));
  std::string padded = header("'<i4'", "(2,)");
  padded.resize(117, ' ');
  EXPECT_EQ((std::ostringstream() << std::ifstream(path_, std::ios::binary).rdbuf()).str(),
            file(padded + '\n', "\1\0\0\0\2\1\0\0"s));
}

TEST_F(Npy, ReadsEveryVersionAndOrder) {
  for (const char version : {1, 2, 3}) {
    EXPECT_TENSOR(load(file(header("'>f4'", "()"), "\x3f\xc0\0\0"s, version)), float32, {}, {1.5});
  }
  EXPECT_TENSOR(load(file(header("'|b1'", "(2, 3)", "True"), "\1\1\0\1\0\0"s)), bool_, {2, 3},
                {1, 0, 0, 1, 1, 0});
  EXPECT_TENSOR(load(file(R"({"shape":(0L,2L),"fortran_order":False,"descr":"<f8"})", "")), float64,
                {0, 2}, {});
}

TEST_F(Npy, AnyByteButZeroIsTrue) {
  EXPECT_TENSOR(sum(load(file(header("'|b1'", "(3,)"), "\0\2\xff"s))), int64, {}, {2});
}

TEST_F(Npy, RefusesEveryTruncation) {
  const std::string whole = file(header("'<i4'", "(2,)"), "12345678");
  for (size_t length = 0; length < whole.size(); ++length) {
    EXPECT_THAT(refusal(whole.substr(0, length)), HasSubstr("the file is truncated")) << length;
  }
}

TEST_F(Npy, RefusesAbsurdShapesWithoutAllocating) {
  const auto with_shape = [&](const char* shape) {
    return refusal(file(header("'<f4'", shape), ""));
  };
  EXPECT_EQ(with_shape("(1000000000000000,)"),
            "load_npy(\"" + path_ +
                "\"): the file is truncated: it has 0 of the 4000000000000000 bytes of its shape "
                "float32[1000000000000000]");
  EXPECT_THAT(with_shape("(4294967296, 4294967296)"), EndsWith("is too large"));
  EXPECT_THAT(with_shape("(99999999999999999999,)"),
              EndsWith("an extent of the shape is too large"));
  EXPECT_THAT(with_shape("(-1,)"), EndsWith("the shape [-1] has a negative extent"));
  EXPECT_THAT(with_shape("(1.5,)"), HasSubstr("the header is malformed: expected ')' at '.5,"));
}

TEST_F(Npy, RefusesOtherDtypesAndFormats) {
  EXPECT_THAT(refusal(file(header("'<c8'", "()"), "")),
              HasSubstr("the dtype '<c8' is unsupported"));
  EXPECT_THAT(refusal(file(header("[('a', '<i4')]", "()"), "")),
              EndsWith("structured dtypes are unsupported"));
  EXPECT_THAT(refusal("PK\3\4 an archive"), HasSubstr("this is not a .npy file"));
  EXPECT_THAT(refusal(file("", "", 4)), EndsWith("format version 4.0 is unsupported"));
  EXPECT_THAT(refusal("\x93NUMPY\2\0\xff\xff\xff\xff"s),
              EndsWith("a header of 4294967295 bytes is too large"));
  EXPECT_THAT(refusal(file("{'descr': '<f4'}", "")), EndsWith("'fortran_order' is missing"));
  EXPECT_THAT(refusal(file("{'shape': (), 'shape': ()}", "")), EndsWith("'shape' is given twice"));
}

TEST_F(Npy, ReportsWhatTheSystemRefuses) {
  EXPECT_ERROR(load_npy(path_),
               "load_npy(\"" + path_ + "\"): cannot open the file: No such file or directory");
  EXPECT_THAT(error_of([] { load_npy(testing::TempDir()); }), EndsWith("Is a directory"));
  EXPECT_THAT(error_of([&] { save_npy(path_ + "/x.npy", eye(2)); }), HasSubstr("cannot open"));
  EXPECT_ERROR(save_npy("/dev/full", eye(2)),
               "save_npy(\"/dev/full\"): cannot write the file: No space left on device");
}

}  // namespace
}  // namespace dy2st::tensor_test
