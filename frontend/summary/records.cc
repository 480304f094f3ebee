#include "frontend/summary/records.h"

#include <bit>
#include <boost/crc.hpp>
#include <cstring>

#include "dy2st/error.h"

namespace dy2st::summary {
namespace {

using Crc32c = boost::crc_optimal<32, 0x1EDC6F41, 0xFFFFFFFF, 0xFFFFFFFF, true, true>;

constexpr uint32_t kMaskOffset = 0xA282EAD8;
constexpr size_t kCrcSize = sizeof(uint32_t);

template <class T>
std::string_view bytes_of(const T& number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

void append_checked(std::string& bytes, std::string_view field) {
  bytes.append(field).append(bytes_of(masked_crc(field)));
}

std::optional<std::string_view> take_checked(std::string_view& bytes, uint64_t size) {
  if (bytes.size() < kCrcSize || bytes.size() - kCrcSize < size) return std::nullopt;
  const std::string_view field = bytes.substr(0, size);
  if (bytes.substr(size, kCrcSize) != bytes_of(masked_crc(field))) {
    throw Error("a record's checksum is wrong");
  }
  bytes.remove_prefix(size + kCrcSize);
  return field;
}

}  // namespace

uint32_t masked_crc(std::string_view bytes) {
  Crc32c crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return std::rotr(static_cast<uint32_t>(crc.checksum()), 15) + kMaskOffset;
}

void append_record(std::string& bytes, std::string_view payload) {
  const uint64_t length = payload.size();
  // If memory runs out, no part of the record may stay.
  bytes.reserve(bytes.size() + sizeof length + length + (2 * kCrcSize));
  append_checked(bytes, bytes_of(length));
  append_checked(bytes, payload);
}

std::optional<std::string_view> take_record(std::string_view& bytes) {
  uint64_t length = 0;
  const std::optional<std::string_view> header = take_checked(bytes, sizeof length);
  if (!header) return std::nullopt;
  std::memcpy(&length, header->data(), sizeof length);
  return take_checked(bytes, length);
}

}  // namespace dy2st::summary
