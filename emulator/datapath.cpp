#include "emulator/datapath.h"

#include <algorithm>
#include <bit>

#include "emulator/alu.h"
#include "isa/operations.h"

namespace qpulab::emulator {
namespace {

using isa::File;
using isa::Instruction;
using isa::Mux;

using AluResults = std::array<AluResult, lane_count>;

/// What a unit receives from a lane whose condition failed.
constexpr std::uint32_t masked_garbage = 0xdeadbeec;

constexpr bool has_lane(LaneMask mask, unsigned lane) { return (mask >> lane & 1) != 0; }

struct Operand {
    Lanes value{};
    LaneMask outdated = 0;
};

/// A register as it was before the previous instruction.
Operand before_last_write(Slot slot, const Registers& registers, const Pipeline& pipeline) {
    Operand operand{registers[slot]};
    for (const Pipeline::Overwritten& old : pipeline.overwritten) {
        if (old.slot == slot) operand = {old.value, static_cast<LaneMask>(operand.outdated | old.lanes)};
    }
    return operand;
}

Lanes repeat(const Pipeline::Quad& quad) {
    Lanes lanes{};
    for (unsigned lane = 0; lane < lane_count; ++lane) lanes[lane] = quad[lane % 4];
    return lanes;
}

AluResults without_carry(const Lanes& values) {
    AluResults results;
    for (unsigned lane = 0; lane < lane_count; ++lane) results[lane].value = values[lane];
    return results;
}

/// The first half of an instruction: all that is read, and both results.
class Computation {
public:
    Computation(const Instruction& instruction, const Registers& registers, Pipeline& pipeline)
        : instruction_(instruction),
          registers_(registers),
          pipeline_(pipeline),
          ports_{read_port(File::a), read_port(File::b)} {}

    AluResults add() {
        const auto& alu = instruction_.add;
        return run(alu, select(alu.a), select(alu.b));
    }

    AluResults mul() {
        const auto& alu = instruction_.mul;
        if (alu.op == isa::MulOp::nop) return without_carry(repeat(pipeline_.mul));
        const AluResults results = isa::rotates(instruction_) ? run(alu, rotated(alu.a), rotated(alu.b))
                                                              : run(alu, select(alu.a), select(alu.b));
        for (unsigned lane = 0; lane < 4; ++lane) pipeline_.mul[lane] = results[12 + lane].value;
        return results;
    }

    [[nodiscard]] LaneMask outdated() const { return outdated_; }

private:
    Operand read_port(File port) {
        Pipeline::Quad& last = pipeline_.ports[static_cast<std::size_t>(port)];
        const Slot source = port_source(instruction_, port);
        if (source == Slot::none) return {repeat(last)};
        const Operand operand = before_last_write(source, registers_, pipeline_);
        std::copy(operand.value.begin() + 12, operand.value.end(), last.begin());
        return operand;
    }

    [[nodiscard]] Operand select(Mux mux) const {
        Operand operand =
            mux >= Mux::a ? ports_[mux == Mux::a ? 0 : 1] : Operand{registers_[Slot::r0 + static_cast<unsigned>(mux)]};
        if (instruction_.unpack != isa::Unpack::none && mux == (instruction_.pm ? Mux::r4 : Mux::a)) {
            const bool to_float = isa::unpacks_to_float(instruction_);
            for (std::uint32_t& word : operand.value) word = unpack(instruction_.unpack, to_float, word);
        }
        return operand;
    }

    /// Only r0 to r3 rotate across quads. The quads run in turn, so a lower one reads a higher one before the
    /// previous instruction has written it.
    [[nodiscard]] Operand rotated(Mux mux) const {
        unsigned distance = instruction_.raddr_b - isa::rotate_by_r5;
        Operand result;
        if (distance == 0) {
            const Operand r5 = before_last_write(Slot::r5, registers_, pipeline_);
            distance = r5.value[0];
            if (r5.outdated != 0) result.outdated = all_lanes;
        }
        const bool whole = mux < Mux::r4;
        const Operand current = select(mux);
        const Operand earlier =
            whole ? before_last_write(Slot::r0 + static_cast<unsigned>(mux), registers_, pipeline_) : current;
        for (unsigned lane = 0; lane < lane_count; ++lane) {
            const unsigned from = whole ? (lane - distance) & 15 : (lane & 12) + ((lane - distance) & 3);
            const Operand& source = from / 4 > lane / 4 ? earlier : current;
            result.value[lane] = source.value[from];
            if (has_lane(source.outdated, from)) result.outdated |= 1U << lane;
        }
        return result;
    }

    template <typename Op>
    AluResults run(const isa::AluFields<Op>& alu, const Operand& a, const Operand& b) {
        AluResults results;
        const unsigned operands = isa::info(alu.op).operands;
        if (operands == 0) return results;
        for (unsigned lane = 0; lane < lane_count; ++lane)
            results[lane] = compute(alu.op, a.value[lane], b.value[lane]);
        outdated_ |= (a.outdated | (operands == 2 ? b.outdated : 0)) & registers_.lanes_where(alu.condition);
        return results;
    }

    const Instruction& instruction_;
    const Registers& registers_;
    Pipeline& pipeline_;
    std::array<Operand, 2> ports_;
    LaneMask outdated_ = 0;
};

enum class Packing : std::uint8_t { none, integer, floating, colour };

/// One ALU's way to its destination.
struct Write {
    File file;
    std::uint8_t address;
    Slot unit_output;
    LaneMask lanes;
    Packing packing = Packing::none;
    isa::Pack mode = isa::Pack::none;
};

std::uint32_t packed(const Write& write, AluResult result, std::uint32_t old) {
    if (write.packing == Packing::none) return result.value;
    if (write.packing == Packing::colour) return pack_colour(write.mode, result.value, old);
    return pack(write.mode, write.packing == Packing::floating, result, old);
}

void commit(const Write& write, const AluResults& results, Registers& registers) {
    Slot target = write_target(write.file, write.address);
    if (target == Slot::discard) return;
    if (target == Slot::none) {
        target = write.unit_output;
        registers[target] = broadcast(masked_garbage);
    }
    // Some registers copy one lane to several, and follow that lane's condition.
    const bool is_replicated = target == Slot::rev_flag || (target == Slot::r5 && write.file == File::b);
    const unsigned source_bits = is_replicated ? 0 : target == Slot::r5 ? 12 : 15;
    const std::uint32_t width = target == Slot::ms_flags ? 15 : target == Slot::rev_flag ? 1 : ~0U;
    Lanes& lanes = registers[target];
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        const unsigned from = lane & source_bits;
        if (has_lane(write.lanes, from)) lanes[lane] = packed(write, results[from], lanes[lane]) & width;
    }
}

template <typename Op>
Write write_of(const Instruction& instruction, const isa::AluFields<Op>& alu, const Registers& registers) {
    constexpr bool is_mul = std::is_same_v<Op, isa::MulOp>;
    Write write{.file = is_mul ? instruction.mul_file() : instruction.add_file(),
                .address = alu.waddr,
                .unit_output = is_mul ? Slot::mul_output : Slot::add_output,
                .lanes = registers.lanes_where(alu.condition),
                .mode = instruction.pack};
    if (instruction.pm) {
        if (is_mul) write.packing = Packing::colour;
    } else if (write.file == File::a && alu.waddr < isa::file_registers) {
        write.packing = isa::info(alu.op).float_result ? Packing::floating : Packing::integer;
    }
    return write;
}

void set_flags(const AluResults& results, LaneMask lanes, Registers& registers) {
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        if (!has_lane(lanes, lane)) continue;
        registers[Slot::zero][lane] = results[lane].value == 0 ? ~0U : 0;
        registers[Slot::negative][lane] = (results[lane].value & sign_bit) != 0 ? ~0U : 0;
        registers[Slot::carry][lane] = results[lane].carry ? ~0U : 0;
    }
}

template <typename Op>
bool result_is_used(const Instruction& instruction, const isa::AluFields<Op>& alu) {
    return alu.condition != isa::Condition::never && (alu.waddr != isa::waddr::nop || instruction.set_flags);
}

bool uses_unmapped_port(const Instruction& instruction, File port) {
    const Mux mux = port == File::a ? Mux::a : Mux::b;
    return port_source(instruction, port) == Slot::none &&
           ((isa::selects(instruction.add, mux) && result_is_used(instruction, instruction.add)) ||
            (isa::selects(instruction.mul, mux) && result_is_used(instruction, instruction.mul)));
}

}  // namespace

bool add_is_active(const Instruction& instruction) {
    return instruction.add.condition != isa::Condition::never &&
           (instruction.is_load() || instruction.add.op != isa::AddOp::nop);
}

bool mul_is_active(const Instruction& instruction) {
    return instruction.mul.condition != isa::Condition::never &&
           (instruction.is_load() || instruction.mul.op != isa::MulOp::nop || instruction.mul.waddr != isa::waddr::nop);
}

bool uses_pipeline_quirk(const Instruction& instruction) {
    if (instruction.add.waddr == isa::waddr::ms_flags || instruction.mul.waddr == isa::waddr::ms_flags) return true;
    if (!instruction.is_alu()) return false;
    if (instruction.mul.op == isa::MulOp::nop && mul_is_active(instruction)) return true;
    return uses_unmapped_port(instruction, File::a) || uses_unmapped_port(instruction, File::b);
}

void remember_targets(const Instruction& instruction, const Registers& registers, Pipeline& pipeline) {
    const auto remember = [&](Pipeline::Overwritten& old, bool active, File file, const auto& alu) {
        old.slot = active || instruction.is_branch() ? write_target(file, alu.waddr) : Slot::none;
        if (old.slot == Slot::none || old.slot == Slot::discard) return;
        old.value = registers[old.slot];
        old.lanes = instruction.is_branch() ? (registers.holds(instruction.branch_condition) ? all_lanes : 0)
                                            : registers.lanes_where(alu.condition);
    };
    remember(pipeline.overwritten[0], add_is_active(instruction), instruction.add_file(), instruction.add);
    remember(pipeline.overwritten[1], mul_is_active(instruction), instruction.mul_file(), instruction.mul);
}

LaneMask execute(const Instruction& instruction, Registers& registers, Pipeline& pipeline) {
    AluResults add_results;
    AluResults mul_results;
    LaneMask outdated = 0;
    if (instruction.is_load()) {
        for (unsigned lane = 0; lane < lane_count; ++lane) {
            add_results[lane].value = isa::loaded_value(instruction.load_kind, instruction.immediate, lane);
        }
        mul_results = add_results;
    } else {
        Computation computation(instruction, registers, pipeline);
        add_results = computation.add();
        mul_results = computation.mul();
        outdated = computation.outdated();
    }

    remember_targets(instruction, registers, pipeline);
    const Write add_write = write_of(instruction, instruction.add, registers);
    const Write mul_write = write_of(instruction, instruction.mul, registers);
    if (add_is_active(instruction)) {
        commit(add_write, add_results, registers);
        if (tests_flag(instruction.add.condition)) registers.conditional_lanes += std::popcount(add_write.lanes);
    }
    if (mul_is_active(instruction)) {
        commit(mul_write, mul_results, registers);
        if (tests_flag(instruction.mul.condition)) registers.conditional_lanes += std::popcount(mul_write.lanes);
    }

    if (!instruction.set_flags) return outdated;
    if (instruction.is_load() ? add_is_active(instruction) : instruction.add.op != isa::AddOp::nop) {
        set_flags(add_results, add_write.lanes, registers);
    } else if (mul_is_active(instruction)) {
        set_flags(mul_results, mul_write.lanes, registers);
    }
    return outdated;
}

void write_link(const Instruction& branch, Address link, Registers& registers) {
    const AluResults results = without_carry(broadcast(link));
    commit({branch.add_file(), branch.add.waddr, Slot::add_output, all_lanes}, results, registers);
    commit({branch.mul_file(), branch.mul.waddr, Slot::mul_output, all_lanes}, results, registers);
    if (branch.sets_flags()) set_flags(results, all_lanes, registers);
}

}  // namespace qpulab::emulator
