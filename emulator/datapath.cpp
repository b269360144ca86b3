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

/// A register as it was before the previous instruction.
const Lanes& before_last_write(Slot slot, const Registers& registers, const Pipeline& pipeline) {
    for (const Pipeline::Overwritten& old : pipeline.overwritten) {
        if (old.slot == slot) return old.value;
    }
    return registers[slot];
}

unsigned rotation_distance(const Instruction& instruction, const Registers& registers, const Pipeline& pipeline) {
    const unsigned distance = instruction.raddr_b - isa::rotate_by_r5;
    return distance != 0 ? distance : before_last_write(Slot::r5, registers, pipeline)[0];
}

/// The quads run in turn, so a lower one reads a higher one before the previous instruction has written it.
constexpr bool arrives_late(unsigned from, unsigned lane) { return from / 4 > lane / 4; }

constexpr Slot accumulator(Mux mux) { return Slot::r0 + static_cast<unsigned>(mux); }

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

private:
    Lanes read_port(File port) {
        Pipeline::Quad& last = pipeline_.ports[static_cast<std::size_t>(port)];
        const Slot source = port_source(instruction_, port);
        if (source == Slot::none) return repeat(last);
        const Lanes& value = before_last_write(source, registers_, pipeline_);
        std::copy(value.begin() + 12, value.end(), last.begin());
        return value;
    }

    [[nodiscard]] Lanes select(Mux mux) const {
        Lanes value = mux >= Mux::a ? ports_[mux == Mux::a ? 0 : 1] : registers_[accumulator(mux)];
        if (instruction_.unpack != isa::Unpack::none && mux == instruction_.unpacked_mux()) {
            const bool to_float = isa::unpacks_to_float(instruction_);
            for (std::uint32_t& word : value) word = unpack(instruction_.unpack, to_float, word);
        }
        return value;
    }

    [[nodiscard]] Lanes rotated(Mux mux) const {
        const unsigned distance = rotation_distance(instruction_, registers_, pipeline_);
        const Lanes current = select(mux);
        Lanes result{};
        for (unsigned lane = 0; lane < lane_count; ++lane) {
            const unsigned from = rotation_source(mux, distance, lane);
            result[lane] = arrives_late(from, lane) ? before_last_write(accumulator(mux), registers_, pipeline_)[from]
                                                    : current[from];
        }
        return result;
    }

    template <typename Op>
    static AluResults run(const isa::AluFields<Op>& alu, const Lanes& a, const Lanes& b) {
        AluResults results;
        if (alu.op == Op::nop) return results;
        for (unsigned lane = 0; lane < lane_count; ++lane) results[lane] = compute(alu.op, a[lane], b[lane]);
        return results;
    }

    const Instruction& instruction_;
    const Registers& registers_;
    Pipeline& pipeline_;
    std::array<Lanes, 2> ports_;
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
    if (isa::is_packed(instruction, alu)) {
        const Packing of_file_a = isa::info(alu.op).float_result ? Packing::floating : Packing::integer;
        write.packing = instruction.pm ? Packing::colour : of_file_a;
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

/// The lanes of an ALU's result that have any effect, its condition apart.
template <typename Op>
LaneMask lanes_taken(const Instruction& instruction, const isa::AluFields<Op>& alu) {
    namespace waddr = isa::waddr;
    constexpr bool is_mul = std::is_same_v<Op, isa::MulOp>;
    constexpr LaneMask first_of_each_quad = 0x1111;
    if (alu.op == Op::nop || alu.condition == isa::Condition::never) return 0;
    if (instruction.set_flags && (!is_mul || instruction.add.op == isa::AddOp::nop)) return all_lanes;
    switch (alu.waddr) {
        case waddr::nop:
            return 0;
        case waddr::r5quad:
            return (is_mul ? instruction.mul_file() : instruction.add_file()) == File::a ? first_of_each_quad : 1;
        case waddr::tmu_noswap:
        case waddr::irq:
        case waddr::unif_addr:
        case waddr::vr_setup:
        case waddr::vr_addr:
            return 1;
        case waddr::mutex:
            return 0;
        default:
            return all_lanes;
    }
}

bool uses_unmapped_port(const Instruction& instruction, File port) {
    const Mux mux = port == File::a ? Mux::a : Mux::b;
    return port_source(instruction, port) == Slot::none &&
           ((isa::selects(instruction.add, mux) && lanes_taken(instruction, instruction.add) != 0) ||
            (isa::selects(instruction.mul, mux) && lanes_taken(instruction, instruction.mul) != 0));
}

/// The lanes of an operand that do not have what the previous instruction wrote.
LaneMask outdated_operand(const Instruction& instruction, Mux mux, bool is_rotated, const Registers& registers,
                          const Pipeline& pipeline) {
    const bool is_port = mux >= Mux::a;
    if (!is_port && !is_rotated) return 0;
    const Slot slot = operand_source(instruction, mux);
    LaneMask written = 0;
    for (const Pipeline::Overwritten& old : pipeline.overwritten) {
        if (old.slot == slot && slot != Slot::none) written |= old.lanes;
    }
    if (!is_rotated || written == 0) return written;
    const unsigned distance = rotation_distance(instruction, registers, pipeline);
    LaneMask outdated = 0;
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        const unsigned from = rotation_source(mux, distance, lane);
        if (has_lane(written, from) && (is_port || arrives_late(from, lane))) outdated |= 1U << lane;
    }
    return outdated;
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

LaneMask outdated_lanes(const Instruction& instruction, const Registers& registers, const Pipeline& pipeline) {
    const auto of_alu = [&](const auto& alu, bool is_rotated) -> LaneMask {
        LaneMask outdated = outdated_operand(instruction, alu.a, is_rotated, registers, pipeline);
        if (isa::info(alu.op).operands == 2 && alu.b != alu.a) {
            outdated |= outdated_operand(instruction, alu.b, is_rotated, registers, pipeline);
        }
        outdated &= lanes_taken(instruction, alu);
        return outdated == 0 ? 0 : outdated & registers.lanes_where(alu.condition);
    };
    return of_alu(instruction.add, false) | of_alu(instruction.mul, isa::rotates(instruction));
}

void execute(const Instruction& instruction, Registers& registers, Pipeline& pipeline) {
    AluResults add_results;
    AluResults mul_results;
    if (instruction.is_load()) {
        for (unsigned lane = 0; lane < lane_count; ++lane) {
            add_results[lane].value = isa::loaded_value(instruction.load_kind, instruction.immediate, lane);
        }
        mul_results = add_results;
    } else {
        Computation computation(instruction, registers, pipeline);
        add_results = computation.add();
        mul_results = computation.mul();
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

    if (!instruction.set_flags) return;
    if (instruction.add_gives_flags()) {
        set_flags(add_results, add_write.lanes, registers);
    } else if (mul_is_active(instruction)) {
        set_flags(mul_results, mul_write.lanes, registers);
    }
}

void write_link(const Instruction& branch, Address link, Registers& registers) {
    const AluResults results = without_carry(broadcast(link));
    commit({branch.add_file(), branch.add.waddr, Slot::add_output, all_lanes}, results, registers);
    commit({branch.mul_file(), branch.mul.waddr, Slot::mul_output, all_lanes}, results, registers);
    if (branch.sets_flags()) set_flags(results, all_lanes, registers);
}

}  // namespace qpulab::emulator
