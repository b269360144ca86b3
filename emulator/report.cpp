// Results and counters. The engine keeps totals since it was made; results are those less a baseline.

#include <fmt/core.h>

#include <algorithm>

#include "emulator/engine.h"

namespace qpulab::emulator {
namespace {

/// The sources that a user program can move (Reference Guide, table 82). What each really counts is from
/// measurements by Y. Sugizaki and the VC4CL project: the two "hits" of the slices' caches include the misses.
enum Source : std::uint8_t {
    idle_clocks = 13,
    executing_clocks = 16,
    tmu_stall_clocks = 17,
    instruction_fetches = 20,
    instruction_misses = 21,
    uniform_fetches = 22,
    uniform_misses = 23,
    tmu_quads = 24,
    tmu_misses = 25,
    l2c_hits = 28,
    l2c_misses = 29,
};

constexpr std::array<Counter, 11> named_counters{{
    {idle_clocks, "idle_clocks"},
    {executing_clocks, "executing_clocks"},
    {tmu_stall_clocks, "tmu_stall_clocks"},
    {instruction_fetches, "instruction_cache_hits"},
    {instruction_misses, "instruction_cache_misses"},
    {uniform_fetches, "uniform_cache_hits"},
    {uniform_misses, "uniform_cache_misses"},
    {tmu_quads, "tmu_quads"},
    {tmu_misses, "tmu_cache_misses"},
    {l2c_hits, "l2c_hits"},
    {l2c_misses, "l2c_misses"},
}};

std::uint64_t sum(const auto& things, auto value_of) {
    std::uint64_t total = 0;
    for (const auto& thing : things) total += value_of(thing);
    return total;
}

void subtract(Results& results, const Results& baseline) {
    for (const auto member : {&Results::cycles, &Results::active_lanes, &Results::tmu_requests, &Results::dma_loads,
                              &Results::dma_stores, &Results::dma_bytes_loaded, &Results::dma_bytes_stored}) {
        results.*member -= baseline.*member;
    }
    for (unsigned index = 0; index < qpu_count; ++index) {
        QpuResults& qpu = results.qpus[index];
        const QpuResults& before = baseline.qpus[index];
        qpu.issuing -= before.issuing;
        qpu.idle -= before.idle;
        qpu.instructions -= before.instructions;
        for (std::size_t reason = 0; reason < stall_count; ++reason) qpu.stalls[reason] -= before.stalls[reason];
    }
    for (Counter& counter : results.counters) counter.value -= baseline.counter(counter.source);
}

}  // namespace

std::string Engine::describe_wait(const Qpu& qpu) const {
    switch (qpu.stall) {
        case Stall::mutex: {
            if (mutex_.holder == qpu.index) return "waits for the mutex, which it holds itself";
            const bool has_ended = !qpus_[*mutex_.holder].has_program();
            return fmt::format("waits for the mutex, which QPU {} {}", *mutex_.holder,
                               has_ended ? "held when it ended" : "holds");
        }
        case Stall::semaphore:
            return fmt::format("waits to {} semaphore {}, which is at {}", qpu.awaits_increment ? "acquire" : "release",
                               qpu.awaited_semaphore, semaphores_[qpu.awaited_semaphore].count);
        case Stall::tmu_result:
            return "waits for a TMU result, but has requested none";
        case Stall::tmu_request:
            return "waits to make a TMU request, but the FIFO is full of its results that it has not loaded";
        default:
            return "waits for a VPM read, but has read all that it set up";
    }
}

void Engine::report_deadlock() {
    std::vector<Party> parties;
    for (const Qpu& qpu : qpus_) {
        if (qpu.has_program()) parties.push_back({qpu.index, physical(qpu.pc), describe_wait(qpu)});
    }
    const Site site = parties.empty() ? Site{.now = now_} : Site{parties[0].qpu, parties[0].pc, now_};
    Diagnostic* kept = log_.report(site, {Severity::error, DiagnosticKind::deadlock}, [&] {
        std::string message = "deadlock";
        for (std::size_t first = 0, end = 0; first < parties.size(); first = end) {
            // Neighbours that wait for the same thing share a clause.
            for (end = first + 1; end < parties.size() && parties[end].what == parties[first].what &&
                                  parties[end].qpu == parties[end - 1].qpu + 1;) {
                ++end;
            }
            const std::string who =
                end == first + 1 ? fmt::format("QPU {}", parties[first].qpu)
                                 : fmt::format("each of QPUs {} to {}", parties[first].qpu, parties[end - 1].qpu);
            message += fmt::format("{} {} {}", first == 0 ? ":" : ";", who, parties[first].what);
        }
        if (!waiting_.empty()) message += fmt::format("; {} more programs wait for a free QPU", waiting_.size());
        return message;
    });
    if (kept != nullptr) kept->parties = std::move(parties);
}

void Engine::report_cycle_limit() {
    std::vector<Party> parties;
    std::optional<Site> site;
    for (const Qpu& qpu : qpus_) {
        if (!qpu.has_program()) continue;
        const bool is_blocked = qpu.state == QpuState::blocked;
        parties.push_back({qpu.index, physical(qpu.pc), is_blocked ? describe_wait(qpu) : "is still running"});
        if (!site && !is_blocked) site = {qpu.index, physical(qpu.pc), now_};
    }
    Diagnostic* kept = log_.report(*site, {Severity::error, DiagnosticKind::cycle_limit}, [&] {
        return fmt::format("the run has not ended within its limit of {} cycles", options_.max_cycles);
    });
    if (kept != nullptr) kept->parties = std::move(parties);
}

/// A QPU's own clock is behind the machine's while it is idle or blocked, and ahead in the middle of a stall.
QpuResults Engine::time_of(const Qpu& qpu) const {
    QpuResults time{qpu.executed * slot_clocks, qpu.idle_clocks, qpu.stalls, qpu.executed};
    (qpu.has_program() ? time.stalls.of(qpu.stall) : time.idle) += now_ - qpu.now;
    return time;
}

std::uint64_t Engine::counter(unsigned source) const {
    const auto over_tmus = [&](auto member) {
        return sum(slices_, [&](const Slice& slice) { return slice.tmus[0].*member + slice.tmus[1].*member; });
    };
    switch (source) {
        case idle_clocks:
            return sum(qpus_, [&](const Qpu& qpu) { return time_of(qpu).idle; });
        case executing_clocks:
            return sum(qpus_, [](const Qpu& qpu) { return qpu.executed * slot_clocks; });
        case tmu_stall_clocks:
            return sum(qpus_, [&](const Qpu& qpu) {
                const Stalls stalls = time_of(qpu).stalls;
                return stalls.of(Stall::tmu_result) + stalls.of(Stall::tmu_request);
            });
        case instruction_fetches:
            return sum(qpus_, [](const Qpu& qpu) { return qpu.executed; });
        case instruction_misses:
            return sum(slices_, [](const Slice& slice) { return slice.instructions.misses; });
        case uniform_fetches:
            return sum(qpus_, [](const Qpu& qpu) { return qpu.uniforms.words_fetched; });
        case uniform_misses:
            return sum(slices_, [](const Slice& slice) { return slice.uniforms.misses; });
        case tmu_quads:
            return lane_count * over_tmus(&Tmu::requests);
        case tmu_misses:
            return over_tmus(&Tmu::misses);
        case l2c_hits:
            return system_.l2c_hits;
        case l2c_misses:
            return system_.l2c_misses;
        default:
            return 0;
    }
}

Results Engine::totals() const {
    Results totals{.cycles = now_,
                   .active_lanes = sum(qpus_, [](const Qpu& qpu) { return qpu.registers.conditional_lanes; }),
                   .tmu_requests = counter(tmu_quads) / lane_count,
                   .dma_loads = vdr_.transfers,
                   .dma_stores = vdw_.transfers,
                   .dma_bytes_loaded = vdr_.bytes,
                   .dma_bytes_stored = vdw_.bytes};
    for (const Qpu& qpu : qpus_) totals.qpus[qpu.index] = time_of(qpu);
    for (const Counter& named : named_counters)
        totals.counters.push_back({named.source, named.name, counter(named.source)});
    return totals;
}

Results Engine::results() const {
    Results results = totals();
    subtract(results, baseline_);
    code_.list(results);
    log_.list(results);

    // As in time_of(), stalls that are under way count up to now.
    auto& instructions = results.instructions;
    for (const Qpu& qpu : qpus_) {
        if (!qpu.has_program() || qpu.now == now_) continue;
        auto entry = std::ranges::lower_bound(instructions, physical(qpu.pc), {}, &InstructionResults::address);
        if (entry == instructions.end() || entry->address != physical(qpu.pc)) {
            entry = instructions.insert(entry, {.address = physical(qpu.pc)});
        }
        entry->stalls.of(qpu.stall) += now_ - qpu.now;
    }
    return results;
}

void Engine::clear_results() {
    baseline_ = totals();
    code_.clear_counts();
    log_.clear();
}

}  // namespace qpulab::emulator
