#pragma once

#include <array>
#include <optional>
#include <unordered_map>
#include <vector>

#include "emulator/types.h"

namespace qpulab::emulator {

/// What is known of the work that a QPU's next instruction is part of.
struct TilePosition {
    /// Counts down to 1, in step on the QPUs that share memory. It is not known at every instruction.
    std::optional<std::uint32_t> tiles_left;
    bool spills = false;  ///< What it stores belongs to no one tile.
};

/// Local and private memory serve one tile after another, and what one leaves there is no value to the next. Nothing
/// can be wiped as a tile starts, since others of the team may still be in the last. So each word keeps the tile that
/// wrote it.
class TileLifetimes {
public:
    void move_to(unsigned qpu, const TilePosition& position);
    void wrote(unsigned qpu, Address word);
    /// Whether the word was written for an earlier tile than the QPU is in. Where that is in doubt, it was not.
    [[nodiscard]] bool has_expired(unsigned qpu, Address word) const;

private:
    struct Progress {
        TilePosition position;
        std::optional<std::uint32_t> last_known;
        std::vector<Address> written_since;  ///< They are put down to the next tile that is known.
    };

    std::array<Progress, qpu_count> qpus_;
    std::unordered_map<Address, std::uint32_t> tiles_left_when_written_;
};

}  // namespace qpulab::emulator
