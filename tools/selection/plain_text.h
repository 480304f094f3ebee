#pragma once

#include <stdexcept>
#include <string>

#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"

namespace dy2st::selection {

/// A file's bytes without a byte-order mark, and with line feeds for its line ends.
inline std::string plain_text(const std::string& file, const std::string& bytes) {
  if (bytes.find('\0') != std::string::npos) {
    throw std::runtime_error(file + " is not UTF-8 text; if it is UTF-16, save it as UTF-8");
  }
  return absl::StrReplaceAll(absl::StripPrefix(bytes, "\uFEFF"), {{"\r\n", "\n"}, {"\r", "\n"}});
}

}  // namespace dy2st::selection
