// A record is its payload's length, a checksum of that, the payload, and a checksum of that.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace dy2st::summary {

/// CRC-32C, rotated and offset as TensorBoard expects.
uint32_t masked_crc(std::string_view bytes);

void append_record(std::string& bytes, std::string_view payload);

/// Takes the first record off `bytes`, and gives its payload; nothing if it is cut short. Throws
/// Error if it is damaged.
std::optional<std::string_view> take_record(std::string_view& bytes);

}  // namespace dy2st::summary
