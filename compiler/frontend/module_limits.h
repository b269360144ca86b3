#pragma once

namespace llvm {
class Module;
}  // namespace llvm

namespace qpulab::frontend {

/// Throws InputError where a few lines ask for more code or larger types than limits.h allows.
void check_limits(llvm::Module& module);

}  // namespace qpulab::frontend
