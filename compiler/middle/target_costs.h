#pragma once

namespace llvm {
class Function;
class Instruction;
class Loop;
class TargetTransformInfo;
}  // namespace llvm

namespace qpulab::middle {

/// Of a fully unrolled loop, in operations. The instruction cache holds 512 instructions of up to two.
inline constexpr unsigned size_unrolled_unasked = 200;

/// What LLVM's passes ask of a target: the price of each operation, how far to unroll, and that branches diverge.
[[nodiscard]] llvm::TargetTransformInfo target_costs(const llvm::Function& function);

/// Roughly the machine operations that an instruction becomes, for each component that it has.
[[nodiscard]] unsigned operations_per_component(const llvm::Instruction& instruction);
/// The same for all its components.
[[nodiscard]] unsigned operations_of(const llvm::Instruction& instruction);

/// Whether unrolling the loop in full could move an array into registers.
[[nodiscard]] bool indexes_small_private_array(const llvm::Loop& loop);

}  // namespace qpulab::middle
