#pragma once

#include <algorithm>
#include <array>

#include "emulator/chains.h"
#include "emulator/datapath.h"
#include "emulator/delays.h"
#include "emulator/dma.h"
#include "emulator/registers.h"
#include "emulator/texture.h"
#include "emulator/tmu.h"
#include "emulator/turn_order.h"
#include "emulator/uniforms.h"
#include "emulator/vpm.h"

namespace qpulab::emulator {

enum class QpuState : std::uint8_t {
    idle,
    starting,  ///< It has a program, but has not asked for its uniforms yet.
    running,
    blocked,  ///< Only another QPU can let it go on, if anything can.
    ending,   ///< Its last instruction has issued.
    faulted,
};

/// A QPU's way through a segment whose time it cannot pass at once.
struct Passage {
    std::uint32_t segment = 0;
    /// The steps from here on have yet to run.
    std::uint32_t first_step = 0;
    unsigned left = 0;
    bool ends_at_landing = false;
};

struct Qpu {
    explicit Qpu(unsigned number) : index(number), registers(number) {}

    [[nodiscard]] Site site() const { return {index, physical(pc), now}; }
    [[nodiscard]] std::uint64_t turn() const { return make_turn(now, index); }
    [[nodiscard]] bool has_program() const { return state != QpuState::idle && state != QpuState::faulted; }

    [[nodiscard]] bool has_jumped() const { return jumped_at == executed; }
    [[nodiscard]] unsigned slice() const { return index / qpus_per_slice; }

    /// Moves past instructions, with no delayed effect due before the last of them.
    void advance(unsigned count) {
        now += count * slot_clocks;
        executed += count;
        pc += count * isa::instruction_bytes;
        delays.pass(count);
    }

    [[nodiscard]] bool has_clear_way(const Segment& segment) const {
        return segment.cached_from[slice()] <= now && now + segment.length * slot_clocks < clear_until;
    }

    void pass(const Segment& segment) {
        advance(segment.length);
        line = segment.last_line;
        has_line = segment.ends_with_line;
    }

    /// Goes on with its passage to the end of the line, or as far as it can.
    void cross_line(Cycle horizon) {
        const unsigned in_line = std::min(passage.left, line_instructions - index_in_line(pc));
        const auto count = static_cast<unsigned>(std::min<Cycle>(in_line, (horizon - now) / slot_clocks));
        advance(count);
        has_line = index_in_line(pc) != 0;
        passage.left -= count;
    }

    /// Of the branch that is `behind` instructions before `pc`.
    void take_jump(Address target, unsigned behind = 0) {
        last_branch_taken = pc - behind * isa::instruction_bytes;
        delays.add(Delays::jump, Delays::jump_instructions - behind);
        jump_targets[(executed + Delays::jump_instructions - behind) % jump_targets.size()] = target;
    }

    void jump(Address target) {
        pc = target;
        has_line = false;
        jumped_at = executed;
    }

    void load_lookup(unsigned tmu) {
        registers[Slot::r4] = lookups[tmu].front().data;
        lookups[tmu].pop();
    }

    void set_tmu_noswap(std::uint32_t word) { swaps_tmus = word == 0 && index % qpus_per_slice >= 2; }

    /// Lets the delayed effects that are due happen.
    void land() {
        if (delays.is_due(Delays::sfu_result)) registers[Slot::r4] = sfu_results[executed % sfu_results.size()];
        if (delays.is_due(Delays::end)) {
            pc -= isa::instruction_bytes;
            state = QpuState::ending;
        } else if (delays.is_due(Delays::jump)) {
            jump(jump_targets[executed % jump_targets.size()]);
        }
        delays.clear_due();
    }

    /// When it next tries to issue. All its time before this is counted in `results`.
    Cycle now = 0;
    Address pc = 0;
    /// The line of `pc` in the CodeStore if `has_line`, and otherwise the line that it has left.
    std::uint32_t line = 0;
    bool has_line = false;
    QpuState state = QpuState::idle;
    Delays delays;
    unsigned index;
    /// The step of the chains that it goes on from at its next turn. Between runs it is always outside them.
    std::uint32_t resume = Chains::outside;
    std::uint64_t executed = 0;
    /// Until then it meets neither the horizon nor a miss that could evict a line from a set that is not crowded.
    Cycle clear_until = 0;
    /// The value of `executed` at the start of its latest segment, and at its latest jump.
    std::uint64_t segment_start = 0;
    std::uint64_t jumped_at = never;
    Passage passage;
    /// Indexed, as `sfu_results` is, by the value of `executed` at which each is due.
    std::array<Address, 4> jump_targets{};
    Address last_branch_taken = 0;

    /// Its latest stall, or what it is blocked on.
    Stall stall = Stall::instruction_cache;
    /// The mutex or semaphore that it was blocked on has been handed to it.
    bool is_granted = false;
    unsigned awaited_semaphore = 0;
    bool awaits_increment = false;

    /// The value of `executed` when jitter last had its chance to hold the QPU back.
    std::uint64_t jittered_at = never;

    Cycle idle_clocks = 0;
    Stalls stalls{};
    std::uint64_t program = 0;
    Address first_uniform = 0;

    Registers registers;
    std::array<Lanes, 4> sfu_results{};

    /// These two are kept only through watched instructions. They are current if `watched_until` is `executed`.
    isa::RestrictionTracker tracker;
    Pipeline pipeline;
    std::uint64_t watched_until = 0;

    UniformStream uniforms;
    std::array<TmuQueue, 2> lookups;
    bool swaps_tmus = false;
    VpmAccess vpm;
    DmaSetup dma;
    std::array<TextureRequest, 2> textures;
};

}  // namespace qpulab::emulator
