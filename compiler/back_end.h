#pragma once

#include <span>

#include "compiler/compiler.h"
#include "compiler/mir/pass.h"

namespace qpulab::compiler {

struct MachinePass {
    PassDescription description;
    mir::Stage stage;  ///< Of the functions that it takes.
    mir::Changed (*run)(mir::Function&, mir::Remarks&);
};

/// The passes over machine IR, in the order they run.
[[nodiscard]] std::span<const MachinePass> machine_passes();

/// Runs the passes that come before spilling.
void optimise_machine_ir(mir::Function& function, const Options& options);

/// Runs the rest, and emits the code.
[[nodiscard]] isa::Variant generate_code(mir::Function function, const Options& options);

}  // namespace qpulab::compiler
