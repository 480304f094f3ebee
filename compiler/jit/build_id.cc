#include "compiler/jit/build_id.h"

#include <elf.h>
#include <link.h>

#include <span>
#include <stdexcept>

#include "llvm/Support/MathExtras.h"

// The linker's name for the start of this binary in memory. Its file may have been replaced since.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start[];

namespace dy2st::jit {

std::string_view build_id() {
  const auto& file = *reinterpret_cast<const ElfW(Ehdr)*>(__ehdr_start);
  const std::span segments(reinterpret_cast<const ElfW(Phdr)*>(__ehdr_start + file.e_phoff),
                           file.e_phnum);
  for (const auto& segment : segments) {
    if (segment.p_type != PT_NOTE) continue;
    // Notes lie in the first mapping, which is a copy of the start of the file.
    const char* const end = __ehdr_start + segment.p_offset + segment.p_filesz;
    for (const char* next = __ehdr_start + segment.p_offset; next < end;) {
      const auto& note = *reinterpret_cast<const ElfW(Nhdr)*>(next);
      const char* contents = next + llvm::alignTo(sizeof(note) + note.n_namesz, segment.p_align);
      if (note.n_type == NT_GNU_BUILD_ID) return {contents, note.n_descsz};
      next = contents + llvm::alignTo(note.n_descsz, segment.p_align);
    }
  }
  throw std::logic_error("dy2st was linked without --build-id");
}

}  // namespace dy2st::jit
