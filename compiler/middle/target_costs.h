#pragma once

namespace llvm {
class Function;
class Instruction;
class TargetTransformInfo;
}  // namespace llvm

namespace qpulab::middle {

/// What LLVM's passes ask of a target: the price of each operation, how far to unroll, and that branches diverge.
[[nodiscard]] llvm::TargetTransformInfo target_costs(const llvm::Function& function);

/// Roughly the machine operations that an instruction becomes, for each component that it has.
[[nodiscard]] unsigned operations_per_component(const llvm::Instruction& instruction);

}  // namespace qpulab::middle
