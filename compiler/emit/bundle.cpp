#include "compiler/emit/bundle.h"

#include <algorithm>
#include <utility>

#include "compiler/emit/turns.h"
#include "compiler/mir/machine.h"
#include "compiler/mir/ports.h"
#include "isa/operations.h"

namespace qpulab::emit {
namespace {

using namespace mir;
using isa::File;

template <typename Op, std::size_t count>
Op find_operation(const std::array<isa::OperationInfo, count>& table, std::string_view name) {
    return static_cast<Op>(std::ranges::find(table, name, &isa::OperationInfo::name) - table.begin());
}

isa::AddOp operation_of(const isa::AluFields<isa::AddOp>& /*alu*/, Opcode opcode) {
    if (opcode == Opcode::mov) return isa::AddOp::bit_or;
    if (opcode == Opcode::v8adds) return isa::AddOp::v8adds;
    if (opcode == Opcode::v8subs) return isa::AddOp::v8subs;
    return find_operation<isa::AddOp>(isa::add_operations, info(opcode).name);
}

isa::MulOp operation_of(const isa::AluFields<isa::MulOp>& /*alu*/, Opcode opcode) {
    if (opcode == Opcode::mov || opcode == Opcode::rotate) return isa::MulOp::v8min;
    return find_operation<isa::MulOp>(isa::mul_operations, info(opcode).name);
}

std::uint8_t address_of(Location location) {
    if (location == r5) return isa::waddr::r5rep;
    if (location.is_accumulator()) return isa::waddr::r0 + location.index;
    if (location.is_port()) return info(location.port()).address;
    return location.is_in_a_file() ? location.index : isa::waddr::nop;
}

std::optional<File> file_to_write(Location location) { return location == r5 ? File::b : file_of(location); }

bool loads_immediate(const Instruction& operation) {
    return operation.opcode == Opcode::mov && operation.operands[0].is_constant() &&
           !is_small_immediate(operation.operands[0]);
}

/// Fills in one machine instruction. The first claim that fails gives the reason.
class Encoder {
public:
    template <typename Op>
    void use_alu(isa::AluFields<Op>& alu, const Instruction& operation, File unswapped) {
        const auto& [a, b] = operation.operands;
        alu.op = operation_of(alu, operation.opcode);
        alu.condition = operation.condition;
        alu.waddr = address_of(operation.result.location);
        if (const auto file = file_to_write(operation.result.location)) {
            claim(swap_, *file != unswapped, "both results go to the same file");
        }
        alu.b = alu.a = read(a);
        if (operation.opcode == Opcode::rotate) {
            use_small_immediate(isa::rotation_code(b.is_constant() ? b.number : 0));
        } else if (b.exists()) {
            alu.b = read(b);
        }
        encoded.set_flags |= operation.sets_flags;
    }

    void send(isa::Signal signal) { claim(signal_, signal, "a small immediate leaves no room for a signal"); }

    std::variant<isa::Instruction, std::string_view> finish() {
        if (!refusal_.empty()) return refusal_;
        encoded.signal = signal_.value_or(isa::Signal::none);
        encoded.write_swap = swap_.value_or(false);
        encoded.raddr_a = port_a_.value_or(isa::raddr::nop);
        encoded.raddr_b = port_b_.value_or(isa::raddr::nop) & ~immediate_mark;
        return encoded;
    }

    isa::Instruction encoded;
    File file_for_either = File::a;  ///< The read port for an address that both spaces have.

private:
    static constexpr std::uint8_t immediate_mark = 0x80;

    template <typename T>
    void claim(std::optional<T>& field, T value, std::string_view reason) {
        if (field.value_or(value) != value && refusal_.empty()) refusal_ = reason;
        field = value;
    }

    void use_port_b(std::uint8_t address) { claim(port_b_, address, "both need the file B read port"); }

    void use_small_immediate(std::uint8_t code) {
        use_port_b(code | immediate_mark);
        send(isa::Signal::small_immediate);
    }

    isa::Mux read(const Operand& operand) {
        const Location location = operand.location;
        if (location.is_accumulator()) return static_cast<isa::Mux>(location.index);
        if (operand.is_constant()) {
            if (!is_small_immediate(operand)) refusal_ = "only `mov` takes a constant that is no small immediate";
            use_small_immediate(isa::small_immediate_code(operand.number).value_or(0));
        } else if (file_of(location).value_or(file_for_either) == File::b) {
            use_port_b(address_of(location));
        } else {
            claim(port_a_, address_of(location), "both need the file A read port");
            return isa::Mux::a;
        }
        return isa::Mux::b;
    }

    std::optional<isa::Signal> signal_;
    std::optional<bool> swap_;
    std::optional<std::uint8_t> port_a_;
    std::optional<std::uint8_t> port_b_;
    std::string_view refusal_;
};

struct Assignment {
    const Instruction* on_add = nullptr;
    const Instruction* on_mul = nullptr;
    const Instruction* signal = nullptr;

    [[nodiscard]] bool suits_the_alus() const {
        // The flags come from the add ALU unless it is idle.
        return (on_add == nullptr || info(on_add->opcode).unit != Unit::mul_alu) &&
               (on_mul == nullptr ||
                (info(on_mul->opcode).unit != Unit::add_alu && (!on_mul->sets_flags || on_add == nullptr)));
    }

    [[nodiscard]] std::variant<isa::Instruction, std::string_view> encode(File file_for_either) const {
        Encoder encoder;
        encoder.file_for_either = file_for_either;
        if (on_add != nullptr) encoder.use_alu(encoder.encoded.add, *on_add, File::a);
        if (on_mul != nullptr) encoder.use_alu(encoder.encoded.mul, *on_mul, File::b);
        if (signal != nullptr) encoder.send(signal->immediate == 0 ? isa::Signal::ldtmu0 : isa::Signal::ldtmu1);
        return encoder.finish();
    }
};

std::optional<isa::Instruction> encode_whole_instruction(const Instruction& operation) {
    const Location result = operation.result.location;
    const std::uint32_t constant = operation.operands[0].number;
    if (operation.opcode == Opcode::nop) return isa::Instruction{};
    if (operation.opcode == Opcode::switch_turn) return call_to_switch_turns();
    if (is_semaphore(operation.opcode))
        return isa::make_semaphore(constant, operation.opcode == Opcode::semaphore_acquire);
    if (!loads_immediate(operation)) return std::nullopt;
    return isa::make_load(file_to_write(result).value_or(File::a), address_of(result), constant, operation.condition);
}

}  // namespace

bool reaches_a_unit(const Instruction& operation) {
    const auto is_unit = [](const Operand& operand) {
        return operand.location.is_port() && operand.location.port() > Port::lane &&
               operand.location.port() != Port::uniform_address;
    };
    return operation.opcode == Opcode::ldtmu || is_unit(operation.result) ||
           std::ranges::any_of(operation.operands, is_unit);
}

bool uses_uniforms(const Instruction& operation) {
    return operation.result == Operand::of(Port::uniform_address) || operation.uses_stream();
}

std::vector<Bundle> bundles_of(const Block& block, std::size_t most) {
    std::vector<Bundle> bundles;
    for (const Instruction& operation : Bundle(block.instructions).first(block.instructions.size() - 1)) {
        if (operation.is_paired) {
            bundles.back() = {bundles.back().data(), bundles.back().size() + 1};
        } else if (bundles.size() == most) {
            break;
        } else {
            bundles.emplace_back(&operation, 1);
        }
    }
    return bundles;
}

void unbundle(Block& block) {
    std::erase_if(block.instructions, [](const Instruction& operation) { return operation.opcode == Opcode::nop; });
    for (Instruction& operation : block.instructions) operation.is_paired = false;
    block.terminator().immediate = 0;
}

bool falls_through(const Function& function, BlockId block) {
    const std::vector<BlockId>& successors = function.blocks[block].successors;
    return successors.size() == 1 && successors[0] == block + 1;
}

std::variant<isa::Instruction, std::string_view> encode_bundle(Bundle bundle) {
    Assignment assignment;
    for (const Instruction& operation : bundle) {
        if (const auto whole = encode_whole_instruction(operation)) {
            if (bundle.size() == 1) return *whole;
            return "a load immediate or a semaphore takes a whole instruction";
        }
        const Instruction*& alu = assignment.on_add == nullptr ? assignment.on_add : assignment.on_mul;
        const Instruction*& place = operation.opcode == Opcode::ldtmu ? assignment.signal : alu;
        if (std::exchange(place, &operation) != nullptr) return "the instruction is full";
    }
    if (std::ranges::count_if(bundle, uses_uniforms) > 1) return "both use the uniform stream";
    if (std::ranges::count_if(bundle, reaches_a_unit) > 1)
        return "an instruction can reach only one of the TMU, SFU and VPM";

    std::variant<isa::Instruction, std::string_view> outcome = "both need the same ALU";
    for (int arrangement = 0; arrangement < 2; ++arrangement, std::swap(assignment.on_add, assignment.on_mul)) {
        if (!assignment.suits_the_alus()) continue;
        for (const File file_for_either : {File::a, File::b}) {
            outcome = assignment.encode(file_for_either);
            if (std::holds_alternative<isa::Instruction>(outcome)) return outcome;
        }
    }
    return outcome;
}

}  // namespace qpulab::emit
