#pragma once

#include <cstdint>
#include <vector>

#include "compiler/regalloc/intervals.h"

namespace qpulab::regalloc {

/// Values that want one location, and what each kind of register would cost them in instructions run.
struct Web {
    struct Rival {
        std::uint32_t web = 0;
        double cost = 0;
    };

    std::vector<mir::ValueId> values;
    Interval interval;
    bool is_spilled = false;
    mir::Location wish;
    double frequency = 0;  ///< Of the busiest block that mentions it.
    double cost_in_a = 0;  ///< Waits for the write, and read ports lost to the lane number or a small immediate.
    double cost_in_b = 0;
    std::vector<Rival> rivals;  ///< Read by the same instruction, so each costs a move if it is in the same file.
};

struct Preferences {
    std::vector<Web> webs;
    std::vector<std::uint32_t> web_of;  ///< For each value that needs a location.
};

/// Every value that is in none of Function::webs becomes a web by itself.
[[nodiscard]] Preferences find_preferences(const mir::Function& function, const mir::ControlFlow& flow,
                                           const std::vector<Interval>& intervals);

/// Shares the webs out between files A and B so that few rivals meet. Those that `placed` gives an accumulator keep it.
[[nodiscard]] std::vector<mir::Location::Kind> choose_files(const std::vector<Web>& webs,
                                                            const std::vector<mir::Location>& placed);

}  // namespace qpulab::regalloc
