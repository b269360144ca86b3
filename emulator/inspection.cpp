#include "emulator/inspection.h"

#include "emulator/engine.h"

namespace qpulab::emulator {

bool Inspection::is_issuing(unsigned qpu) const {
    const Qpu& own = engine_.qpus_.at(qpu);
    return own.has_program() && own.state != QpuState::blocked && own.now <= engine_.now_;
}

std::vector<Cycle> Inspection::lookups(unsigned qpu, unsigned tmu) const {
    std::vector<Cycle> arrivals;
    for (TmuQueue queue = engine_.qpus_.at(qpu).lookups.at(tmu); queue.size() != 0; queue.pop()) {
        arrivals.push_back(queue.front().ready);
    }
    return arrivals;
}

std::vector<TransferView> Inspection::transfers() const {
    std::vector<TransferView> views;
    for (const DmaEngine* dma : {&engine_.vdr_, &engine_.vdw_}) {
        for (const auto& pending : dma->pending()) {
            views.push_back({pending.transfer, pending.site, pending.next_row, pending.ends});
        }
    }
    return views;
}

std::optional<Blockage> Inspection::blockage(unsigned qpu) const {
    const Qpu& waiter = engine_.qpus_.at(qpu);
    if (waiter.state != QpuState::blocked) return std::nullopt;
    return Blockage{waiter.stall, waiter.awaited_semaphore, waiter.awaits_increment, engine_.describe_wait(waiter)};
}

std::size_t Inspection::bytes_beyond(const Machine& copy) const {
    constexpr std::size_t caches = 256 << 10;
    return sizeof(Engine) + qpu_count * sizeof(Qpu) + caches + engine_.code_.bytes() +
           engine_.system_.memory.bytes_beyond(copy.memory());
}

}  // namespace qpulab::emulator
