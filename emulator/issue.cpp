// How one QPU runs. issue() can run any instruction, and is the definition. Wherever it can, a QPU joins a chain of
// steps instead, which does the same faster.

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "emulator/engine.h"

namespace qpulab::emulator {
namespace {

using isa::instruction_bytes;

/// To join a chain and leave it again costs more than to issue a few instructions.
constexpr Cycle shortest_stay = 4 * slot_clocks;

Address branch_target(const Qpu& qpu, const isa::Instruction& branch) {
    const Address base = branch.branch_relative ? qpu.pc + isa::branch_base_bytes : 0;
    return base + branch.immediate + (branch.branch_register ? qpu.registers[Slot::ra0 + branch.raddr_a].back() : 0);
}

/// The target may be a register that the previous instruction wrote too late.
Address branch_target_in_pipeline(const Qpu& qpu, const isa::Instruction& branch) {
    Address target = branch_target(qpu, branch);
    if (!branch.branch_register || qpu.watched_until != qpu.executed) return target;
    for (const Pipeline::Overwritten& old : qpu.pipeline.overwritten) {
        if (old.slot == Slot::ra0 + branch.raddr_a) target += old.value.back() - qpu.registers[old.slot].back();
    }
    return target;
}

/// What it would be called if the shared unit that an instruction uses kept it waiting.
Stall wait_for_unit(const Operation& operation) {
    const std::uint8_t written = operation.unit_writes[0].address;
    if ((operation.uses & use::mutex) != 0 || written == isa::waddr::mutex) return Stall::mutex;
    if ((operation.uses & use::semaphore) != 0) return Stall::semaphore;
    if ((operation.uses & use::vpm_read) != 0) return Stall::vpm_read;
    if (isa::waddr::is_tmu(written)) return Stall::tmu_request;
    if (isa::waddr::is_sfu(written)) return Stall::sfu;
    if (written != isa::waddr::vr_addr) return written == isa::waddr::unif_addr ? Stall::uniform : Stall::vpm_write;
    return operation.unit_writes[0].file == isa::File::a ? Stall::dma_load : Stall::dma_store;
}

}  // namespace

/// The turn of a QPU that is outside the chains. Like the next, returns the step to go on from, if any.
const Step* Engine::attend(Qpu& qpu) {
    if (qpu.state == QpuState::ending) {
        end_program(qpu);
        return nullptr;
    }
    if (qpu.state == QpuState::starting) {
        catch_up_dma(qpu.now);
        qpu.uniforms.restart(qpu.first_uniform, qpu.now, slice_of(qpu).uniforms, system_);
        qpu.state = QpuState::running;
    }
    return issue_until_chain(qpu);
}

const Step* Engine::issue_until_chain(Qpu& qpu) {
    while (qpu.now < horizon_ && qpu.state == QpuState::running) {
        if (!qpu.has_line && (!enter_line(qpu) || qpu.now >= horizon_)) break;
        const bool may_join = !follows_instructions_ && qpu.delays.any() == 0 && qpu.line != CodeStore::most_lines;
        if (may_join && horizon_ - qpu.now >= shortest_stay) return join_chain(qpu);
        if (const Cycle before = qpu.now; !issue(qpu) && qpu.now == before) break;
    }
    return nullptr;
}

bool Engine::issue(Qpu& qpu) {
    const unsigned index = index_in_line(qpu.pc);
    if (code_.line(qpu.line).operations[index].instruction.branch_register && !explore_branch(qpu)) return false;
    CodeLine& line = code_.line(qpu.line);
    Operation& operation = line.operations[index];
    if (operation.flaw.stops_qpu) {
        report_flaw(qpu, operation.flaw);
        return false;
    }
    if (options_.jitter && dawdles(qpu, operation)) return false;
    if (operation.is_shared || ((operation.uses & use::uniform) != 0 && qpu.uniforms.read_fetches_line())) {
        if (!take_turn(qpu)) return false;
    }
    if (!units_are_ready(qpu, operation)) return false;

    if ((operation.uses & use::flaw) != 0) report_flaw(qpu, operation.flaw);
    read_units(qpu, operation);
    if (follows_instructions_) observer_->issuing(qpu.site(), operation.instruction, qpu.registers);
    compute(qpu, operation, line);
    if ((operation.uses & use::tmu_load) != 0) {
        qpu.load_lookup(operation.instruction.tmu_loaded());
    }
    if ((operation.uses & use::end) != 0 && qpu.delays.of(Delays::end) == 0) {
        qpu.delays.add(Delays::end, Delays::end_instructions);
    }
    ++line.count_changes[index];
    --line.count_changes[index + 1];
    qpu.advance(1);
    qpu.has_line = index + 1 != line_instructions;
    if (qpu.delays.any_is_due()) qpu.land();
    return true;
}

/// Under jitter, a QPU comes late to anything shared, and so wins and loses in another order.
bool Engine::dawdles(Qpu& qpu, const Operation& operation) {
    if (!operation.is_shared || std::exchange(qpu.jittered_at, qpu.executed) == qpu.executed) return false;
    const Cycle delay = jitter(qpu, 0);
    if (delay != 0) stall(qpu, qpu.now + delay, wait_for_unit(operation));
    return delay != 0;
}

/// Exploring reads memory, so a new target waits for the QPU's turn.
bool Engine::explore_branch(Qpu& qpu) {
    const isa::Instruction instruction = code_.line(qpu.line).operations[index_in_line(qpu.pc)].instruction;
    if (isa::undefined_encoding(instruction) || !qpu.registers.holds(instruction.branch_condition)) return true;
    const Address target = branch_target_in_pipeline(qpu, instruction);
    if (qpu.delays.of(Delays::jump) == 0 && code_.knows_jump(qpu.pc, target)) return true;
    if (!take_turn(qpu)) return false;
    Position position{physical(qpu.pc)};
    for (unsigned after = 1; after <= isa::branch_delay_slots; ++after) {
        if ((qpu.delays.of(Delays::jump) >> after & 1) == 0) continue;
        position.jumps[after - 1] = qpu.jump_targets[(qpu.executed + after) % qpu.jump_targets.size()];
    }
    position.jumps.back() = target;
    if (code_.explore_jump(position, system_.memory)) survey_code();
    renew_chains();
    return true;
}

/// Runs the ALUs or the branch, and gives the units what is written to them.
inline void Engine::compute(Qpu& qpu, Operation& operation, const CodeLine& line) {
    const isa::Instruction& instruction = operation.instruction;
    const bool is_careful = operation.is_watched || !operation.has_steps;
    const bool is_sound = !is_careful || check_restrictions(qpu, operation);
    std::array<bool, 2> first_lane_holds{true, true};
    for (unsigned index = 0; is_careful && index < operation.unit_write_count; ++index) {
        first_lane_holds[index] = (qpu.registers.lanes_where(operation.unit_writes[index].condition) & 1) != 0;
    }

    bool writes_units = true;
    if (instruction.is_branch()) {
        writes_units = branch(qpu, instruction);
    } else if (operation.has_steps && is_sound) {
        if (is_careful) remember_targets(instruction, qpu.registers, qpu.pipeline);
        Runner runner;
        run_steps(code_.steps() + line.first_step[index_in_line(qpu.pc)], qpu.registers, runner);
    } else {
        execute(instruction, qpu.registers, qpu.pipeline);
    }
    if (is_careful) qpu.watched_until = qpu.executed + 1;

    for (unsigned index = 0; writes_units && index < operation.unit_write_count; ++index) {
        write_unit(qpu, operation.unit_writes[index], first_lane_holds[index]);
    }
}

/// Returns whether it is taken.
bool Engine::branch(Qpu& qpu, const isa::Instruction& instruction) {
    const Address target = branch_target_in_pipeline(qpu, instruction);
    remember_targets(instruction, qpu.registers, qpu.pipeline);
    if (!qpu.registers.holds(instruction.branch_condition)) return false;
    if (target % instruction_bytes != 0) {
        log_.report(qpu.site(), {}, [&] { return fmt::format("the branch goes to {:#x}, no multiple of 8", target); });
    }
    qpu.take_jump(target & ~(instruction_bytes - 1));
    write_link(instruction, qpu.pc + isa::branch_base_bytes, qpu.registers);
    return true;
}

/// Reports what the instruction breaks, and returns whether that is nothing. A register that is read too early does no
/// harm unless a lane that was written is also used, and working programs rely on that.
bool Engine::check_restrictions(Qpu& qpu, Operation& operation) {
    if (qpu.watched_until != qpu.executed) {
        qpu.tracker = isa::RestrictionTracker::without_history();
        for (Pipeline::Overwritten& old : qpu.pipeline.overwritten) old.slot = Slot::none;
    }
    const isa::RestrictionTracker history = qpu.tracker;
    qpu.tracker.advance(operation.footprint);
    if (!history.objects_to(operation.footprint)) return true;

    const isa::Instruction& instruction = operation.instruction;
    const LaneMask outdated = instruction.is_alu() ? outdated_lanes(instruction, qpu.registers, qpu.pipeline) : 0;
    if (outdated == 0 && operation.checked_after == history) return true;
    bool is_sound = true;
    for (const isa::Violation& violation : history.violations(operation.footprint)) {
        Problem problem{.variant = static_cast<unsigned>(violation.restriction)};
        if (instruction.is_alu() && (violation.restriction == isa::Restriction::read_after_write ||
                                     violation.restriction == isa::Restriction::rotate_new_accumulator)) {
            if (outdated == 0) continue;
            problem.lane = std::countr_zero(outdated);
        }
        log_.report(qpu.site(), problem, [&] { return violation.message; });
        is_sound = false;
    }
    if (is_sound && outdated == 0) operation.checked_after = history;
    return is_sound;
}

void Engine::report_flaw(Qpu& qpu, const Flaw& flaw) {
    constexpr unsigned after_restrictions = 32;
    // There is no instruction here to blame, so it falls on the one that led here.
    const bool has_left_code = flaw.kind == DiagnosticKind::out_of_bounds;
    Site site = qpu.site();
    if (has_left_code && (qpu.has_jumped() || system_.memory.region_at(qpu.pc - instruction_bytes) != nullptr)) {
        site.pc = physical(qpu.has_jumped() ? qpu.last_branch_taken : qpu.pc - instruction_bytes);
    }
    log_.report(site, {flaw.severity, flaw.kind, {}, after_restrictions}, [&] {
        if (has_left_code) return fmt::format("{}, at {}", flaw.message, system_.memory.describe(qpu.pc));
        const bool is_reserved = flaw.kind == DiagnosticKind::illegal_instruction;
        return fmt::format("{}{}", is_reserved ? "the instruction has " : "", flaw.message);
    });
    if (flaw.stops_qpu) qpu.state = QpuState::faulted;
}

[[gnu::always_inline]] inline void Engine::stall(Qpu& qpu, Cycle until, Stall reason) {
    if (observer_ != nullptr) [[unlikely]] {
        observer_->stalled(qpu.site(), reason, until);
    }
    qpu.stalls.of(reason) += until - qpu.now;
    code_.line(qpu.line).stalls[index_in_line(qpu.pc)].of(reason) += until - qpu.now;
    qpu.stall = reason;
    qpu.now = until;
}

}  // namespace qpulab::emulator
