#pragma once

#include <llvm/ADT/ArrayRef.h>

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace qpulab::middle {

/// Inlines every call of a defined function. Throws InputError for recursion, and for a call of anything unknown.
void flatten_calls(llvm::ArrayRef<llvm::Function*> functions);

/// Links and inlines the built-ins that a flat kernel has come to call. Returns whether there were any.
bool inline_library_calls(llvm::Function& kernel);

/// Deletes every other function, and all that these flat kernels do not use.
void keep_only(llvm::Module& module, llvm::ArrayRef<llvm::Function*> kernels);

}  // namespace qpulab::middle
