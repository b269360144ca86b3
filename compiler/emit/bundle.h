#pragma once

// A bundle is the lowered operations that share one machine instruction: one for each ALU, and a signal.

#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "compiler/mir/function.h"
#include "isa/instruction.h"

namespace qpulab::emit {

using Bundle = std::span<const mir::Instruction>;

/// A semaphore whose number is in a register is reached by a branch into a table with this many words an entry.
inline constexpr std::uint32_t semaphore_entry_words = isa::branch_delay_slots;

[[nodiscard]] inline bool branches_to_semaphore(const mir::Instruction& operation) {
    return mir::is_semaphore(operation.opcode) && !operation.operands[0].is_constant();
}

/// Whether it is a branch that comes back, and so cannot stand in the delay slots of another.
[[nodiscard]] inline bool is_call(const mir::Instruction& operation) {
    return branches_to_semaphore(operation) || operation.opcode == mir::Opcode::switch_turn;
}

/// Whether it uses a TMU, the SFU, the VPM, a DMA engine or the mutex.
[[nodiscard]] bool reaches_a_unit(const mir::Instruction& operation);

/// Whether it reads the uniform stream, or moves it.
[[nodiscard]] bool uses_uniforms(const mir::Instruction& operation);

/// A block's bundles, or the first few. Its terminator is not among them.
[[nodiscard]] std::vector<Bundle> bundles_of(const mir::Block& block, std::size_t most = SIZE_MAX);

/// Gives each operation an instruction of its own again, and empties the delay slots and drops the nops.
void unbundle(mir::Block& block);

/// Whether a block's terminator takes no instruction, because the QPU runs on into the next block.
[[nodiscard]] bool falls_through(const mir::Function& function, mir::BlockId block);

/// The machine instruction, or why these operations cannot share one. It does not look at their dependences.
[[nodiscard]] std::variant<isa::Instruction, std::string_view> encode_bundle(Bundle bundle);

}  // namespace qpulab::emit
