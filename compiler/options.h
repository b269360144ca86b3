#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "isa/program.h"

namespace qpulab::compiler {

enum class LaneUse : std::uint8_t { automatic, items, vector };
enum class LoadPath : std::uint8_t { automatic, tmu, dma };

class Trace;

struct Options {
    int level = 2;
    /// OpenCL build options, one word each: `-DN=4`, `-Iinclude`, `-cl-fast-relaxed-math`.
    std::vector<std::string> build_options;
    std::vector<std::string> disabled_passes;
    std::vector<std::string> enabled_passes;
    LaneUse lanes = LaneUse::automatic;
    LoadPath loads = LoadPath::automatic;
    /// Compiles this kernel alone.
    std::optional<std::string> kernel;
    /// Each kernel gets a variant for each guard, in this order, and perhaps narrower ones ahead of it.
    std::vector<isa::Guard> guards{{.distinct_buffers = true}, {}};
    /// Narrows the first guard to ranges like that of the launch at hand.
    isa::RangeGuard range;
    /// Verifies the IR after every pass, and proves the register allocation.
    bool verify_each = false;
    /// Shared libraries that add passes (compiler/plugin.h).
    std::vector<std::string> plugins;
    /// No optional pass runs after this one; and IR, where that is what is asked for, is given as this one leaves it.
    std::optional<std::string> stop_after;
    /// The IR after these passes, and the remarks of those, go to Compiled::warnings. `all` names every pass.
    std::vector<std::string> print_after;
    std::vector<std::string> remarks;
    /// Is told the IR and the remarks of every pass.
    Trace* trace = nullptr;
};

}  // namespace qpulab::compiler
