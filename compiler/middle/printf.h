#pragma once

namespace llvm {
class CallBase;
class Function;
}  // namespace llvm

namespace qpulab::middle {

/// Whether this calls `printf`. Throws InputError if it does so with an argument that cannot be printed.
bool accept_printf(const llvm::CallBase& call);

/// Makes each call of `printf` append a record to the launch's buffer (isa/printf_buffer.h).
/// Requires: the kernel is flat.
void lower_printf(llvm::Function& kernel);

}  // namespace qpulab::middle
