#include "isa/restrictions.h"

#include <fmt/core.h>

#include <array>
#include <bit>

#include "isa/accesses.h"
#include "isa/operations.h"

namespace qpulab::isa {
namespace {

constexpr std::array<std::string_view, 19> rules{
    "a register of file A or B must not be read by the instruction after the one that writes it",
    "the two instructions after an SFU write must not read r4, load it or write to the SFU",
    "a rotation by r5 must not follow a write of r5",
    "a rotation must not follow a write of the accumulator that it rotates",
    "an instruction can make only one TMU, SFU, mutex, semaphore or tile buffer access",
    "a semaphore instruction must not write to a TMU, the SFU or the tile buffer",
    "the two ALUs must not write the same accumulator or I/O register",
    "a write to a TMU or the VPM must not be conditional",
    "the two instructions after a write of unif_addr must not read a uniform",
    "an instruction that writes a texture parameter must not read a uniform",
    "a TMU write must come at least three instructions after a write of tmu_noswap",
    "two branches must have at least two other instructions between them",
    "the instruction that ends the program must not write to file A or B",
    "the last three instructions must not touch ra14 or rb14",
    "the last three instructions must not read a uniform or varying, nor access the VPM, VDR or VDW",
    "an instruction can make only one VPM access, or one read and one write of vpm, and no TMU load beside it",
    "a program must read exactly as many VPM vectors as it requests",
    "a QPU must not have more than four lookups outstanding on one TMU",
    "a shader must not wait for the scoreboard in its first two instructions, write tlbz in its last, or read "
    "ms_flags in the two after a write of tlbz",
};

/// The bits of Footprint::events.
enum Event : std::uint8_t {
    breaks_rule_alone,  // Always forbidden.
    uses_r4,
    rotates_by_r5,
    rotates_r0,  // And r1 to r3.
    takes_uniform = rotates_r0 + 4,
    writes_tmu,
    branches,
    touches_14,
    touches_io,
    waits_for_scoreboard,
    writes_tlbz,
    reads_ms_flags,
    event_count,
};

constexpr std::array<Restriction, event_count> restriction_of_event{
    Restriction{},
    Restriction::sfu_latency,
    Restriction::rotate_by_new_r5,
    Restriction::rotate_new_accumulator,
    Restriction::rotate_new_accumulator,
    Restriction::rotate_new_accumulator,
    Restriction::rotate_new_accumulator,
    Restriction::uniform_after_address,
    Restriction::tmu_after_noswap,
    Restriction::branch_distance,
    Restriction::end_touches_14,
    Restriction::end_touches_io,
    Restriction::fragment_shader,
    Restriction::fragment_shader,
    Restriction::fragment_shader,
};

constexpr std::uint64_t bit(int index, bool set = true) { return std::uint64_t{set} << index; }
constexpr std::uint64_t for_second(std::uint64_t events) { return events << 16; }
constexpr std::uint64_t for_next_two(std::uint64_t events) { return events | for_second(events); }

constexpr std::uint64_t register_bit(File file, std::uint8_t address) {
    return address < file_registers ? bit(address + (file == File::b ? file_registers : 0)) : 0;
}

constexpr Mux port(File file) { return file == File::a ? Mux::a : Mux::b; }
constexpr bool is_conditional(Condition condition) { return condition > Condition::always; }
constexpr bool is_texture_parameter(std::uint8_t address) { return waddr::is_tmu(address) && address % 4 != 0; }
constexpr bool is_coupled_unit(std::uint8_t address) {
    return waddr::is_tmu(address) || waddr::is_sfu(address) || waddr::is_tile_buffer(address);
}

int vpm_accesses(const Instruction& instruction) {
    const std::uint8_t a = read_address(instruction, File::a);
    const std::uint8_t b = read_address(instruction, File::b);
    const bool one_read = a == raddr::vpm && b == raddr::vpm;
    return count_writes(instruction, waddr::is_vpm) + (waddr::is_vpm(a) ? 1 : 0) +
           (waddr::is_vpm(b) && !one_read ? 1 : 0);
}

std::uint64_t events_of(const Instruction& instruction) {
    std::uint64_t events = 0;
    if (rotates(instruction)) {
        events |= bit(rotates_by_r5, instruction.raddr_b == rotate_by_r5 && instruction.mul.op != MulOp::nop);
        for (int index = 0; index < 4; ++index) {
            events |= bit(rotates_r0 + index, selects(instruction.mul, static_cast<Mux>(index)));
        }
    }
    const bool reads_uniform = reads_address(instruction, raddr::unif);
    return events |
           bit(uses_r4, selects(instruction, Mux::r4) || loads_r4(instruction) ||
                            count_writes(instruction, waddr::is_sfu) != 0) |
           bit(takes_uniform, reads_uniform || count_writes(instruction, is_texture_parameter) != 0) |
           bit(writes_tmu, count_writes(instruction, waddr::is_tmu) != 0) | bit(branches, instruction.is_branch()) |
           bit(touches_14, reads_address(instruction, 14) || writes_address(instruction, 14)) |
           bit(touches_io, reads_uniform || reads_address(instruction, raddr::vary) || vpm_accesses(instruction) != 0) |
           bit(waits_for_scoreboard, instruction.signal == Signal::sbwait) |
           bit(writes_tlbz, writes_address(instruction, waddr::tlbz)) |
           bit(reads_ms_flags, read_address(instruction, File::a) == raddr::ms_flags);
}

std::uint64_t forbidden_after_write(std::uint8_t address) {
    if (waddr::is_accumulator(address)) return bit(rotates_r0 + address - waddr::r0);
    if (waddr::is_sfu(address)) return for_next_two(bit(uses_r4));
    switch (address) {
        case waddr::r5rep:
            return bit(rotates_by_r5);
        case waddr::unif_addr:
            return for_next_two(bit(takes_uniform));
        case waddr::tmu_noswap:
            return for_next_two(bit(writes_tmu));
        case waddr::tlbz:
            return for_next_two(bit(reads_ms_flags));
        default:
            return 0;
    }
}

std::uint64_t forbidden_after(const Instruction& instruction) {
    std::uint64_t forbids = bit(breaks_rule_alone);
    for (const Write& write : writes_of(instruction)) forbids |= forbidden_after_write(write.address);
    if (instruction.is_branch()) forbids |= for_next_two(bit(branches));
    if (instruction.ends_program()) {
        forbids |= for_next_two(bit(touches_14) | bit(touches_io)) | for_second(bit(writes_tlbz));
    }
    return forbids;
}

/// Both ALUs move one operand to one accumulator, so they cannot disagree. py-videocore ends every program so.
bool copies_twice(const Instruction& instruction) {
    const auto& add = instruction.add;
    const auto& mul = instruction.mul;
    return waddr::is_accumulator(add.waddr) && add.op == AddOp::bit_or && mul.op == MulOp::v8min && add.a == add.b &&
           mul.a == add.a && mul.b == add.a && !rotates(instruction) && !instruction.pm;
}

bool writes_collide(const Instruction& instruction) {
    const auto [add, mul] = writes_of(instruction);
    if (add.address != mul.address || add.address == waddr::nop || copies_twice(instruction)) return false;
    if (waddr::is_accumulator(add.address) || add.address == waddr::r5rep) {
        return add.condition != opposite(mul.condition);
    }
    return waddr::in_both_files(add.address) || add.address == waddr::unif_addr;
}

bool requests_conditionally(const Write& write) {
    return is_conditional(write.condition) && (waddr::is_tmu(write.address) || waddr::is_vpm(write.address));
}

bool crowds_vpm(const Instruction& instruction) {
    const bool read_and_write = reads_address(instruction, raddr::vpm) && writes_address(instruction, waddr::vpm);
    const int accesses = vpm_accesses(instruction) - (read_and_write ? 1 : 0);
    return accesses + (loads_tmu(instruction) ? 1 : 0) > 1;
}

/// Bit n is set if the instruction breaks restriction n wherever it stands.
std::uint64_t broken_alone(const Instruction& instruction, std::uint64_t events) {
    const auto rule = [](Restriction restriction, bool broken) { return bit(static_cast<int>(restriction), broken); };
    const auto [add, mul] = writes_of(instruction);
    const int unit_writes = count_writes(instruction, is_coupled_unit);
    const int unit_accesses =
        unit_writes + (loads_r4(instruction) ? 1 : 0) + (reads_address(instruction, raddr::mutex) ? 1 : 0);
    // The guide allows a tile buffer's colour to be read and written at once.
    const bool swaps_colour = (instruction.signal == Signal::loadc || instruction.signal == Signal::ldcend) &&
                              (writes_address(instruction, waddr::tlbc) || writes_address(instruction, waddr::tlbm));
    const bool ends = instruction.ends_program();
    return rule(Restriction::one_peripheral, unit_accesses > (swaps_colour ? 2 : 1)) |
           rule(Restriction::semaphore_write, instruction.is_semaphore() && unit_writes != 0) |
           rule(Restriction::same_destination, writes_collide(instruction)) |
           rule(Restriction::conditional_request, requests_conditionally(add) || requests_conditionally(mul)) |
           rule(Restriction::texture_with_uniform,
                count_writes(instruction, is_texture_parameter) != 0 && reads_address(instruction, raddr::unif)) |
           rule(Restriction::end_writes_register,
                ends && (add.address < file_registers || mul.address < file_registers)) |
           rule(Restriction::end_touches_14, ends && (events & bit(touches_14)) != 0) |
           rule(Restriction::end_touches_io, ends && (events & bit(touches_io)) != 0) |
           rule(Restriction::one_vpm_access, crowds_vpm(instruction));
}

/// The condition under which the instruction uses what it reads on a port.
Condition use_condition(const Instruction& instruction, File file) {
    if (instruction.is_branch()) return Condition::always;
    const bool by_add = selects(instruction.add, port(file));
    const bool by_mul = selects(instruction.mul, port(file));
    if (by_mul && (rotates(instruction) || (by_add && instruction.add.condition != instruction.mul.condition))) {
        return Condition::always;
    }
    return by_add ? instruction.add.condition : instruction.mul.condition;
}

void add_early_reads(const Instruction& previous, const Instruction& next, std::uint64_t reads,
                     std::vector<Violation>& found) {
    for (const Write& write : writes_of(previous)) {
        if ((register_bit(write.file, write.address) & reads) == 0) continue;
        const Condition use = use_condition(next, write.file);
        if (use == Condition::never || (use == opposite(write.condition) && !previous.sets_flags())) continue;
        found.push_back(make_violation(Restriction::read_after_write,
                                       write_name(write.file, write.address) + " still has its old value"));
        found.back().depends_on_lanes =
            is_conditional(write.condition) && is_conditional(use) && (use != write.condition || previous.sets_flags());
    }
}

/// Only data that moves to a lower quad is stale (vc4asm addendum), and a condition may mask those lanes.
Violation early_rotation(const Instruction& previous, const Instruction& next, int accumulator) {
    Violation violation =
        make_violation(Restriction::rotate_new_accumulator, fmt::format("r{} is rotated too early", accumulator));
    const auto [add, mul] = writes_of(previous);
    const bool masked_write =
        add.address != mul.address && is_conditional((add.address == waddr::r0 + accumulator ? add : mul).condition);
    // r5 takes the first lane of a quad, and a short step down fills that from the same quad.
    const bool stays_in_quad = next.mul.waddr == waddr::r5rep && next.raddr_b >= rotation_code(13);
    violation.depends_on_lanes = masked_write || stays_in_quad || next.mul.condition != Condition::always;
    return violation;
}

}  // namespace

std::string_view describe(Restriction restriction) { return rules.at(static_cast<std::size_t>(restriction) - 1); }

Violation make_violation(Restriction restriction, std::string_view detail) {
    return {restriction, fmt::format("{}{}{} (restriction {})", detail, detail.empty() ? "" : ": ",
                                     describe(restriction), static_cast<int>(restriction))};
}

Footprint::Footprint(const Instruction& instruction)
    : word(encode(instruction)), events(events_of(instruction)), forbids(forbidden_after(instruction)) {
    for (const File file : {File::a, File::b}) {
        if (instruction.is_branch() || selects(instruction, port(file))) {
            reads |= register_bit(file, read_address(instruction, file));
        }
    }
    for (const Write& write : writes_of(instruction)) writes |= register_bit(write.file, write.address);
    events |= bit(breaks_rule_alone, broken_alone(instruction, events) != 0);
}

RestrictionTracker::RestrictionTracker()
    : forbidden_(bit(breaks_rule_alone) | for_next_two(bit(waits_for_scoreboard))) {}

RestrictionTracker RestrictionTracker::without_history() {
    RestrictionTracker tracker;
    tracker.forbidden_ = bit(breaks_rule_alone);
    return tracker;
}

std::vector<Violation> RestrictionTracker::violations(const Footprint& next) const {
    const Instruction previous = decode(previous_word_);
    const Instruction instruction = decode(next.word);
    std::vector<Violation> found;
    add_early_reads(previous, instruction, next.reads, found);
    for (std::uint64_t left = forbidden_ & next.events & ~bit(breaks_rule_alone); left != 0; left &= left - 1) {
        const int event = std::countr_zero(left);
        const Restriction restriction = restriction_of_event.at(event);
        found.push_back(restriction == Restriction::rotate_new_accumulator
                            ? early_rotation(previous, instruction, event - rotates_r0)
                            : make_violation(restriction));
    }
    for (std::uint64_t left = broken_alone(instruction, next.events); left != 0; left &= left - 1) {
        found.push_back(make_violation(static_cast<Restriction>(std::countr_zero(left))));
    }
    return found;
}

}  // namespace qpulab::isa
