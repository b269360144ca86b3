#include "isa/instruction.h"

#include <stdexcept>

#include "isa/operations.h"

namespace qpulab::isa {
namespace {

/// Calls `visit(member, Field)` for each field of the instruction's format. The signal comes first, so
/// that a decoder has it by the time the format is chosen.
template <typename AnyInstruction, typename Visit>
constexpr void for_each_field(AnyInstruction& instruction, Visit visit) {
    visit(instruction.signal, {"sig", 60, 4});
    visit(instruction.write_swap, {"ws", 44, 1});
    visit(instruction.add.waddr, {"waddr_add", 38, 6});
    visit(instruction.mul.waddr, {"waddr_mul", 32, 6});
    if (instruction.is_branch()) {
        visit(instruction.branch_unused, {"unused", 56, 4});
        visit(instruction.branch_condition, {"cond_br", 52, 4});
        visit(instruction.branch_relative, {"rel", 51, 1});
        visit(instruction.branch_register, {"reg", 50, 1});
        visit(instruction.raddr_a, {"raddr_a", 45, 5});
        visit(instruction.immediate, {"immediate", 0, 32});
        return;
    }
    visit(instruction.pm, {"pm", 56, 1});
    visit(instruction.pack, {"pack", 52, 4});
    visit(instruction.add.condition, {"cond_add", 49, 3});
    visit(instruction.mul.condition, {"cond_mul", 46, 3});
    visit(instruction.set_flags, {"sf", 45, 1});
    if (instruction.is_load()) {
        visit(instruction.load_kind, {"kind", 57, 3});
        visit(instruction.immediate, {"immediate", 0, 32});
        return;
    }
    visit(instruction.unpack, {"unpack", 57, 3});
    visit(instruction.mul.op, {"op_mul", 29, 3});
    visit(instruction.add.op, {"op_add", 24, 5});
    visit(instruction.raddr_a, {"raddr_a", 18, 6});
    visit(instruction.raddr_b, {"raddr_b", 12, 6});
    visit(instruction.add.a, {"add_a", 9, 3});
    visit(instruction.add.b, {"add_b", 6, 3});
    visit(instruction.mul.a, {"mul_a", 3, 3});
    visit(instruction.mul.b, {"mul_b", 0, 3});
}

}  // namespace

Instruction decode(std::uint64_t word) {
    Instruction instruction;
    for_each_field(instruction, [word]<typename Member>(Member& member, Field field) {
        member = static_cast<Member>(field.in(word));
    });
    return instruction;
}

std::uint64_t encode(const Instruction& instruction) {
    std::uint64_t word = 0;
    for_each_field(instruction, [&word](auto member, Field field) {
        const auto bits = static_cast<std::uint64_t>(member);
        if (bits > field.largest()) throw std::logic_error("a field does not fit its place in the instruction");
        word |= bits << field.lowest;
    });
    return word;
}

std::vector<Field> fields_of(const Instruction& instruction) {
    std::vector<Field> fields;
    for_each_field(instruction, [&fields](auto, Field field) { fields.push_back(field); });
    return fields;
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
