// Each of these is Engine::issue() cut down to one kind of instruction. Only a step that touches something shared
// waits for its QPU's turn, and anything unusual is handed to issue().

#include "emulator/control_steps.h"

#include "emulator/engine.h"

namespace qpulab::emulator {

class ControlSteps {
public:
    static constexpr ControlRoutines routines() {
        return {.attend = attend,
                .branch = branch,
                .branch_and_end = branch_and_end,
                .take_lookup = take_lookup,
                .end = end,
                .issue = issue,
                .land = routine<&ControlSteps::land>,
                .read_uniform = routine<&ControlSteps::read_uniform>,
                .read_vpm = routine<&ControlSteps::read_vpm>,
                .await_load = routine<&ControlSteps::await_transfer<Direction::read>>,
                .await_store = routine<&ControlSteps::await_transfer<Direction::write>>,
                .acquire_mutex = routine<&ControlSteps::acquire_mutex>,
                .pass_semaphore = routine<&ControlSteps::pass_semaphore>,
                .load_lookup = routine<&ControlSteps::load_lookup>,
                .await_lookup = routine<&ControlSteps::await_lookup>,
                .await_lookup_and_read_uniform = routine<&ControlSteps::await_lookup_and_read_uniform>,
                .request_lookup = routine<&ControlSteps::request_lookup>,
                .start_sfu = routine<&ControlSteps::start_sfu>,
                .write_vpm = routine<&ControlSteps::write_vpm>,
                .set_up_read = routine<&ControlSteps::set_up_read>,
                .set_up_write = routine<&ControlSteps::set_up_write>,
                .start_load = routine<&ControlSteps::start_transfer<Direction::read>>,
                .start_store = routine<&ControlSteps::start_transfer<Direction::write>>,
                .release_mutex = routine<&ControlSteps::release_mutex>,
                .restart_uniforms = routine<&ControlSteps::restart_uniforms>,
                .set_tmu_swap = routine<&ControlSteps::set_tmu_swap>};
    }

private:
    enum Outcome : std::uint8_t {
        done,
        waits,       ///< For its turn, for another QPU or for the next run, and then tries the step again.
        is_unusual,  ///< The instruction is one for issue().
    };

    ControlSteps(const Step& step, const Runner& runner) : step_(step), engine_(*runner.engine), qpu_(*runner.qpu) {}

    template <Outcome (ControlSteps::*work)()>
    static const Step* routine(const Step* step, Registers& registers, Runner& runner) {
        Engine& engine = *runner.engine;
        Qpu& qpu = *runner.qpu;
        const Outcome outcome = (ControlSteps(*step, runner).*work)();
        if (outcome == done)
            return run(engine.start_segment(qpu, engine.code_.chains().segment(step->operand)), registers, runner);
        if (outcome == is_unusual) return issue(step, registers, runner);
        qpu.resume = step - engine.code_.chains().steps();
        return nullptr;
    }

    /// Going straight there gives each kind of step a jump of its own for the host to predict.
    [[gnu::always_inline]] static const Step* run(const Step* step, Registers& registers, Runner& runner) {
        return step == nullptr ? nullptr : step->routine(step, registers, runner);
    }

    static const Step* attend(const Step* /*step*/, Registers& /*registers*/, Runner& runner) {
        return runner.engine->attend(*runner.qpu);
    }

    [[gnu::noinline]] static const Step* issue(const Step* /*step*/, Registers& /*registers*/, Runner& runner) {
        auto [engine, qpu] = runner;
        const Cycle before = qpu->now;
        if (!engine->issue(*qpu) && qpu->now == before) return nullptr;
        return engine->issue_until_chain(*qpu);
    }

    [[gnu::flatten]] static bool is_taken(const Step& branch, const Registers& registers) {
        return registers.holds(static_cast<isa::BranchCondition>(branch.code));
    }

    /// The QPU's time and place are ahead of its steps.
    [[gnu::flatten]] static const Step* branch(const Step* step, Registers& registers, Runner& runner) {
        if (is_taken(*step, registers)) {
            Qpu& qpu = *runner.qpu;
            const auto behind = static_cast<unsigned>(qpu.executed - qpu.segment_start) - step->index;
            qpu.take_jump(qpu.pc - behind * isa::instruction_bytes + isa::branch_base_bytes + step->operand, behind);
        }
        return go_on(step, registers, runner);
    }

    static const Step* branch_and_end(const Step* step, Registers& registers, Runner& runner) {
        auto [engine, qpu] = runner;
        if (qpu->delays.any() != 0) return branch(step, registers, runner);
        if (!is_taken(*step, registers)) return engine->follow_chain(*qpu, step[1].operand, false);
        qpu->last_branch_taken = qpu->pc - isa::branch_base_bytes;
        qpu->jump(qpu->pc + step->operand);
        return engine->follow_chain(*qpu, step[1].operand, true);
    }

    static const Step* end(const Step* step, Registers& /*registers*/, Runner& runner) {
        auto [engine, qpu] = runner;
        const bool jumps = qpu->delays.is_due(Delays::jump);
        qpu->land();
        if (qpu->delays.any() != 0) return engine->issue_until_chain(*qpu);
        return engine->follow_chain(*qpu, step->operand, jumps);
    }

    static const Step* take_lookup(const Step* step, Registers& registers, Runner& runner) {
        runner.qpu->load_lookup(step->code);
        return go_on(step, registers, runner);
    }

    /// Stalls until `time`, and says whether that is before the horizon.
    bool waits_until(Cycle time, Stall reason) {
        return engine_.has_reached(qpu_, time, reason) || qpu_.now < engine_.horizon_;
    }

    [[nodiscard]] std::uint32_t constant() const { return engine_.code_.chains().segment(step_.operand).word; }
    [[nodiscard]] const Lanes& vector() const { return step_.a.in(qpu_.registers); }
    [[nodiscard]] std::uint32_t word() const { return vector()[0] + constant(); }

    Outcome land() {
        qpu_.land();
        return done;
    }

    Outcome read_uniform() {
        if (!waits_until(qpu_.uniforms.ready(), Stall::uniform)) return waits;
        if (qpu_.uniforms.read_fetches_line() && !engine_.take_turn(qpu_)) return waits;
        step_.target.in(qpu_.registers).fill(engine_.read_uniform(qpu_));
        return done;
    }

    Outcome read_vpm() {
        VpmAccess& access = qpu_.vpm;
        if (!access.has_vector) return is_unusual;
        if (!waits_until(access.vector_ready, Stall::vpm_read)) return waits;
        if (access.unfetched != 0 && !engine_.take_turn(qpu_)) return waits;
        step_.target.in(qpu_.registers) = access.vector;
        access.has_vector = false;
        if (access.unfetched != 0) engine_.fetch_vpm_vector(qpu_);
        return done;
    }

    template <Direction direction>
    Outcome await_transfer() {
        const bool goes_on = direction == Direction::read ? waits_until(qpu_.dma.load_done, Stall::dma_load)
                                                          : waits_until(qpu_.dma.store_done, Stall::dma_store);
        return goes_on ? done : waits;
    }

    Outcome acquire_mutex() {
        if (!engine_.take_turn(qpu_)) return waits;
        if (!engine_.acquire_mutex(qpu_)) return waits;
        if (engine_.observer_ != nullptr) engine_.observer_->acquired_mutex(qpu_.site());
        return done;
    }

    Outcome pass_semaphore() {
        if (!qpu_.is_granted && !engine_.take_turn(qpu_)) return waits;
        const isa::Instruction semaphore{.immediate = constant()};
        return engine_.pass_semaphore(qpu_, semaphore.semaphore_number(), semaphore.semaphore_acquires()) ? done
                                                                                                          : waits;
    }

    Outcome await_lookup() {
        const TmuQueue& lookups = qpu_.lookups[step_.code];
        if (lookups.size() == 0) return is_unusual;
        return waits_until(lookups.front().ready, Stall::tmu_result) ? done : waits;
    }

    Outcome load_lookup() {
        const Outcome outcome = await_lookup();
        if (outcome == done) qpu_.load_lookup(step_.code);
        return outcome;
    }

    Outcome await_lookup_and_read_uniform() {
        if (!waits_until(qpu_.uniforms.ready(), Stall::uniform)) return waits;
        const Outcome outcome = await_lookup();
        return outcome == done ? read_uniform() : outcome;
    }

    Outcome request_lookup() {
        if (!engine_.take_turn(qpu_)) return waits;
        const unsigned tmu = isa::waddr::tmu_of(step_.code);
        if (qpu_.textures[tmu].writes != 0 || qpu_.lookups[tmu].size() == TmuQueue::capacity) return is_unusual;
        engine_.request_lookup(qpu_, step_.code, vector());
        return done;
    }

    Outcome start_sfu() {
        if (!engine_.take_turn(qpu_)) return waits;
        if (!engine_.has_reached(qpu_, engine_.slice_of(qpu_).sfu_free_at, Stall::sfu)) return waits;
        engine_.start_sfu(qpu_) = vector();
        return done;
    }

    Outcome write_vpm() {
        if (!waits_until(qpu_.vpm.writes_done[0], Stall::vpm_write)) return waits;
        if (!engine_.take_turn(qpu_)) return waits;
        engine_.write_vpm(qpu_, vector());
        return done;
    }

    Outcome set_up_read() {
        if (isa::read_setup_kind(word()) == isa::SetupKind::vpm && !engine_.take_turn(qpu_)) return waits;
        engine_.set_up_read(qpu_, word());
        return done;
    }

    Outcome set_up_write() {
        engine_.set_up_write(qpu_, word());
        return done;
    }

    template <Direction direction>
    Outcome start_transfer() {
        if (await_transfer<direction>() == waits || !engine_.take_turn(qpu_)) return waits;
        engine_.start_transfer(qpu_, direction, word());
        return done;
    }

    Outcome release_mutex() {
        if (!engine_.take_turn(qpu_)) return waits;
        engine_.release_mutex(qpu_);
        return done;
    }

    Outcome restart_uniforms() {
        if (!engine_.take_turn(qpu_)) return waits;
        engine_.restart_uniforms(qpu_, word());
        return done;
    }

    Outcome set_tmu_swap() {
        qpu_.set_tmu_noswap(word());
        return done;
    }

    const Step& step_;
    Engine& engine_;
    Qpu& qpu_;
};

const ControlRoutines& control_routines() {
    static constexpr ControlRoutines routines = ControlSteps::routines();
    return routines;
}

}  // namespace qpulab::emulator
