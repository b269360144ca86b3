#include "emulator/checks/shadow_qpu.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "emulator/alu.h"
#include "emulator/datapath.h"
#include "isa/accesses.h"
#include "isa/operations.h"

namespace qpulab::emulator {
namespace {

using isa::File;
using isa::Mux;
namespace waddr = isa::waddr;

constexpr const char* unwritten_register = "read it from a register that nothing had written";
constexpr const char* unset_flags = "tested flags that nothing had set";

Doubt met_at(const Site& site, const Shadow& shadow, const char* what) {
    return shadow.doubt.what != nullptr ? shadow.doubt : Doubt{site, what};
}

Shadow take_front(std::deque<Shadow>& queue) {
    if (queue.empty()) return {};
    const Shadow front = queue.front();
    queue.pop_front();
    return front;
}

/// What the first lane of a write is for, where it steers a unit.
const char* use_of_first_lane(std::uint8_t address) {
    if (address == waddr::vr_setup) return "a VPM or DMA setup";
    if (address == waddr::vr_addr) return "the address of a DMA";
    return address == waddr::unif_addr ? "the address of the uniforms" : nullptr;
}

}  // namespace

std::optional<unsigned> Shadow::first_lane(unsigned lanes) const {
    for (unsigned lane = 0; lane < lanes; ++lane) {
        if (unknown[lane] != 0) return lane;
    }
    return std::nullopt;
}

void report_unknown(DiagnosticLog& log, const Site& site, const char* use, unsigned lane, const Doubt& doubt) {
    Diagnostic* kept = log.report(site, {Severity::error, DiagnosticKind::uninitialised, lane},
                                  [&] { return fmt::format("{} depends on an uninitialised value", use); });
    if (kept != nullptr && doubt.what != nullptr) kept->parties = {{doubt.site.qpu, doubt.site.pc, doubt.what}};
}

/// One instruction of the ALUs, in the order of emulator/datapath.h.
class ShadowQpu::Step {
public:
    Step(ShadowQpu& qpu, const Site& site, const isa::Instruction& instruction, const Registers& registers,
         DiagnosticLog& log)
        : qpu_(qpu), site_(site), instruction_(instruction), registers_(registers), log_(log) {}

    void run() {
        const bool adds = add_is_active(instruction_);
        const bool multiplies = mul_is_active(instruction_);
        const Outcome add = adds ? outcome_of(instruction_.add, false) : Outcome{};
        const Outcome mul = multiplies ? outcome_of(instruction_.mul, isa::rotates(instruction_)) : Outcome{};
        if (adds) write(instruction_.add, instruction_.add_file(), add);
        if (multiplies) write(instruction_.mul, instruction_.mul_file(), mul);
        if (!instruction_.set_flags) return;
        if (instruction_.add_gives_flags()) {
            set_flags(instruction_.add.condition, add);
        } else {
            set_flags(instruction_.mul.condition, mul);
        }
    }

private:
    struct Outcome {
        std::array<Bits, lane_count> lanes{};
        LaneMask unknown_carries = 0;
        Doubt doubt;
    };

    Bits read(Mux mux, unsigned lane, bool is_rotated, Doubt& doubt) {
        const Slot slot = operand_source(instruction_, mux);
        if (slot == Slot::none) return {};
        if (is_rotated) {
            const unsigned fixed = instruction_.raddr_b - isa::rotate_by_r5;
            if (fixed == 0 && qpu_[Slot::r5].unknown[0] % lane_count != 0) {
                doubt = met_at(site_, qpu_[Slot::r5], unwritten_register);
                return {0, ~0U};
            }
            lane = rotation_source(mux, fixed != 0 ? fixed : registers_[Slot::r5][0], lane);
        }
        const Bits word{registers_[slot][lane], qpu_[slot].unknown[lane]};
        if (word.unknown != 0) doubt = met_at(site_, qpu_[slot], unwritten_register);
        const bool is_unpacked = mux == instruction_.unpacked_mux();
        return is_unpacked ? unpack_bits(instruction_.unpack, isa::unpacks_to_float(instruction_), word) : word;
    }

    template <typename Op>
    Outcome outcome_of(const isa::AluFields<Op>& alu, bool is_rotated) {
        Outcome outcome;
        for (unsigned lane = 0; lane < lane_count; ++lane) {
            if (instruction_.is_load() || alu.op == Op::nop) {
                outcome.lanes[lane].value = isa::loaded_value(instruction_.load_kind, instruction_.immediate, lane);
                continue;
            }
            const Bits a = read(alu.a, lane, is_rotated, outcome.doubt);
            const Bits b = isa::info(alu.op).operands == 2 ? read(alu.b, lane, is_rotated, outcome.doubt) : a;
            outcome.lanes[lane] = compute_bits(alu.op, a, b, alu.a == alu.b);
            if (outcome.lanes[lane].unknown != 0) outcome.unknown_carries |= 1U << lane;
        }
        return outcome;
    }

    /// A lane keeps or loses its old bits as its condition says; if that is unknown, so is all that they differ in.
    void merge(Shadow& target, isa::Condition condition, unsigned from, unsigned lane, Bits fresh, std::uint32_t old,
               const Doubt& doubt) {
        const Shadow* flag =
            tests_flag(condition)
                ? &old_flags_[static_cast<unsigned>(flag_tested(condition)) - static_cast<unsigned>(Slot::zero)]
                : nullptr;
        if (flag != nullptr && flag->unknown[from] != 0) {
            target.unknown[lane] |= fresh.unknown | (fresh.value ^ old);
            target.doubt = met_at(site_, *flag, unset_flags);
        } else if (flag == nullptr ? condition == isa::Condition::always
                                   : (registers_[flag_tested(condition)][from] == 0) == wants_flag_clear(condition)) {
            target.unknown[lane] = fresh.unknown;
            if (fresh.unknown != 0) target.doubt = doubt;
        }
    }

    template <typename Op>
    void write(const isa::AluFields<Op>& alu, File file, const Outcome& outcome) {
        const Slot slot = write_target(file, alu.waddr);
        if (slot == Slot::discard) return;
        Shadow output{broadcast(~0U), {site_, "sent it from a lane whose condition failed"}};
        Shadow& target = slot == Slot::none ? output : qpu_[slot];
        const bool is_packed = isa::is_packed(instruction_, alu);
        const bool converts = instruction_.pm || isa::info(alu.op).float_result;
        const unsigned source_bits = slot != Slot::r5 ? 15 : file == File::b ? 0 : 12;
        for (unsigned lane = 0; lane < lane_count; ++lane) {
            Bits fresh = outcome.lanes[lane & source_bits];
            if (is_packed)
                fresh.unknown = pack_unknown(instruction_.pack, converts, fresh.unknown, target.unknown[lane]);
            merge(target, alu.condition, lane & source_bits, lane, fresh,
                  slot == Slot::none ? 0 : registers_[slot][lane], outcome.doubt);
        }
        if (slot == Slot::none) send(alu.waddr, output, alu.condition == isa::Condition::always);
    }

    void send(std::uint8_t address, const Shadow& output, bool is_unconditional) {
        const char* use = waddr::is_tmu(address) ? "the address of a TMU lookup" : use_of_first_lane(address);
        const auto lane = output.first_lane(waddr::is_tmu(address) ? lane_count : 1);
        // A conditional write to a unit has a diagnostic of its own.
        if (use != nullptr && lane && is_unconditional) report_unknown(log_, site_, use, *lane, output.doubt);
        if (waddr::is_tmu(address)) qpu_.tmu_written = waddr::tmu_of(address);
        if (address == waddr::vpm) qpu_.vpm_write = output;
        if (!waddr::is_sfu(address)) return;
        for (std::uint32_t& unknown : qpu_.next_r4_.emplace(output).unknown) unknown = unknown != 0 ? ~0U : 0;
    }

    void set_flags(isa::Condition condition, const Outcome& outcome) {
        for (unsigned lane = 0; lane < lane_count; ++lane) {
            const Bits& result = outcome.lanes[lane];
            const auto set = [&](Slot flag, bool is_unknown) {
                merge(qpu_[flag], condition, lane, lane, {~registers_[flag][lane], is_unknown ? ~0U : 0},
                      registers_[flag][lane], outcome.doubt);
            };
            set(Slot::zero, result.zero_is_unknown());
            set(Slot::negative, (result.unknown & sign_bit) != 0);
            set(Slot::carry, (outcome.unknown_carries >> lane & 1) != 0);
        }
    }

    ShadowQpu& qpu_;
    const Site& site_;
    const isa::Instruction& instruction_;
    const Registers& registers_;
    DiagnosticLog& log_;
    std::array<Shadow, 3> old_flags_{qpu_[Slot::zero], qpu_[Slot::negative], qpu_[Slot::carry]};
};

ShadowQpu::ShadowQpu() {
    for (Slot slot = Slot::ra0; slot <= Slot::carry; slot = slot + 1) (*this)[slot].unknown = broadcast(~0U);
}

void ShadowQpu::issue(const Site& site, const isa::Instruction& instruction, const Registers& registers,
                      DiagnosticLog& log) {
    if (instruction.is_branch()) {
        check_branch(site, instruction, registers, log);
        return;
    }
    Shadow from_vpm;
    if (isa::reads_address(instruction, isa::raddr::vpm)) from_vpm = take_front(vpm_reads);
    from_vpm.doubt = {site, "read it from a word of the VPM, or of memory, that had no value"};
    (*this)[Slot::input_a] = instruction.raddr_a == isa::raddr::vpm ? from_vpm : Shadow{};
    (*this)[Slot::input_b] = instruction.raddr_b == isa::raddr::vpm ? from_vpm : Shadow{};

    Step(*this, site, instruction, registers, log).run();
    if (isa::loads_tmu(instruction)) next_r4_ = take_front(lookups[instruction.tmu_loaded()]);
    if (next_r4_) (*this)[Slot::r4] = *std::exchange(next_r4_, std::nullopt);
}

void ShadowQpu::check_branch(const Site& site, const isa::Instruction& branch, const Registers& registers,
                             DiagnosticLog& log) {
    if (branch.branch_condition != isa::BranchCondition::always) {
        const auto code = static_cast<unsigned>(branch.branch_condition);
        const Slot flag = Slot::zero + code / 4;
        // One lane settles "any" by passing, and "all" by failing.
        const bool settles_when_set = (code % 2 == 0) == (code % 4 >= 2);
        bool is_settled = false;
        for (unsigned lane = 0; lane < lane_count; ++lane) {
            is_settled |= (*this)[flag].unknown[lane] == 0 && (registers[flag][lane] != 0) == settles_when_set;
        }
        if (const auto lane = (*this)[flag].first_lane(); lane && !is_settled) {
            report_unknown(log, site, "the branch", *lane, met_at(site, (*this)[flag], unset_flags));
        }
    }
    if (!registers.holds(branch.branch_condition)) return;
    if (const Shadow& target = (*this)[Slot::ra0 + branch.raddr_a];
        branch.branch_register && target.unknown.back() != 0) {
        report_unknown(log, site, "the target of the branch", lane_count - 1, met_at(site, target, unwritten_register));
    }
    for (const isa::Write& link : isa::writes_of(branch)) (*this)[write_target(link.file, link.address)] = {};
    if (branch.sets_flags()) (*this)[Slot::zero] = (*this)[Slot::negative] = (*this)[Slot::carry] = {};
}

}  // namespace qpulab::emulator
