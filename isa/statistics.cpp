#include "isa/statistics.h"

#include <algorithm>
#include <vector>

#include "isa/accesses.h"

namespace qpulab::isa {
namespace {

/// Whether the operation gives x when both operands are x.
bool is_idempotent(AddOp op) {
    return op == AddOp::bit_or || op == AddOp::bit_and || op == AddOp::min || op == AddOp::max || op == AddOp::fmin ||
           op == AddOp::fmax;
}
bool is_idempotent(MulOp op) { return op == MulOp::v8min || op == MulOp::v8max; }

bool is_plain_source(const Instruction& instruction, Mux mux) {
    if (mux == Mux::b) return read_address(instruction, File::b) < file_registers;
    if (mux == Mux::a) {
        return instruction.raddr_a < file_registers && (instruction.pm || instruction.unpack == Unpack::none);
    }
    return mux <= Mux::r3;
}

template <typename Op>
bool is_move(const Instruction& instruction, const AluFields<Op>& alu, bool packed) {
    return is_idempotent(alu.op) && alu.a == alu.b && is_plain_source(instruction, alu.a) &&
           alu.condition != Condition::never && alu.waddr <= waddr::r3 && !packed;
}

int count_moves(const Instruction& instruction) {
    const bool packs = instruction.pack != Pack::none;
    const bool packs_mul = instruction.pm || instruction.write_swap;
    const bool add_moves = is_move(instruction, instruction.add, packs && !packs_mul);
    const bool mul_moves = is_move(instruction, instruction.mul, packs && packs_mul) && !rotates(instruction);
    return (add_moves ? 1 : 0) + (mul_moves ? 1 : 0);
}

bool is_idle(const Instruction& instruction) {
    const auto reads_io = [&](File file) {
        const std::uint8_t address = read_address(instruction, file);
        return address >= file_registers && address != raddr::nop;
    };
    const auto [add, mul] = writes_of(instruction);
    return (instruction.signal == Signal::none || instruction.has_small_immediate()) &&
           instruction.add.op == AddOp::nop && instruction.mul.op == MulOp::nop && add.address == waddr::nop &&
           mul.address == waddr::nop && !reads_io(File::a) && !reads_io(File::b);
}

}  // namespace

void InstructionCounts::add(const InstructionCounts& other, std::uint64_t times) {
    using Counts = InstructionCounts;
    for (const auto count :
         {&Counts::instructions, &Counts::constant_loads, &Counts::moves, &Counts::nops, &Counts::dual_issued,
          &Counts::spills, &Counts::add_operations, &Counts::mul_operations, &Counts::branches}) {
        this->*count += other.*count * times;
    }
}

InstructionCounts classify(const Instruction& instruction) {
    InstructionCounts counts{.instructions = 1};
    counts.constant_loads = instruction.is_load() && !instruction.is_semaphore() ? 1 : 0;
    counts.branches = instruction.is_branch() ? 1 : 0;
    if (!instruction.is_alu()) return counts;
    counts.moves = count_moves(instruction);
    counts.nops = is_idle(instruction) ? 1 : 0;
    counts.add_operations = instruction.add.op != AddOp::nop ? 1 : 0;
    counts.mul_operations = instruction.mul.op != MulOp::nop ? 1 : 0;
    counts.dual_issued = counts.add_operations & counts.mul_operations;
    return counts;
}

InstructionCounts count_code(const Variant& variant) {
    return count_executed(variant, std::vector<std::uint64_t>(variant.code.size(), 1));
}

InstructionCounts count_executed(const Variant& variant, std::span<const std::uint64_t> executions) {
    InstructionCounts counts;
    const std::size_t known = std::min(variant.code.size(), executions.size());
    for (std::size_t at = 0; at < known; ++at) counts.add(classify(decode(variant.code[at])), executions[at]);
    for (const std::uint32_t at : variant.debug.spills) counts.spills += at < known ? executions[at] : 0;
    return counts;
}

}  // namespace qpulab::isa
