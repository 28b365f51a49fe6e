// LLVM is loaded late, so at exit its statics are destroyed before most of the program's, whose destructors may still
// call graph functions. Code that is already loaded goes on working then, but nothing may call LLVM.
#pragma once

namespace graph::backends::jit {

/// Call it after each use of LLVM, since any use may construct more of its statics.
void watch_llvm_statics();

bool llvm_is_gone();

}  // namespace graph::backends::jit
