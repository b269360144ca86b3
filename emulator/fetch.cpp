// How a QPU gets its code: from chain to chain, and line by line through its slice's instruction cache.

#include <algorithm>
#include <utility>

#include "emulator/engine.h"

namespace qpulab::emulator {

/// Returns null if the QPU must wait, as do the others here that return the step to go on from.
const Step* Engine::join_chain(Qpu& qpu) {
    Chains& chains = code_.chains();
    const ChainEntry& entry = code_.line(qpu.line).entries[index_in_line(qpu.pc)];
    if (entry.segment == 0) chains.add(qpu.pc, code_);
    if (entry.control != 0) return chains.steps() + entry.control;

    Segment& segment = chains.segment(entry.segment);
    const unsigned skipped = (physical(qpu.pc) - segment.address) / isa::instruction_bytes;
    if (skipped == 0) return start_segment(qpu, segment);
    ++segment.count;
    code_.take_back_counts(segment.address, skipped);
    qpu.segment_start = qpu.executed - skipped;
    qpu.passage = {entry.segment, chains.step_at(segment, skipped), segment.length - skipped, segment.ends_at_landing};
    return fetch_segment(qpu);
}

/// At the end of a chain, with no delayed effect to come.
inline const Step* Engine::follow_chain(Qpu& qpu, std::uint32_t ended, bool jumps) {
    const std::uint32_t next = code_.chains().segment(ended).successors[jumps ? 1 : 0];
    return next != 0 ? start_segment(qpu, code_.chains().segment(next)) : find_successor(qpu, ended, jumps);
}

const Step* Engine::find_successor(Qpu& qpu, std::uint32_t ended, bool jumps) {
    const CodeLine* line = code_.known_line(qpu.pc);
    if (line == nullptr) return issue_until_chain(qpu);
    Chains& chains = code_.chains();
    std::uint32_t next = line->entries[index_in_line(qpu.pc)].segment;
    if (!chains.segment(next).starts_chain || chains.segment(next).address != physical(qpu.pc)) {
        next = chains.add(qpu.pc, code_);
    }
    chains.segment(ended).successors[jumps ? 1 : 0] = next;
    return start_segment(qpu, chains.segment(next));
}

/// Lets a segment's time pass: at once, if it has nothing to fetch and ends before the horizon.
[[gnu::always_inline]] inline const Step* Engine::start_segment(Qpu& qpu, Segment& segment) {
    ++segment.count;
    qpu.segment_start = qpu.executed;
    if (!qpu.has_clear_way(segment)) [[unlikely]] {
        return start_fetching(qpu, segment);
    }
    qpu.pass(segment);
    return code_.chains().steps() + segment.first_step;
}

const Step* Engine::start_fetching(Qpu& qpu, Segment& segment) {
    Chains& chains = code_.chains();
    InstructionCache& cache = slice_of(qpu).instructions;
    if (!cache.is_any_crowded(segment.sets)) {
        Cycle& cached_from = segment.cached_from[qpu.slice()];
        if (cached_from == never) cached_from = options_.timed ? cache.arrival(segment) : 0;
        if (segment.sets != 0) look_ahead(qpu);
        if (segment.sets != 0 ? qpu.has_clear_way(segment) : qpu.now + segment.length * slot_clocks < horizon_) {
            qpu.pass(segment);
            return chains.steps() + segment.first_step;
        }
    }
    qpu.passage = {static_cast<std::uint32_t>(&segment - chains.segments().data()), segment.first_step, segment.length,
                   segment.ends_at_landing};
    return fetch_segment(qpu);
}

/// Lets the rest of a segment's time pass, a line at a time. Its steps run later, all together.
[[gnu::always_inline]] inline const Step* Engine::fetch_segment(Qpu& qpu) {
    Passage& passage = qpu.passage;
    qpu.resume = Chains::fetching;
    while (passage.left != 0 || !passage.ends_at_landing) {
        if (qpu.now >= horizon_) return nullptr;
        if (!qpu.has_line) {
            const Cycle arrival = qpu.now;
            const bool neighbour_is_next = next_turn_ == qpu.turn() + 1;
            if (!enter_line(qpu)) return nullptr;
            if (neighbour_is_next) lead_convoy(qpu, arrival);
            if (qpu.now >= horizon_) return nullptr;
        }
        if (passage.left == 0) break;
        qpu.cross_line(horizon_);
    }
    qpu.resume = Chains::outside;
    return code_.chains().steps() + passage.first_step;
}

/// Misses bring the QPUs of a slice into step, so those whose turns come straight after the leader's often wait for the
/// line that it has just entered. They cross it here, which is cheaper than a turn each.
[[gnu::always_inline]] inline void Engine::lead_convoy(const Qpu& leader, Cycle arrival) {
    for (unsigned index = leader.index + 1; index % qpus_per_slice != 0; ++index) {
        Qpu& qpu = qpus_[index];
        if (qpu.now != arrival || qpu.pc != leader.pc || qpu.resume != Chains::fetching || qpu.has_line) break;
        qpu.line = leader.line;
        qpu.has_line = true;
        has_reached(qpu, leader.now, Stall::instruction_cache);
        if (qpu.now < horizon_ && qpu.passage.left > line_instructions) qpu.cross_line(horizon_);
        turns_.set(index, qpu.turn());
    }
    next_turn_ = turns_.first_but(leader.index);
}

/// Brings the QPU's registers and counts up to its time.
void Engine::leave_chain(Qpu& qpu) {
    if (std::exchange(qpu.resume, Chains::outside) != Chains::fetching) return;
    const Segment& segment = code_.chains().segment(qpu.passage.segment);
    const unsigned passed = segment.length - qpu.passage.left;
    Runner runner{this, &qpu};
    code_.chains().run_part(qpu.passage.first_step, passed, qpu.registers, runner);
    code_.take_back_counts(segment.address + passed * isa::instruction_bytes, qpu.passage.left);
}

/// A QPU keeps the line that it is in, so it asks the cache only when it moves to another or jumps.
[[gnu::always_inline]] inline bool Engine::enter_line(Qpu& qpu) {
    InstructionCache& cache = slice_of(qpu).instructions;
    if (!has_turn(qpu)) {
        if (cache.is_crowded(qpu.pc)) return false;
        if (qpu.now >= qpu.clear_until) look_ahead(qpu);
        if (qpu.now >= qpu.clear_until) return false;
    }
    const InstructionCache::Line* line = cache.find(qpu.pc);
    if (line == nullptr || line->decoded == InstructionCache::undecoded) return fetch_line(qpu);
    qpu.line = line->decoded;
    qpu.has_line = true;
    has_reached(qpu, line->ready, Stall::instruction_cache);
    return true;
}

[[gnu::flatten]] bool Engine::fetch_line(Qpu& qpu) {
    InstructionCache& cache = slice_of(qpu).instructions;
    InstructionCache::Line* line = cache.find(qpu.pc);
    if (line == nullptr && options_.timed) {
        if (!take_turn(qpu)) return false;
        line = &cache.miss(qpu.pc, qpu.now, system_);
    }
    qpu.line = code_.find_line(qpu.pc, system_.memory);
    qpu.has_line = true;
    if (line == nullptr) return true;
    line->decoded = qpu.line;
    has_reached(qpu, line->ready, Stall::instruction_cache);
    return true;
}

/// A computed branch may lead to code that is not known yet, and so crowd any set. But no other QPU of the slice can
/// take one before it has got there.
[[gnu::noinline]] void Engine::look_ahead(Qpu& qpu) {
    qpu.clear_until = horizon_;
    if (!options_.timed || !code_.has_computed_branch()) return;
    const Cycle earliest = std::min(qpu.now, time_of_turn(next_turn_));
    for (const Qpu& other : std::span(qpus_).subspan(qpu.slice() * qpus_per_slice, qpus_per_slice)) {
        if (&other == &qpu || !other.has_program()) continue;
        const CodeLine* line = code_.known_line(other.pc);
        const bool is_settled = line != nullptr && other.delays.any() == 0 && other.state != QpuState::ending;
        const unsigned distance = is_settled ? line->known_run[index_in_line(other.pc)] : 0;
        qpu.clear_until = std::min(qpu.clear_until, std::max(other.now, earliest) + distance * slot_clocks);
    }
}

}  // namespace qpulab::emulator
