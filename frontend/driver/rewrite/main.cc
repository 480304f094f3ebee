// dy2st-rewrite: runs the rewriter for dy2st-c++ and fills the shadow tree. It is a program of its
// own so that files without tensors never load Clang, and a crash in Clang cannot end a build.
#include <algorithm>
#include <exception>
#include <iostream>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>

#include "frontend/driver/support/files.h"
#include "frontend/driver/support/shadow_tree.h"
#include "frontend/rewriter/rewrite.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace dy2st::driver {
namespace {

using rewriter::Rewritten;
using rewriter::UserFile;

struct Job {
  rewriter::Request request;
  Path scratch;
  bool print = false;
  /// Where to write the source, a header, in precompiled form. Nothing is rewritten then.
  std::string precompile_to;
};

Job read_job(std::span<char*> words) {
  Job job;
  for (const llvm::StringRef word : words) {
    const auto [name, value] = word.split('=');
    if (name == "--source") {
      job.request.source = value;
    } else if (name == "--flag") {
      job.request.flags.emplace_back(value);
    } else if (name == "--reject") {
      job.request.rejected_parts.emplace(value);
    } else if (name == "--compiler-is-clang") {
      job.request.compiler_is_clang = true;
    } else if (name == "--scratch") {
      job.scratch = value.str();
    } else if (name == "--precompiled") {
      job.request.precompiled = value;
    } else if (name == "--precompile") {
      job.precompile_to = value;
    } else if (name == "--print") {
      job.print = true;
    }
  }
  if (job.request.source.empty()) throw std::runtime_error("this program is for dy2st-c++ to run");
  job.request.parts_folder = ShadowTree(job.scratch).parts_folder();
  job.request.library_headers = installation() / "include";
  return job;
}

// A header that uses #include_next has to be found by searching, to know where to go on from.
bool can_include_by_path(const Rewritten& rewritten, const std::string& path) {
  return path.find_first_of("\"\n") == std::string::npos &&
         std::ranges::none_of(rewritten.files, [&](const UserFile& file) {
           return file.path == path && llvm::StringRef(file.text).contains("include_next");
         });
}

// Naming each copy outright covers absolute includes, and one file that has two names.
std::string with_shadow_includes(UserFile file, const Rewritten& rewritten,
                                 const ShadowTree& tree) {
  std::ranges::sort(file.includes, std::greater(), &rewriter::Include::offset);
  for (const rewriter::Include& include : file.includes) {
    if (!can_include_by_path(rewritten, include.resolved)) continue;
    file.text.replace(include.offset, include.length,
                      '"' + tree.path_of(include.resolved).string() + '"');
  }
  return file.text;
}

// A neighbour that a file only asks about is in nobody's list of included files.
void link_probed_neighbours(const UserFile& file, const ShadowTree& tree) {
  const llvm::Regex probe(R"re(__has_include *\( *"([^"]+)")re");
  llvm::SmallVector<llvm::StringRef, 2> match;
  for (llvm::StringRef rest = file.text; probe.match(rest, &match);
       rest = rest.drop_front(match[0].end() - rest.begin())) {
    const Path neighbour = Path(file.path).parent_path() / match[1].str();
    if (is_regular_file(neighbour)) tree.link(neighbour);
  }
}

void write_tree(const Rewritten& rewritten, const ShadowTree& tree) {
  for (const auto& [name, text] : rewritten.parts) write_file(tree.parts_folder() / name, text);
  for (const UserFile& file : rewritten.files) {
    tree.write(file.path, with_shadow_includes(file, rewritten, tree));
  }
  for (const UserFile& file : rewritten.files) {
    tree.link(file.path);
    for (const rewriter::Include& include : file.includes) tree.link(include.resolved);
    link_probed_neighbours(file, tree);
  }
}

void print_with_parts(llvm::StringRef text, const Rewritten& rewritten, const std::string& folder) {
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    const llvm::StringRef name = line.split("#include \"" + folder + "/").second.split('"').first;
    if (const auto part = rewritten.parts.find(name.str()); part != rewritten.parts.end()) {
      print_with_parts(part->second, rewritten, folder);
    } else {
      std::cout << line.str() << '\n';
    }
  }
}

int run_job(const Job& job) {
  if (!job.precompile_to.empty())
    return rewriter::precompile(job.request, job.precompile_to) ? 0 : 1;
  std::string diagnostics;
  const std::optional<Rewritten> rewritten = rewriter::rewrite(job.request, diagnostics);
  if (!rewritten) {
    std::cerr << diagnostics;
    return 1;
  }
  if (job.print) {
    for (const UserFile& file : rewritten->files) {
      print_with_parts(file.text, *rewritten, job.request.parts_folder);
    }
  } else {
    write_tree(*rewritten, ShadowTree(job.scratch));
  }
  return 0;
}

}  // namespace
}  // namespace dy2st::driver

int main(int argc, char** argv) {
  try {
    return dy2st::driver::run_job(dy2st::driver::read_job({argv + 1, argv + argc}));
  } catch (const std::exception& error) {
    std::cerr << "dy2st-rewrite: error: " << error.what() << '\n';
    return 1;
  }
}
