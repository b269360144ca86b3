#pragma once

// LLVM takes `noalias` to mean that no call touches the memory, and would carry values across a barrier, past other
// work-items' stores. So where there is a barrier or a fence, the attribute goes by another name until the end.

namespace llvm {
class Argument;
class Function;
}  // namespace llvm

namespace qpulab::middle {

/// Whether the function itself calls the barrier or fence primitive.
[[nodiscard]] bool synchronises(const llvm::Function& function);

/// Whether the argument is `noalias`, under either name.
[[nodiscard]] bool is_distinct_buffer(const llvm::Argument& argument);

void hide_noalias(llvm::Function& function);
void reveal_noalias(llvm::Function& function);

}  // namespace qpulab::middle
