#include "emulator/machine.h"

#include "emulator/engine.h"

namespace qpulab::emulator {

Machine::Machine(const Board& board, const MachineOptions& options) : Machine(board, options, Memory(board.alias)) {}

Machine::Machine(const Board& board, const MachineOptions& options, Memory memory)
    : engine_(std::make_unique<Engine>(board, options, std::move(memory))) {}

Machine::Machine(const Machine& other) : engine_(std::make_unique<Engine>(*other.engine_)) { observe(nullptr); }
Machine::Machine(Machine&& other) noexcept = default;
Machine& Machine::operator=(Machine&& other) noexcept = default;
Machine::~Machine() = default;

Machine& Machine::operator=(const Machine& other) {
    if (this != &other) *this = Machine(other);
    return *this;
}

const Board& Machine::board() const { return engine_->board_; }
Memory& Machine::memory() { return engine_->system_.memory; }
const Memory& Machine::memory() const { return engine_->system_.memory; }
void Machine::clear_caches(const CacheSelection& caches) { engine_->clear_caches(caches); }
void Machine::queue(Address code, Address uniforms) { engine_->queue({code, uniforms}); }

Status Machine::run() { return run_until(never); }
Status Machine::run_until(Cycle horizon) { return engine_->run_until(horizon, Engine::AtRest::stop); }
Status Machine::step() { return run_until(now() + slot_clocks); }

Status Machine::pass_time_until(Cycle time) {
    const Status status = engine_->run_until(time, Engine::AtRest::wait);
    if (status == Status::finished || status == Status::deadlock) {
        engine_->now_ = std::max(now(), next_slot(std::min(time, Engine::end_of_time)));
    }
    return status;
}

void Machine::observe(Observer* observer) { engine_->observe(observer); }
void Machine::idealise(const Ideals& ideals) { engine_->idealise(ideals); }

DiagnosticLog& Machine::log() { return engine_->log_; }

void Machine::abort() { engine_->abort(); }
Status Machine::status() const { return engine_->status_; }
Cycle Machine::now() const { return engine_->now_; }

Results Machine::results() const { return engine_->results(); }
void Machine::clear_results() { engine_->clear_results(); }
std::uint64_t Machine::counter(unsigned source) const { return engine_->counter(source); }

std::size_t Machine::programs_waiting() const { return engine_->waiting_.size(); }
void Machine::drop_waiting_programs() { engine_->waiting_.clear(); }
std::uint64_t Machine::programs_completed() const { return engine_->programs_completed_; }
std::uint32_t Machine::interrupts() const { return engine_->interrupts_; }
void Machine::clear_interrupts(std::uint32_t qpus) { engine_->interrupts_ &= ~qpus; }
void Machine::set_user_vpm_rows(unsigned rows) { engine_->vpm_.user_rows = rows; }

void Machine::reserve_qpus(std::uint32_t qpus) {
    engine_->reserved_qpus_ = qpus;
    engine_->dispatch();
}

QpuView Machine::qpu(unsigned index) const {
    const Qpu& qpu = engine_->qpus_.at(index);
    const Registers& registers = qpu.registers;
    QpuView view{.running = qpu.has_program(),
                 .program = qpu.program,
                 .pc = physical(qpu.pc),
                 .uniforms = qpu.state == QpuState::starting ? qpu.first_uniform : qpu.uniforms.next_address(),
                 .zero = registers.flag(Slot::zero),
                 .negative = registers.flag(Slot::negative),
                 .carry = registers.flag(Slot::carry)};
    if (qpu.state == QpuState::blocked || qpu.now > now()) view.stall = qpu.stall;
    for (unsigned number = 0; number < isa::file_registers; ++number) {
        view.ra[number] = registers[Slot::ra0 + number];
        view.rb[number] = registers[Slot::rb0 + number];
    }
    for (unsigned number = 0; number < view.accumulators.size(); ++number) {
        view.accumulators[number] = registers[Slot::r0 + number];
    }
    return view;
}

std::span<const Lanes, vpm_rows> Machine::vpm() const { return engine_->vpm_.rows(); }
unsigned Machine::semaphore(unsigned index) const { return engine_->semaphores_.at(index).count; }
std::optional<unsigned> Machine::mutex_holder() const { return engine_->mutex_.holder; }

}  // namespace qpulab::emulator
