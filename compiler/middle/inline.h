#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace qpulab::middle {

/// Inlines from the leaves up, so that each function is flattened once.
class Inliner {
public:
    /// Throws InputError for recursion, and for a call of anything undefined.
    void flatten(llvm::Function& function);

private:
    llvm::DenseMap<const llvm::Function*, std::size_t> sizes_;  ///< Of the functions that are flat.
    llvm::DenseSet<const llvm::Function*> active_;
};

/// Deletes every other function, and all that these flat kernels do not use.
void keep_only(llvm::Module& module, llvm::ArrayRef<llvm::Function*> kernels);

}  // namespace qpulab::middle
