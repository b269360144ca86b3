#pragma once

namespace llvm {
class Function;
class TargetTransformInfo;
}  // namespace llvm

namespace qpulab::middle {

/// What LLVM's passes ask of a target: the price of each operation, how far to unroll, and that branches diverge.
[[nodiscard]] llvm::TargetTransformInfo target_costs(const llvm::Function& function);

}  // namespace qpulab::middle
