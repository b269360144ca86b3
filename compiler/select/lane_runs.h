#pragma once

#include <functional>

#include "compiler/mir/builder.h"

namespace qpulab::select {

/// The lanes that are running a block.
struct LaneMask {
    mir::Operand lanes;              ///< All ones in an active lane, else zero.
    mir::Operand count;              ///< If it exists, the active lanes are exactly the first so many.
    bool idle_lanes_mirror = false;  ///< The others have the ids of the last active lane.

    [[nodiscard]] bool is_prefix() const { return count.exists(); }
};

/// The mask of the first `count` lanes.
LaneMask first_lanes(mir::Builder& builder, mir::Operand count);
LaneMask first_lanes(mir::Builder& builder, std::uint32_t count);

/// Gives every lane the result of an associative and commutative operation on the values of all 16.
mir::Operand across_lanes(mir::Builder& builder, mir::Opcode opcode, mir::Operand values);

/// Rotates the values, so that lane 0 gets that of `lane`.
mir::Operand move_to_lane_0(mir::Builder& builder, mir::Operand values, mir::Operand lane);

/// The value of one lane, in all of them.
mir::Operand read_lane(mir::Builder& builder, mir::Operand values, mir::Operand lane);

/// Neighbouring active lanes that one DMA can serve. Only lane 0 of each operand means anything.
struct Run {
    mir::Operand first;
    mir::Operand length;
    mir::Operand address;  ///< Of the first lane.
};

using RunVisitor = std::function<void(const Run&)>;

/// Emits a loop that visits the active lanes in runs, of which there must be at least one. A run goes on through
/// each active lane in which `continues` is all ones.
void for_each_run(mir::Builder& builder, const LaneMask& mask, mir::Operand continues, mir::Operand addresses,
                  const RunVisitor& visit);

/// Visits the first active lane alone.
void for_first_lane(mir::Builder& builder, const LaneMask& mask, mir::Operand addresses, const RunVisitor& visit);

}  // namespace qpulab::select
