#pragma once

namespace llvm {
class Instruction;
}  // namespace llvm

namespace qpulab::middle {

/// Whether spread_vectors does an instruction's work with one component in each lane. The rest is done in full by all.
[[nodiscard]] bool can_spread(const llvm::Instruction& instruction);

}  // namespace qpulab::middle
