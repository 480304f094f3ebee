// The files that a source includes, as the user's compiler sees them. These functions preprocess
// the original files, so none can name a file of the shadow tree.
#pragma once

#include <string_view>
#include <vector>

#include "frontend/driver/arguments.h"
#include "frontend/driver/support/files.h"

namespace dy2st::driver {

/// Reads the one Make rule that `-M` writes.
std::vector<Path> prerequisites(std::string_view rule);

/// `preprocess` is a compiler with its flags and one source. Gives nothing if it fails.
std::vector<Path> included_files(const Words& preprocess, const Path& scratch);

bool includes_dy2st(const std::vector<Path>& files);

/// Writes the depfile for `target` that `arguments` ask for, if they do.
Exit write_depfile(const Words& preprocess, const Arguments& arguments, const Path& target);

}  // namespace dy2st::driver
