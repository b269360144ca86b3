// Many words mean the same thing, and a line of assembly stands for only one of them. So an instruction is first
// reduced to the form that its text will assemble to, and the fields that this changed are printed in braces.

#include "isa/disassembler.h"

#include <fmt/core.h>

#include <bit>

#include "isa/operations.h"

namespace qpulab::isa {
namespace {

void append(std::string& text, std::string_view separator, std::string_view part) {
    if (!text.empty() && !part.empty()) text += separator;
    text += part;
}

template <typename Op>
bool is_used(const AluFields<Op>& alu) {
    return alu.op != Op::nop || alu.waddr != waddr::nop;
}

bool pack_is_on_mul(const Instruction& instruction) { return instruction.pm || instruction.write_swap; }

template <typename Op>
void reduce(AluFields<Op>& alu, bool keeps_condition) {
    if (info(alu.op).operands == 0) alu.a = Mux::r0;
    if (info(alu.op).operands < 2) alu.b = alu.a;
    const bool says_always = alu.op != Op::nop && alu.condition == Condition::always;
    if (alu.waddr == waddr::nop && !keeps_condition && !says_always) alu.condition = Condition::never;
}

void reduce_alu(Instruction& instruction) {
    const bool mul_idle = instruction.mul.op == MulOp::nop;
    if (instruction.add.op == AddOp::nop && mul_idle) instruction.set_flags = false;
    if (instruction.set_flags && !is_used(instruction.add)) instruction.add.condition = Condition::always;
    if (rotates(instruction) && mul_idle) {
        instruction.raddr_b = *small_immediate_code(small_immediate_value(instruction.raddr_b));
    }
    const bool unpacks = instruction.pm ? selects(instruction, Mux::r4)
                                        : selects(instruction, Mux::a) && instruction.raddr_a < file_registers;
    if (!unpacks) instruction.unpack = Unpack::none;
}

Instruction as_written(Instruction instruction) {
    if (waddr::in_both_files(instruction.add.waddr) && waddr::in_both_files(instruction.mul.waddr)) {
        instruction.write_swap = false;
    }
    if (instruction.is_branch()) {
        instruction.branch_unused = 0;
        if (!instruction.branch_register) instruction.raddr_a &= 1;
        return instruction;
    }
    if (instruction.is_alu()) reduce_alu(instruction);
    reduce(instruction.add, instruction.set_flags);
    reduce(instruction.mul, instruction.set_flags && instruction.is_alu() && instruction.add.op == AddOp::nop);
    const std::uint8_t file_a_address = instruction.write_swap ? instruction.mul.waddr : instruction.add.waddr;
    if (instruction.pm ? !is_used(instruction.mul) : file_a_address >= file_registers) instruction.pack = Pack::none;
    if (instruction.pack == Pack::none && instruction.unpack == Unpack::none) instruction.pm = false;
    return instruction;
}

std::string pack_suffix(const Instruction& instruction, bool float_result) {
    const Pack pack = instruction.pack;
    if (pack == Pack::none) return "";
    if (instruction.pm) {
        if (pack == Pack::bytes) return instruction.mul.waddr < file_registers ? ".8888f" : ".8888";
        return fmt::format(".{}{}", name(pack), pack == Pack::saturate_bytes ? "f" : "sf");
    }
    if (pack == Pack::saturate) return ".32s";
    const bool half = name(pack).starts_with("16");
    if (half && float_result) return fmt::format(".{}{}", name(pack), pack < Pack::saturate ? "f" : "");
    return fmt::format(".{}i", name(pack));
}

std::string add_destination(const Instruction& instruction) {
    return write_name(instruction.add_file(), instruction.add.waddr) +
           (pack_is_on_mul(instruction) ? "" : pack_suffix(instruction, info(instruction.add.op).float_result));
}

std::string mul_destination(const Instruction& instruction) {
    return write_name(instruction.mul_file(), instruction.mul.waddr) +
           (pack_is_on_mul(instruction) ? pack_suffix(instruction, info(instruction.mul.op).float_result) : "");
}

template <typename Op>
std::string condition_suffixes(const AluFields<Op>& alu, bool sets_flags) {
    const Condition implied = alu.waddr == waddr::nop && !sets_flags ? Condition::never : Condition::always;
    return (alu.condition == implied ? "" : fmt::format(".{}", name(alu.condition))) + (sets_flags ? ".setf" : "");
}

bool on_both_ports(std::uint8_t address) {
    return address >= file_registers && read_name(File::a, address) == read_name(File::b, address);
}

std::string port_b_text(const Instruction& instruction) {
    if (instruction.has_small_immediate()) {
        const std::uint32_t value = small_immediate_value(instruction.raddr_b);
        if (value + 16 < 32) return std::to_string(static_cast<std::int32_t>(value));
        const auto number = std::bit_cast<float>(value);
        return fmt::format("{}{}", number, number >= 1 ? ".0" : "");
    }
    // A name that both ports have goes to port A unless something else needs that.
    const bool port_a_taken =
        (instruction.raddr_a != raddr::nop || selects(instruction, Mux::a)) && !on_both_ports(instruction.raddr_a);
    if (on_both_ports(instruction.raddr_b) && !port_a_taken) return fmt::format("rb{}", instruction.raddr_b);
    return read_name(File::b, instruction.raddr_b);
}

bool is_constant(const Instruction& instruction, Mux mux) { return mux == Mux::b && instruction.has_small_immediate(); }

std::string operand_text(const Instruction& instruction, Mux mux) {
    if (mux == Mux::b) return port_b_text(instruction);
    std::string text =
        mux == Mux::a ? read_name(File::a, instruction.raddr_a) : fmt::format("r{}", static_cast<int>(mux));
    if (instruction.unpack != Unpack::none && mux == instruction.unpacked_mux()) {
        text += fmt::format(".{}", name(instruction.unpack));
        if (instruction.unpack != Unpack::replicate_d) text += unpacks_to_float(instruction) ? 'f' : 'i';
    }
    return text;
}

/// A rotation is written on the source, or the other way round on the destination.
std::string rotation_text(const Instruction& instruction, bool on_source) {
    if (!rotates(instruction)) return "";
    const int lanes = instruction.raddr_b - rotate_by_r5;
    if (lanes == 0) return on_source ? " << r5" : " >> r5";
    return fmt::format(" {} {}", (lanes <= 8) == on_source ? ">>" : "<<", lanes <= 8 ? lanes : 16 - lanes);
}

template <typename Op>
bool reads_as_move(const Instruction& instruction, const AluFields<Op>& alu, Op copying_op) {
    return alu.op == copying_op && alu.a == alu.b && !is_constant(instruction, alu.a);
}

std::string add_text(const Instruction& instruction) {
    const auto& alu = instruction.add;
    if (!is_used(alu)) return "";
    const bool move = reads_as_move(instruction, alu, AddOp::bit_or);
    const std::string_view mnemonic = alu.op == AddOp::nop ? "anop" : name(alu.op);
    std::string text = fmt::format("{}{} {}", move ? "mov" : mnemonic,
                                   condition_suffixes(alu, instruction.set_flags && alu.op != AddOp::nop),
                                   add_destination(instruction));
    const int operands = move ? 1 : info(alu.op).operands;
    for (int index = 0; index < operands; ++index) text += ", " + operand_text(instruction, index == 0 ? alu.a : alu.b);
    return text;
}

std::string mul_text(const Instruction& instruction) {
    const auto& alu = instruction.mul;
    if (!is_used(alu)) return "";
    const bool move = reads_as_move(instruction, alu, MulOp::v8min);
    std::string text = fmt::format(
        "{}{}{} {}", move && !is_used(instruction.add) && !rotates(instruction) ? "nop; " : "",
        move ? "mov" : name(alu.op), condition_suffixes(alu, instruction.set_flags && instruction.add.op == AddOp::nop),
        mul_destination(instruction));
    if (is_constant(instruction, alu.a) && alu.a == alu.b) text += rotation_text(instruction, false);
    const int operands = move ? 1 : info(alu.op).operands;
    for (int index = 0; index < operands; ++index) {
        const Mux mux = index == 0 ? alu.a : alu.b;
        text += ", " + operand_text(instruction, mux);
        if (!is_constant(instruction, mux)) text += rotation_text(instruction, true);
    }
    return text;
}

std::string alu_text(const Instruction& instruction) {
    std::string text = add_text(instruction);
    append(text, "; ", mul_text(instruction));
    if (instruction.raddr_a != raddr::nop && !selects(instruction, Mux::a)) {
        append(text, "; ", "read " + read_name(File::a, instruction.raddr_a));
    }
    const bool reads_b = instruction.has_small_immediate() ? !rotates(instruction) : instruction.raddr_b != raddr::nop;
    if (reads_b && !selects(instruction, Mux::b)) append(text, "; ", "read " + port_b_text(instruction));
    append(text, "; ", name(instruction.signal));
    return text.empty() ? "nop" : text;
}

std::string number_text(std::uint32_t value) {
    return value + 256 <= 512 ? std::to_string(static_cast<std::int32_t>(value)) : fmt::format("{:#x}", value);
}

std::string load_text(const Instruction& instruction) {
    std::string_view mnemonic = name(instruction.load_kind);
    std::string value;
    if (instruction.is_semaphore()) {
        mnemonic = instruction.semaphore_acquires() ? "sacq" : "srel";
        value = number_text(instruction.immediate & ~16U);
    } else if (instruction.load_kind == LoadKind::word) {
        value = number_text(instruction.immediate);
    } else {
        for (std::uint32_t lane = 0; lane < lane_count; ++lane) {
            append(value, ",", number_text(loaded_value(instruction.load_kind, instruction.immediate, lane)));
        }
        value = "[" + value + "]";
    }
    std::string text = fmt::format("{}{} {}", mnemonic, condition_suffixes(instruction.add, instruction.set_flags),
                                   add_destination(instruction));
    if (is_used(instruction.mul))
        text += ", " + mul_destination(instruction) + condition_suffixes(instruction.mul, false);
    return text + ", " + value;
}

std::string branch_text(const Instruction& instruction, std::string_view target) {
    std::string text = instruction.branch_relative ? "brr" : "bra";
    if (instruction.branch_condition != BranchCondition::always) append(text, ".", name(instruction.branch_condition));
    if (instruction.sets_flags()) text += ".setf";
    text += " " + write_name(instruction.add_file(), instruction.add.waddr);
    const bool two_links = instruction.mul.waddr != waddr::nop;
    if (two_links) text += ", " + write_name(instruction.mul_file(), instruction.mul.waddr);
    if (instruction.branch_register) {
        text += ", " + read_name(File::a, instruction.raddr_a);
        if (instruction.immediate == 0 && !two_links && target.empty()) return text;
    } else if (two_links) {
        text += ", -";
    }
    if (!instruction.branch_relative) return fmt::format("{}, {:#x}", text, instruction.immediate);
    if (!target.empty()) return fmt::format("{}, r:{}", text, target);
    return fmt::format("{}, {}", text, static_cast<std::int32_t>(instruction.immediate));
}

std::string unwritten_fields(const Instruction& written, std::uint64_t word) {
    const std::uint64_t assembled = encode(written);
    if (assembled == word) return "";
    std::string text;
    for (const Field& field : fields_of(written)) {
        if (field.in(word) != field.in(assembled)) append(text, ", ", fmt::format("{}={}", field.name, field.in(word)));
    }
    return " {" + text + "}";
}

}  // namespace

std::string disassemble(std::uint64_t word, std::string_view target) {
    const Instruction instruction = decode(word);
    if (undefined_encoding(instruction)) return fmt::format(".long {:#018x}", word);
    const Instruction written = as_written(instruction);
    const std::string text = written.is_branch() ? branch_text(written, target)
                             : written.is_load() ? load_text(written)
                                                 : alu_text(written);
    return text + unwritten_fields(written, word);
}

}  // namespace qpulab::isa
