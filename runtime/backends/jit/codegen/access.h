#pragma once

#include "backends/jit/codegen/index.h"

namespace graph::backends::jit {

/// The elements of a buffer at an index, with as few loads as its form allows. It touches nothing outside the range
/// that the index spans.
llvm::Value* load_elements(Code& code, DType dtype, llvm::Value* buffer, const Index& index);

/// Writes to distinct positions, one for each lane of the index.
void store_elements(Code& code, DType dtype, llvm::Value* buffer, const Index& index, llvm::Value* elements);

/// The same for only the first `count` of some neighbouring numbers. The other lanes load zeros.
llvm::Value* load_first(Code& code, DType dtype, llvm::Value* buffer, const Index& index, llvm::Value* count);
void store_first(Code& code, DType dtype, llvm::Value* buffer, const Index& index, llvm::Value* count,
                 llvm::Value* elements);

/// These have the cache fetch the first lane's element, which may lie past the buffer's end.
void prefetch_for_writing(Code& code, DType dtype, llvm::Value* buffer, const Index& index);
void prefetch_for_later_reading(Code& code, DType dtype, llvm::Value* buffer, const Index& index);

}  // namespace graph::backends::jit
