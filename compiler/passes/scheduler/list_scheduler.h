#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "compiler/passes/scheduler/file_split.h"
#include "compiler/passes/scheduler/steps.h"

namespace qpulab::passes {

struct Strategy {
    std::span<const std::int32_t> deadlines;
    /// How many more variables than at the start may be live before only steps that free one jump the queue.
    int spare_registers = 0;
    /// How many of the most urgent steps are tried in search of one that has a partner.
    std::size_t leaders = 1;
    /// How much less urgent a step may be, and still go before one that would hold an accumulator for long.
    std::int32_t patience = 0;
};

struct Schedule {
    std::vector<mir::Instruction> instructions;
    std::uint32_t slots = 0;
    std::uint32_t time = 0;  ///< The slots, and the stalls that are expected.
    /// The values that it has added, each with the one that it copies. They are numbered on from the function's.
    std::vector<std::pair<mir::ValueId, mir::ValueId>> copies;
    std::vector<std::pair<mir::ValueId, mir::Location>> accumulators;
};

/// Fills one machine instruction at a time, and records in `split` what each needs of the files.
[[nodiscard]] Schedule schedule_steps(const Steps& block, const DependenceGraph& graph, const Strategy& strategy,
                                      FileSplit& split, mir::ValueId value_count);

}  // namespace qpulab::passes
