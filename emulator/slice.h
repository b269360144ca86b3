#pragma once

#include <array>
#include <span>

#include "emulator/cache.h"
#include "emulator/code_store.h"
#include "emulator/memory_system.h"
#include "emulator/tmu.h"
#include "emulator/uniforms.h"

namespace qpulab::emulator {

/// A slice's instruction cache: only the tags, for the CodeStore has the code. It replaces the oldest line of a set,
/// so a hit changes nothing and QPUs may take their hits in any order.
class InstructionCache {
public:
    struct Line {
        Address address = 1;  ///< No line has this one.
        /// Its number in the CodeStore, or `undecoded`.
        std::uint32_t decoded = undecoded;
        Cycle ready = 0;
    };
    static constexpr std::uint32_t undecoded = ~0U;

    explicit InstructionCache(const Timing& timing);

    /// Whether a miss in the known code could evict the line. If not, a hit on it need not wait for its turn.
    [[nodiscard]] bool is_crowded(Address pc) const { return (crowded_sets_ >> instruction_set(pc) & 1) != 0; }
    [[nodiscard]] bool is_any_crowded(unsigned set_bits) const { return (crowded_sets_ & set_bits) != 0; }

    [[nodiscard]] Line* find(Address pc) {
        return find_way(std::span(sets_[instruction_set(pc)]), &Line::address, line_of(pc));
    }

    /// When the last of a segment's lines arrives or arrived; `never` if one is missing.
    [[nodiscard]] Cycle arrival(const Segment& segment);

    Line& miss(Address pc, Cycle now, MemorySystem& system);

    /// Works out which sets have more lines to hold than they have ways. Call it when there is new code.
    void survey(const CodeStore& code);

    void clear() { sets_ = {}; }

    std::uint64_t misses = 0;

private:
    static constexpr unsigned ways = 4;
    static_assert(instruction_sets * ways * line_bytes == 4096);

    unsigned crowded_sets_ = 0;
    Tick miss_time_;
    Tick refilled_at_ = 0;  ///< It has one miss in flight at a time.
    std::array<std::uint8_t, instruction_sets> oldest_{};
    alignas(64) std::array<std::array<Line, ways>, instruction_sets> sets_{};
};

/// What four QPUs share.
struct Slice {
    explicit Slice(const Timing& timing) : instructions(timing), uniforms(timing), tmus{Tmu(timing), Tmu(timing)} {}

    InstructionCache instructions;
    UniformCache uniforms;
    std::array<Tmu, 2> tmus;
    Cycle sfu_free_at = 0;
};

}  // namespace qpulab::emulator
