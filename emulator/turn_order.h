#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "emulator/types.h"

namespace qpulab::emulator {

/// A turn orders the accesses to shared things: by time, and then by the QPU's number.
[[nodiscard]] constexpr std::uint64_t make_turn(Cycle time, unsigned qpu) { return time << 4 | qpu; }
[[nodiscard]] constexpr Cycle time_of_turn(std::uint64_t turn) { return turn >> 4; }
[[nodiscard]] constexpr unsigned qpu_of_turn(std::uint64_t turn) { return turn & 15; }

/// Each QPU's turn, or `never` if it cannot run, in a tournament tree. Nothing in it branches on the turns, which a
/// host could not predict.
class TurnOrder {
public:
    TurnOrder() { nodes_.fill(never); }

    [[nodiscard]] std::uint64_t first() const { return nodes_[1]; }

    [[nodiscard]] std::uint64_t first_but(unsigned qpu) const {
        std::uint64_t first = never;
#pragma GCC unroll 4
        for (unsigned level = 0; level < levels; ++level) first = std::min(first, nodes_[(leaves + qpu) >> level ^ 1]);
        return first;
    }

    void set(unsigned qpu, std::uint64_t turn) {
#pragma GCC unroll 4
        for (unsigned level = 0; level < levels; ++level) {
            nodes_[(leaves + qpu) >> level] = turn;
            turn = std::min(turn, nodes_[(leaves + qpu) >> level ^ 1]);
        }
        nodes_[1] = turn;
    }

private:
    static constexpr unsigned levels = 4;
    static constexpr std::size_t leaves = 1U << levels;
    static_assert(leaves >= qpu_count);

    std::array<std::uint64_t, 2 * leaves> nodes_;
};

}  // namespace qpulab::emulator
