// All that differs between Clang 19 and Clang 22.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Basic/Version.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>

#if CLANG_VERSION_MAJOR >= 22
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Options/Options.h>
#else
#include <clang/Driver/Options.h>
#include <clang/Frontend/Utils.h>
#if __has_include(<clang-tidy/ClangTidyModuleRegistry.h>)
#include <clang-tidy/ClangTidyModuleRegistry.h>
#endif
#endif

namespace graphlift {

using FileSystem = llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>;
using Invocation = std::shared_ptr<clang::CompilerInvocation>;

#if CLANG_VERSION_MAJOR >= 22

namespace driver_options = clang::options;
using clang::getDriverOptTable;

inline clang::QualType type_of(const clang::TagDecl* tag) { return tag->getASTContext().getCanonicalTagType(tag); }

inline clang::TextDiagnosticPrinter make_printer(llvm::raw_ostream& stream, clang::DiagnosticOptions& options) {
  return {stream, options};
}

inline llvm::IntrusiveRefCntPtr<clang::TargetInfo> make_target(clang::DiagnosticsEngine& diagnostics,
                                                               clang::CompilerInvocation& invocation) {
  return clang::TargetInfo::CreateTargetInfo(diagnostics, invocation.getTargetOpts());
}

inline std::unique_ptr<clang::CompilerInstance> make_compiler(Invocation invocation, FileSystem files,
                                                              std::unique_ptr<clang::DiagnosticConsumer> consumer) {
  auto compiler = std::make_unique<clang::CompilerInstance>(std::move(invocation));
  compiler->createVirtualFileSystem(std::move(files));
  compiler->createDiagnostics(consumer.release());
  compiler->createFileManager();
  return compiler;
}

#else

namespace driver_options = clang::driver::options;
using clang::driver::getDriverOptTable;

inline clang::QualType type_of(const clang::TagDecl* tag) { return tag->getASTContext().getTagDeclType(tag); }

inline clang::TextDiagnosticPrinter make_printer(llvm::raw_ostream& stream, clang::DiagnosticOptions& options) {
  return {stream, &options};
}

inline llvm::IntrusiveRefCntPtr<clang::TargetInfo> make_target(clang::DiagnosticsEngine& diagnostics,
                                                               clang::CompilerInvocation& invocation) {
  return clang::TargetInfo::CreateTargetInfo(diagnostics,
                                             std::make_shared<clang::TargetOptions>(invocation.getTargetOpts()));
}

inline std::unique_ptr<clang::CompilerInstance> make_compiler(Invocation invocation, FileSystem files,
                                                              std::unique_ptr<clang::DiagnosticConsumer> consumer) {
  auto compiler = std::make_unique<clang::CompilerInstance>();
  compiler->setInvocation(std::move(invocation));
  compiler->createDiagnostics(consumer.release());
  compiler->createFileManager(
      clang::createVFSFromCompilerInvocation(compiler->getInvocation(), compiler->getDiagnostics(), std::move(files)));
  return compiler;
}

#endif

}  // namespace graphlift
