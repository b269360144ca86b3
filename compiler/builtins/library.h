#pragma once

namespace llvm {
class Module;
}  // namespace llvm

namespace qpulab::builtins {

/// Defines whatever the module uses, only declares, and the library has: OpenCL's built-in functions, and the
/// `__expand_` functions that stand in for operations the chip lacks. Work-item functions stay declarations.
void link_needed(llvm::Module& module);

}  // namespace qpulab::builtins
