#include "emulator/engine.h"

#include <fmt/core.h>

#include <algorithm>

#include "emulator/float_mode.h"
#include "support/error.h"

namespace qpulab::emulator {

Engine::Engine(const Board& board, const MachineOptions& options, Memory memory)
    : board_(board),
      options_(options),
      slices_{Slice(board.timing), Slice(board.timing), Slice(board.timing)},
      code_(options.scalar ? nullptr : simd_routines(), options.jitter.has_value()),
      system_(board, options.timed, std::move(memory)),
      vpm_(board.timing),
      vdr_(Direction::read, board.timing, options.timed),
      vdw_(Direction::write, board.timing, options.timed) {
    if (options.qpus < 1 || options.qpus > qpu_count) {
        throw InputError(fmt::format("the number of QPUs must be from 1 to {}", qpu_count));
    }
    qpus_.reserve(qpu_count);
    for (unsigned index = 0; index < qpu_count; ++index) qpus_.emplace_back(index);
    baseline_ = totals();
}

bool Engine::is_idle() const {
    return std::ranges::all_of(qpus_, [](const Qpu& qpu) { return qpu.state == QpuState::idle; });
}

bool Engine::has_faulted() const { return std::ranges::find(qpus_, QpuState::faulted, &Qpu::state) != qpus_.end(); }

void Engine::queue(const Request& request) {
    const Address entry = request.code & ~(isa::instruction_bytes - 1);
    prepare_code(entry);
    waiting_.push_back({entry, request.uniforms});
    dispatch();
}

/// Code is read from memory when it is first queued, and again if it has changed when the machine is next idle.
void Engine::prepare_code(Address entry) {
    if (is_idle() && waiting_.empty()) {
        if (!code_.knows_entry(entry) || code_.is_outdated(system_.memory)) code_.forget_code();
    }
    code_.explore_entry(entry, system_.memory);
    survey_code();
    renew_chains();
}

void Engine::renew_chains() {
    if (!code_.has_outdated_chains()) return;
    for (Qpu& qpu : qpus_) leave_chain(qpu);
    code_.drop_chains();
}

void Engine::survey_code() {
    for (Slice& slice : slices_) {
        if (options_.timed) slice.instructions.survey(code_);
    }
    for (Segment& segment : code_.chains().segments()) {
        if (segment.sets != 0) segment.cached_from.fill(never);
    }
}

void Engine::clear_caches(const CacheSelection& caches) {
    if (caches.l2c) system_.clear_l2c();
    for (unsigned index = 0; index < slice_count; ++index) {
        Slice& slice = slices_[index];
        if ((caches.instruction >> index & 1) != 0) slice.instructions.clear();
        if ((caches.uniform >> index & 1) != 0) slice.uniforms.clear();
        for (unsigned tmu = 0; tmu < slice.tmus.size(); ++tmu) {
            if ((caches.tmu[tmu] >> index & 1) != 0) slice.tmus[tmu].clear_cache();
        }
    }
    survey_code();
}

void Engine::observe(Observer* observer) {
    observer_ = observer;
    follows_instructions_ = observer != nullptr && observer->follows_instructions();
    for (const Qpu& qpu : qpus_) {
        if (observer_ != nullptr && qpu.has_program()) observer_->started_program(qpu.site(), qpu.program);
    }
}

void Engine::idealise(const Ideals& ideals) {
    ideals_ = {ideals_.caches || ideals.caches, ideals_.dma || ideals.dma, ideals_.mutex || ideals.mutex};
    if (ideals.caches) system_.make_instant();
    if (ideals.dma) vdr_.make_instant();
    if (ideals.dma) vdw_.make_instant();
}

void Engine::dispatch() {
    // A program that comes later can free those that wait for it.
    if (!waiting_.empty() && (status_ == Status::finished || status_ == Status::deadlock)) status_ = Status::running;
    for (Qpu& qpu : qpus_) start_program(qpu, now_);
}

/// If the QPU is free and a program is waiting.
void Engine::start_program(Qpu& qpu, Cycle time) {
    const bool is_available = qpu.index < options_.qpus && (reserved_qpus_ >> qpu.index & 1) == 0;
    if (waiting_.empty() || !is_available || qpu.state != QpuState::idle) return;
    qpu.idle_clocks += time - qpu.now;
    qpu.now = time;
    qpu.state = QpuState::starting;
    qpu.program = programs_started_++;
    qpu.pc = waiting_.front().code;
    qpu.first_uniform = waiting_.front().uniforms;
    waiting_.pop_front();

    qpu.line = code_.find_line(qpu.pc, system_.memory);
    qpu.has_line = false;
    qpu.jumped_at = never;
    qpu.delays = {};
    qpu.is_granted = false;
    qpu.registers.scramble(static_cast<std::uint32_t>(qpu.program));
    qpu.tracker = {};
    qpu.pipeline = {};
    qpu.watched_until = qpu.executed;
    for (TmuQueue& lookups : qpu.lookups) lookups.clear();
    qpu.textures = {};
    qpu.set_tmu_noswap(0);
    qpu.vpm = {.write_setup = qpu.vpm.write_setup};
    if (observer_ != nullptr) observer_->started_program(qpu.site(), qpu.program);
    schedule(qpu);
}

void Engine::end_program(Qpu& qpu) {
    if (qpu.vpm.unread() != 0) {
        log_.report(qpu.site(), {.variant = static_cast<unsigned>(isa::Restriction::vpm_read_count)}, [&] {
            const std::string detail = fmt::format("the program ends with {} unread", qpu.vpm.unread());
            return isa::make_violation(isa::Restriction::vpm_read_count, detail).message;
        });
    }
    if (mutex_.holder == qpu.index) {
        log_.report(qpu.site(), {}, [] { return "the program ends while it holds the mutex"; });
    }
    if (observer_ != nullptr) observer_->ended_program(qpu.site());
    ++programs_completed_;
    qpu.state = QpuState::idle;
    schedule(qpu);
    start_program(qpu, qpu.now);
}

[[gnu::always_inline]] inline void Engine::schedule(const Qpu& qpu) {
    const bool can_run = qpu.has_program() && qpu.state != QpuState::blocked;
    turns_.set(qpu.index, can_run ? qpu.turn() : never);
}

void Engine::run_qpus() {
    const ChipFloatMode float_mode;
    for (Qpu& qpu : qpus_) qpu.clear_until = 0;
    Runner runner{this};
    while (time_of_turn(turns_.first()) < horizon_) {
        const unsigned index = qpu_of_turn(turns_.first());
        Qpu& qpu = *(runner.qpu = &qpus_[index]);
        next_turn_ = turns_.first_but(index);
        const std::uint32_t resume = std::exchange(qpu.resume, Chains::outside);
        run_steps(resume == Chains::fetching ? fetch_segment(qpu) : code_.chains().steps() + resume, qpu.registers,
                  runner);
        schedule(qpu);
    }
    for (Qpu& qpu : qpus_) {
        leave_chain(qpu);
        if (qpu.state == QpuState::ending) end_program(qpu);
    }
}

Status Engine::run_until(Cycle horizon, AtRest at_rest) {
    if (status_ != Status::running) return status_;
    const Cycle limit = next_slot(std::min(baseline_.cycles + std::min(options_.max_cycles, end_of_time), end_of_time));
    horizon_ = std::max(now_, next_slot(std::min(horizon, limit)));
    run_qpus();
    if (turns_.first() == never && (at_rest == AtRest::stop || is_idle() || has_faulted() || horizon_ >= limit)) {
        conclude();
        return status_;
    }
    now_ = horizon_;
    catch_up_dma(now_);
    if (now_ >= limit) {
        status_ = Status::cycle_limit;
        report_cycle_limit();
    }
    return status_;
}

/// No QPU can run.
void Engine::conclude() {
    for (const Qpu& qpu : qpus_) now_ = std::max(now_, qpu.now);
    catch_up_dma(never - 1);
    if (has_faulted()) {
        status_ = Status::fault;
    } else if (is_idle() && waiting_.empty()) {
        status_ = Status::finished;
    } else {
        status_ = Status::deadlock;
        report_deadlock();
    }
}

void Engine::abort() {
    catch_up_dma(never - 1);
    for (Qpu& qpu : qpus_) {
        if (qpu.state == QpuState::blocked) stall(qpu, now_, qpu.stall);
        // Takes back the part of a stall that has not happened.
        if (qpu.now > now_) {
            code_.line(qpu.line).stalls[index_in_line(qpu.pc)].of(qpu.stall) -= qpu.now - now_;
            qpu.stalls.of(qpu.stall) -= qpu.now - now_;
            qpu.now = now_;
        }
        qpu.state = QpuState::idle;
        qpu.dma = {};
        schedule(qpu);
    }
    waiting_.clear();
    mutex_ = {};
    semaphores_ = {};
    status_ = Status::finished;
}

}  // namespace qpulab::emulator
