#pragma once

// A chain is a straight run of code, up to the end of a branch's delay slots, as one run of steps.
//
// Control steps cut it into segments. Nothing within a segment can make a QPU wait, except for its code. So a QPU
// first lets the whole segment's time pass, usually in one addition, and only then runs its steps, which keep no count
// of time or place. A control step either does all of its instruction's business with a unit, or has no effect but a
// stall; so a QPU can always wait at it, or hand that instruction to Engine::issue().

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "emulator/code_line.h"
#include "emulator/steps.h"

namespace qpulab::emulator {

class CodeStore;

struct alignas(64) Segment {
    /// For each slice, the time from which all its lines are in the cache to stay; `never` if that is not known.
    std::array<Cycle, slice_count> cached_from{never, never, never};
    /// How often it has run. Parts of runs are made up for in CodeLine::count_changes.
    std::uint64_t count = 0;
    Address address = 0;
    std::uint32_t first_step = 0;
    /// Where it leaves a QPU: see Qpu::line. A control step's instruction needs its line, and a landing does not.
    std::uint32_t last_line = 0;
    bool ends_with_line = false;
    bool ends_at_landing = false;
    bool starts_chain = false;
    std::uint8_t length = 0;
    /// A bit for each set of the instruction cache in which it may have to fetch.
    std::uint16_t sets = 0;
    /// The constant of the control step that starts it.
    std::uint32_t word = 0;
    /// If it ends a chain: the segments that follow without and with a jump, or 0 until they are known.
    std::array<std::uint32_t, 2> successors{};
};

class Chains {
public:
    /// In place of a step's number: for a QPU that is in no chain, and for one that is part way through a segment's
    /// time.
    static constexpr std::uint32_t outside = 0;
    static constexpr std::uint32_t fetching = ~0U;

    /// With no `routines`, every instruction is left to Engine::issue(); under `jitter`, every one that is shared.
    Chains(const Routines* routines, bool jitter);

    [[nodiscard]] const Step* steps() const { return steps_.data(); }
    [[nodiscard]] Segment& segment(std::uint32_t index) { return segments_[index]; }
    [[nodiscard]] std::span<Segment> segments() { return segments_; }
    [[nodiscard]] std::span<const Segment> segments() const { return segments_; }
    [[nodiscard]] std::size_t bytes() const { return steps_.size() * sizeof(Step) + segments().size_bytes(); }

    /// Adds a chain from `pc`, whose line must be decoded, and sets the entries of its instructions. Returns its first
    /// segment. All steps and segments may move.
    std::uint32_t add(Address pc, CodeStore& code);

    /// The step that goes on with a segment from its instruction numbered `index`.
    [[nodiscard]] std::uint32_t step_at(const Segment& segment, unsigned index) const;
    /// Runs the steps from `first` on that come before that instruction.
    void run_part(std::uint32_t first, unsigned index, Registers& registers, Runner& runner) const;

    void clear();

private:
    class Builder;

    const Routines* routines_;
    bool jitter_;
    std::vector<Step> steps_;
    std::vector<Segment> segments_;
};

}  // namespace qpulab::emulator
