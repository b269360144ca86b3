#pragma once

#include <array>
#include <optional>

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
    explicit InstructionCache(const Timing& timing);

    struct Miss {
        Cycle ready;
        std::optional<Address> evicted;
    };

    /// Whether a miss in the known code could evict the line. If not, a hit on it need not wait for its turn.
    [[nodiscard]] bool is_crowded(Address pc) const { return is_any_crowded(1U << instruction_set(pc)); }
    [[nodiscard]] bool is_any_crowded(unsigned set_bits) const { return (crowded_sets_ & set_bits) != 0; }

    /// When the line arrives or arrived, if it is here.
    [[nodiscard]] Cycle arrival(Address pc) {
        const auto* line = cache_.find(pc);
        return line == nullptr ? never : to_clocks(line->ready);
    }

    Miss miss(Address pc, Cycle now, MemorySystem& system);

    /// Works out which sets have more lines to hold than they have ways. Call it when there is new code.
    void survey(const CodeStore& code);

    void clear() { cache_.clear(); }

    std::uint64_t misses = 0;

private:
    static constexpr unsigned bytes = 4096;
    static constexpr unsigned ways = 4;
    static_assert(bytes / line_bytes / ways == instruction_sets);
    struct NoContents {};

    Tick miss_time_;
    Tick refilled_at_ = 0;  ///< It has one miss in flight at a time.
    Cache<NoContents, ways> cache_{bytes};
    unsigned crowded_sets_ = 0;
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
