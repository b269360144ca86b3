#pragma once

#include <string_view>

namespace llvm {
class Function;
}  // namespace llvm

namespace qpulab::middle {

/// Runs LLVM's own function passes, listed as for `opt -passes=`, and tells them what suits this chip.
void run_llvm_passes(llvm::Function& function, std::string_view passes);

}  // namespace qpulab::middle
