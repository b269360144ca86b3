// The mutex and the semaphores. A blocked QPU costs nothing: the QPU that frees what it waits for hands that
// straight to it. Waiters are served round-robin.

#include <utility>

#include "emulator/engine.h"

namespace qpulab::emulator {
namespace {

/// The first QPU after `previous`, going round, that is blocked and satisfies `waits`.
Qpu* next_waiter(std::vector<Qpu>& qpus, unsigned previous, auto waits) {
    for (unsigned distance = 1; distance <= qpu_count; ++distance) {
        Qpu& qpu = qpus[(previous + distance) % qpu_count];
        if (qpu.state == QpuState::blocked && waits(qpu)) return &qpu;
    }
    return nullptr;
}

}  // namespace

bool Engine::block(Qpu& qpu, Stall reason) {
    qpu.state = QpuState::blocked;
    qpu.stall = reason;
    return false;
}

void Engine::grant(Qpu& qpu, Cycle time) {
    stall(qpu, time, qpu.stall);
    qpu.state = QpuState::running;
    qpu.is_granted = true;
    schedule(qpu);
    next_turn_ = std::min(next_turn_, qpu.turn());
}

bool Engine::acquire_mutex(Qpu& qpu) {
    if (std::exchange(qpu.is_granted, false) || ideals_.mutex) return true;
    if (mutex_.holder) return block(qpu, Stall::mutex);
    if (!has_reached(qpu, mutex_.free_at, Stall::mutex)) return false;
    mutex_.holder = qpu.index;
    return true;
}

void Engine::release_mutex(Qpu& qpu) {
    if (observer_ != nullptr) observer_->released_mutex(qpu.site());
    if (ideals_.mutex) return;
    if (mutex_.holder != qpu.index) {
        log_.report(qpu.site(), {}, [] { return "the QPU releases the mutex, which it does not hold"; });
    }
    const Cycle handover = options_.timed ? next_slot(whole_clocks(board_.timing.mutex_clocks)) : 0;
    mutex_ = {.free_at = qpu.now + std::max(slot_clocks, handover)};
    if (Qpu* waiter = next_waiter(qpus_, qpu.index, [](const Qpu& other) { return other.stall == Stall::mutex; })) {
        mutex_.holder = waiter->index;
        grant(*waiter, mutex_.free_at);
    }
}

bool Engine::pass_semaphore(Qpu& qpu, unsigned number, bool acquires) {
    if (std::exchange(qpu.is_granted, false)) return true;
    Semaphore& semaphore = semaphores_[number];
    const unsigned stops_at = acquires ? 0 : Semaphore::most;
    if (semaphore.count == stops_at) {
        qpu.awaited_semaphore = number;
        qpu.awaits_increment = acquires;
        return block(qpu, Stall::semaphore);
    }
    if (semaphore.changed_at == qpu.now && semaphore.count_before == stops_at &&
        !has_reached(qpu, qpu.now + slot_clocks, Stall::semaphore)) {
        return false;
    }
    // QPUs can be waiting only at the far end, and one of them undoes this change at once.
    const auto waits = [&](const Qpu& other) {
        return other.stall == Stall::semaphore && other.awaited_semaphore == number;
    };
    if (Qpu* waiter = semaphore.count == Semaphore::most - stops_at ? next_waiter(qpus_, semaphore.last_served, waits)
                                                                    : nullptr) {
        semaphore.last_served = waiter->index;
        grant(*waiter, qpu.now + slot_clocks);
        return true;
    }
    if (std::exchange(semaphore.changed_at, qpu.now) != qpu.now) semaphore.count_before = semaphore.count;
    semaphore.count = acquires ? semaphore.count - 1 : semaphore.count + 1;
    return true;
}

}  // namespace qpulab::emulator
