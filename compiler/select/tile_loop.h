#pragma once

#include <array>
#include <functional>
#include <optional>

#include "compiler/middle/pipeline.h"
#include "compiler/select/lane_runs.h"

namespace qpulab::select {

/// The code round a kernel's body that takes a QPU through its share of the range (isa/launch_contract.h).
class TileLoop {
public:
    /// Emits everything that comes before the body.
    TileLoop(mir::Builder& builder, const middle::LegalKernel& legal, bool idle_lanes_mirror);

    [[nodiscard]] mir::Operand coordinate(std::uint32_t dimension) const { return tile_.at(dimension); }
    /// Which of the tile's 16 work-items each lane takes itself for.
    [[nodiscard]] mir::Operand position() const { return position_; }

    /// The lanes of the current tile that hold a work-item.
    [[nodiscard]] const LaneMask& mask() const { return mask_; }

    /// Emits a wait until all members of the team are here, and all their stores are in memory.
    void barrier(const LaneMask& mask);

    /// Emits the end of the loop, after the body, whose steps end at `end_step`.
    void close(bool uses_local_memory, std::uint32_t end_step);

    /// Emits the end of the program, after all its stores.
    void end();

private:
    mir::Operand uniform(isa::UniformKind kind, std::uint32_t dimension = 0);
    [[nodiscard]] bool has_one_tile_along(std::uint32_t dimension) const;
    mir::Operand count_lanes();
    mir::Operand group_size();
    mir::Operand qpu_in_team();
    mir::Operand is_member(mir::Operand number);
    mir::Operand has_partner();
    void start_turns();
    void end_turns();
    void meet_partner(const std::function<void()>& once_both_are_here);
    void meet_team();
    void meet_qpus();
    void lead_barrier(mir::Operand semaphore, mir::Operand team_size);
    void step_to_next_tile();

    mir::Builder& builder_;
    isa::Tiling tiling_;
    std::optional<isa::Extent> local_size_;
    isa::RangeGuard range_;
    std::uint32_t lanes_per_item_;
    bool takes_turns_;
    mir::Operand is_ahead_variable_;  ///< Of the QPU's other member, which has yet to come to the next barrier.
    mir::BlockId header_;
    std::array<mir::Operand, 3> tile_variables_;
    std::array<mir::Operand, 3> tile_;
    mir::Operand tiles_left_variable_;
    mir::Operand tiles_left_;
    mir::Operand position_;
    LaneMask mask_;
};

}  // namespace qpulab::select
