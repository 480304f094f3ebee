#include "frontend/rewriter/rewrite.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Tooling/Tooling.h>

#include <memory>

#include "frontend/rewriter/editor.h"

namespace dy2st::rewriter {
namespace {

class Action : public clang::ASTFrontendAction {
 public:
  Action(const Request& request, std::optional<Rewritten>& result)
      : request_(request), result_(result) {}

 protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    source_.emplace(compiler.getPreprocessor());
    return std::make_unique<clang::ASTConsumer>();
  }

  void EndSourceFileAction() override {
    clang::CompilerInstance& compiler = getCompilerInstance();
    if (compiler.getDiagnostics().hasErrorOccurred()) return;
    if (!source_->uses_library()) {
      result_.emplace();
      return;
    }
    Unit unit(compiler.getASTContext(), *source_, request_.compiler_is_clang);
    result_ = edit(unit, request_);
  }

 private:
  const Request& request_;
  std::optional<Rewritten>& result_;
  std::optional<Source> source_;
};

}  // namespace

std::optional<Rewritten> rewrite(const Request& request, std::string& diagnostics) {
  std::vector<std::string> command = {"clang++", "-fsyntax-only", "-w", "-fno-caret-diagnostics"};
  command.insert(command.end(), request.flags.begin(), request.flags.end());
  command.push_back(request.source);
  std::optional<Rewritten> result;
  const auto files = llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions());
  clang::tooling::ToolInvocation invocation(command, std::make_unique<Action>(request, result),
                                            files.get());
  llvm::raw_string_ostream out(diagnostics);
  clang::DiagnosticOptions options;
  clang::TextDiagnosticPrinter printer(out, options);
  invocation.setDiagnosticConsumer(&printer);
  invocation.run();
  return printer.getNumErrors() == 0 ? result : std::nullopt;
}

}  // namespace dy2st::rewriter
