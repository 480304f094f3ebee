#include "frontend/rewriter/rewrite.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <filesystem>
#include <memory>
#include <utility>

#include "frontend/rewriter/editor.h"

namespace dy2st::rewriter {
namespace {

/// Where a precompiled header says that dy2st's headers are, wherever they have been moved to.
constexpr const char* kFixedFolder = "/dy2st-precompiled";

/// Calls a file from `-include` what the command calls it, without the "./" that Clang adds.
class ForcedIncludeNamer : public clang::PPCallbacks {
 public:
  explicit ForcedIncludeNamer(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind kind, clang::FileID previous,
                        clang::SourceLocation /*location*/) override {
    if (reason != LexedFileChangeReason::EnterFile || previous.isInvalid() ||
        previous != preprocessor_.getPredefinesFileID()) {
      return;
    }
    clang::SourceManager& manager = preprocessor_.getSourceManager();
    const clang::SourceLocation start = manager.getLocForStartOfFile(file);
    llvm::StringRef name = manager.getFilename(start);
    if (!name.consume_front("./")) return;
    // Like `#line`, a note gives the number of the line after its own.
    manager.AddLineNote(start, 2, static_cast<int>(manager.getLineTableFilenameID(name)),
                        /*IsFileEntry=*/false, /*IsFileExit=*/false, kind);
  }

 private:
  clang::Preprocessor& preprocessor_;
};

class Action : public clang::ASTFrontendAction {
 public:
  Action(const Request& request, std::optional<Rewritten>& result)
      : request_(request), result_(result) {}

 protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    clang::Preprocessor& preprocessor = compiler.getPreprocessor();
    preprocessor.addPPCallbacks(std::make_unique<ForcedIncludeNamer>(preprocessor));
    source_.emplace(preprocessor);
    return std::make_unique<clang::ASTConsumer>();
  }

  void EndSourceFileAction() override {
    clang::CompilerInstance& compiler = getCompilerInstance();
    if (compiler.getDiagnostics().hasErrorOccurred()) return;
    if (!source_->uses_library()) {
      result_.emplace();
      return;
    }
    // No user's code is precompiled, and to walk over the rest would be to load all of it.
    clang::ASTContext& context = compiler.getASTContext();
    const auto parsed = context.getTranslationUnitDecl()->noload_decls();
    context.setTraversalScope({parsed.begin(), parsed.end()});
    Unit unit(context, *source_, request_.compiler_is_clang);
    result_ = edit(unit, request_);
  }

 private:
  const Request& request_;
  std::optional<Rewritten>& result_;
  std::optional<Source> source_;
};

class PrecompileAction : public clang::GeneratePCHAction {
 public:
  explicit PrecompileAction(std::string output) : output_(std::move(output)) {}

 protected:
  bool BeginInvocation(clang::CompilerInstance& compiler) override {
    clang::FrontendOptions& options = compiler.getFrontendOpts();
    options.OutputFile = output_;
    // The driver knows a header by its contents, and a copy has other times.
    options.IncludeTimestamps = false;
    return true;
  }

 private:
  std::string output_;
};

// Clang 22's own relocatable headers keep their absolute paths.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> with_fixed_folder(const std::string& headers) {
  std::vector<std::pair<std::string, std::string>> aliases;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(headers + "/dy2st")) {
    if (!entry.is_regular_file()) continue;
    aliases.emplace_back(kFixedFolder / entry.path().lexically_relative(headers), entry.path());
  }
  return llvm::vfs::RedirectingFileSystem::create(aliases, /*UseExternalNames=*/false,
                                                  llvm::vfs::getRealFileSystem());
}

bool run_clang(const std::vector<std::string>& arguments,
               llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> system,
               std::unique_ptr<clang::FrontendAction> action, llvm::raw_ostream& diagnostics) {
  std::vector<std::string> command = {"clang++", "-fsyntax-only", "-w", "-fno-caret-diagnostics"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  const auto files =
      llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions(), std::move(system));
  clang::tooling::ToolInvocation invocation(command, std::move(action), files.get());
  clang::DiagnosticOptions options;
  clang::TextDiagnosticPrinter printer(diagnostics, options);
  invocation.setDiagnosticConsumer(&printer);
  return invocation.run() && printer.getNumErrors() == 0;
}

}  // namespace

std::optional<Rewritten> rewrite(const Request& request, std::string& diagnostics) {
  std::vector<std::string> arguments = request.flags;
  arguments.push_back(request.source);
  auto system = llvm::vfs::getRealFileSystem();
  if (!request.precompiled.empty()) {
    arguments.insert(arguments.end(), {"-include-pch", request.precompiled});
    system = with_fixed_folder(request.library_headers);
  }
  std::optional<Rewritten> result;
  llvm::raw_string_ostream out(diagnostics);
  const bool parsed = run_clang(arguments, system, std::make_unique<Action>(request, result), out);
  return parsed ? result : std::nullopt;
}

bool precompile(const Request& request, const std::string& output) {
  std::vector<std::string> arguments = {"-isystem", kFixedFolder, "-fpch-instantiate-templates"};
  arguments.insert(arguments.end(), request.flags.begin(), request.flags.end());
  // As the main file, it would not be a system header.
  arguments.insert(arguments.end(), {"-Xclang", "-include", "-Xclang", request.source, "-x",
                                     "c++-header", "/dev/null"});
  return run_clang(arguments, with_fixed_folder(request.library_headers),
                   std::make_unique<PrecompileAction>(output), llvm::errs());
}

}  // namespace dy2st::rewriter
