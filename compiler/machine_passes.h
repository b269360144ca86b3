#pragma once

#include <string>
#include <vector>

#include "compiler/compiler.h"
#include "compiler/mir/pass.h"

namespace qpulab::compiler {

struct MachinePass {
    PassDescription description;
    mir::Stage stage;  ///< Of the functions that it takes.
    mir::Changed (*run)(mir::Function&, mir::Remarks&);
    bool is_from_plugin = false;
};

inline constexpr PassDescription select_pass{
    .name = "select",
    .summary = "Chooses instructions, and turns divergent branches into lane masks",
    .makes = Language::machine_ir};

/// The passes over machine IR in the order they run, with those of the plugins in their places.
/// Throws InputError for a plugin that cannot be used.
[[nodiscard]] std::vector<MachinePass> machine_passes(const std::vector<std::string>& plugins);

}  // namespace qpulab::compiler
