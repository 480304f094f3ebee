// A .npy file is a magic string, a version, the header's length, the header, and the elements.
#include "dy2st/npy.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/npy_header.h"
#include "frontend/trace/dispatch.h"
#include "runtime/array.h"
#include "runtime/op.h"

namespace dy2st {
namespace {

using ops::Call;
using runtime::ArrayPtr;

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kAlignment = 64;
constexpr size_t kMaxHeaderLength = size_t{1} << 20;

size_t bytes_of(const runtime::Type& type) { return type.numel() * runtime::size_of(type.dtype); }

/// An open file whose faults are those of a call.
class File {
 public:
  File(const Call& call, const std::string& path, const char* mode)
      : call_(&call), stream_(std::fopen(path.c_str(), mode)) {
    if (!stream_) fail_with_errno("cannot open the file");
  }

  /// Refuses early what `read` would, so that nothing is allocated for a size that is made up.
  void require(size_t bytes, const char* part) const {
    struct stat status{};
    if (fstat(fileno(stream_.get()), &status) != 0 || !S_ISREG(status.st_mode)) return;
    const int64_t left = status.st_size - std::ftell(stream_.get());
    if (std::cmp_less(left, bytes)) fail_truncated(left, bytes, part);
  }

  /// The number of bytes read, which is less than `bytes` at the end of the file.
  size_t read_some(void* data, size_t bytes) {
    const size_t count = bytes == 0 ? 0 : std::fread(data, 1, bytes, stream_.get());
    if (std::ferror(stream_.get()) != 0) fail_with_errno("cannot read the file");
    return count;
  }

  void read(void* data, size_t bytes, const char* part) {
    const size_t count = read_some(data, bytes);
    if (count < bytes) fail_truncated(count, bytes, part);
  }

  void write(const void* data, size_t bytes) {
    if (bytes > 0 && std::fwrite(data, 1, bytes, stream_.get()) < bytes) fail_writing();
  }

  /// A full disk may show only here.
  void finish_writing() {
    if (std::fclose(stream_.release()) != 0) fail_writing();
  }

 private:
  struct Close {
    void operator()(std::FILE* stream) const { std::fclose(stream); }
  };

  [[noreturn]] void fail_with_errno(const char* what) const {
    call_->fail(absl::StrCat(what, ": ", std::generic_category().message(errno)));
  }
  [[noreturn]] void fail_writing() const { fail_with_errno("cannot write the file"); }
  [[noreturn]] void fail_truncated(size_t found, size_t bytes, const char* part) const {
    call_->fail(absl::StrCat("the file is truncated: it has ", found, " of the ", bytes,
                             " bytes of its ", part));
  }

  const Call* call_;
  std::unique_ptr<std::FILE, Close> stream_;
};

std::string read_header(const Call& call, File& file) {
  std::string magic(kMagic.size(), '\0');
  magic.resize(file.read_some(magic.data(), magic.size()));
  if (!kMagic.starts_with(magic)) call.fail("this is not a .npy file: the magic string is wrong");
  std::array<uint8_t, 2> version{};
  file.read(version.data(), version.size(), "version");
  if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
    call.fail(absl::StrCat("format version ", +version[0], ".", +version[1], " is unsupported"));
  }
  std::array<uint8_t, 4> little_endian{};
  file.read(little_endian.data(), version[0] == 1 ? 2 : 4, "header length");
  size_t length = 0;
  for (size_t i = 0; i < little_endian.size(); ++i) length |= size_t{little_endian[i]} << (8 * i);
  if (length > kMaxHeaderLength) {
    call.fail(absl::StrCat("a header of ", length, " bytes is too large"));
  }
  std::string header(length, '\0');
  file.read(header.data(), length, "header");
  return header;
}

void make_native(std::span<std::byte> bytes, const ops::NpyHeader& header) {
  if (header.type.dtype == bool_) {  // NumPy takes any byte but 0 as true. Kernels rely on 1.
    for (std::byte& byte : bytes) byte = std::min(byte, std::byte{1});
  } else if (header.foreign_byte_order) {
    const size_t size = runtime::size_of(header.type.dtype);
    for (size_t i = 0; i < bytes.size(); i += size) std::ranges::reverse(bytes.subspan(i, size));
  }
}

ArrayPtr transposed_copy(const ArrayPtr& array) {
  runtime::Attributes axes;
  for (int axis = array->type().rank(); axis-- > 0;) axes.push_back(axis);
  const std::array<const ArrayPtr*, 1> operands = {&array};
  return runtime::copy(*runtime::evaluate(runtime::Op::kPermute, operands, axes));
}

/// Version 1.0, whose length field holds the header of any rank that we allow.
std::string preamble(const runtime::Type& type) {
  std::string start = std::string(kMagic) + '\1' + '\0';
  std::string header = ops::format_npy_header(type);
  const size_t unpadded = start.size() + sizeof(uint16_t) + header.size() + 1;
  header.append((kAlignment - (unpadded % kAlignment)) % kAlignment, ' ').push_back('\n');
  start += static_cast<char>(header.size() & 0xff);
  start += static_cast<char>(header.size() >> 8);
  return start + header;
}

}  // namespace

Tensor load_npy(const std::string& path) {
  trace::host_effect("load_npy()");
  const std::string name = absl::StrCat("load_npy(\"", path, "\")");
  const Call call(name);
  File file(call, path, "rb");
  ops::NpyHeader header = ops::parse_npy_header(call, read_header(call, file));
  const size_t bytes = bytes_of(header.type);
  file.require(bytes, absl::StrCat("shape ", to_string(header.type)).c_str());
  if (header.fortran_order) std::ranges::reverse(header.type.extents);
  ArrayPtr array = runtime::Array::allocate(header.type);
  file.read(array->data(), bytes, "elements");
  make_native({array->data(), bytes}, header);
  return Tensor(detail::Handle(header.fortran_order ? transposed_copy(array) : std::move(array)));
}

void save_npy(const std::string& path, const Tensor& x) {
  trace::host_effect("save_npy()");
  const runtime::Array& array = *trace::host_array(x.handle(), "save_npy()");
  const std::byte* elements = array.contiguous_data();  // It may fail, so before the file is cut.
  const std::string name = absl::StrCat("save_npy(\"", path, "\")");
  const Call call(name);
  if (array.type().dtype == bfloat16) call.fail("the format has no bfloat16; use astype(float32)");
  File file(call, path, "wb");
  const std::string start = preamble(array.type());
  file.write(start.data(), start.size());
  file.write(elements, bytes_of(array.type()));
  file.finish_writing();
}

}  // namespace dy2st
