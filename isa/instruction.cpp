#include "isa/instruction.h"

#include <stdexcept>

#include "isa/operations.h"

namespace qpulab::isa {
namespace {

/// Calls `visit(field, lowest bit, width)` for each field of the instruction's format. The signal comes first, so
/// that a decoder has it by the time the format is chosen.
template <typename AnyInstruction, typename Visit>
constexpr void for_each_field(AnyInstruction& instruction, Visit visit) {
    visit(instruction.signal, 60, 4);
    visit(instruction.write_swap, 44, 1);
    visit(instruction.add.waddr, 38, 6);
    visit(instruction.mul.waddr, 32, 6);
    if (instruction.is_branch()) {
        visit(instruction.branch_unused, 56, 4);
        visit(instruction.branch_condition, 52, 4);
        visit(instruction.branch_relative, 51, 1);
        visit(instruction.branch_register, 50, 1);
        visit(instruction.raddr_a, 45, 5);
        visit(instruction.immediate, 0, 32);
        return;
    }
    visit(instruction.pm, 56, 1);
    visit(instruction.pack, 52, 4);
    visit(instruction.add.condition, 49, 3);
    visit(instruction.mul.condition, 46, 3);
    visit(instruction.set_flags, 45, 1);
    if (instruction.is_load()) {
        visit(instruction.load_kind, 57, 3);
        visit(instruction.immediate, 0, 32);
        return;
    }
    visit(instruction.unpack, 57, 3);
    visit(instruction.mul.op, 29, 3);
    visit(instruction.add.op, 24, 5);
    visit(instruction.raddr_a, 18, 6);
    visit(instruction.raddr_b, 12, 6);
    visit(instruction.add.a, 9, 3);
    visit(instruction.add.b, 6, 3);
    visit(instruction.mul.a, 3, 3);
    visit(instruction.mul.b, 0, 3);
}

}  // namespace

Instruction decode(std::uint64_t word) {
    Instruction instruction;
    for_each_field(instruction, [word]<typename Field>(Field& field, int lowest, int width) {
        field = static_cast<Field>(word >> lowest & ((std::uint64_t{1} << width) - 1));
    });
    return instruction;
}

std::uint64_t encode(const Instruction& instruction) {
    std::uint64_t word = 0;
    for_each_field(instruction, [&word](auto field, int lowest, int width) {
        const auto bits = static_cast<std::uint64_t>(field);
        if (bits >> width != 0) throw std::logic_error("a field does not fit its place in the instruction");
        word |= bits << lowest;
    });
    return word;
}

std::optional<const char*> undefined_encoding(const Instruction& instruction) {
    if (instruction.is_branch()) {
        if (name(instruction.branch_condition).empty()) return "a reserved branch condition";
        return std::nullopt;
    }
    if (instruction.is_load() && name(instruction.load_kind).empty()) return "a reserved kind of load immediate";
    if (instruction.is_alu() && info(instruction.add.op).name.empty()) return "a reserved add operation";
    // The guide reserves saturate_bytes here too, but vc4asm emits it.
    const bool is_colour = (instruction.pack >= Pack::bytes && instruction.pack <= Pack::byte_d) ||
                           instruction.pack == Pack::saturate_bytes;
    if (instruction.pm && instruction.pack != Pack::none && !is_colour) return "a reserved colour pack mode";
    return std::nullopt;
}

}  // namespace qpulab::isa
