#pragma once

#include <vector>

#include "emulator/steps.h"
#include "isa/instruction.h"

namespace qpulab::emulator {

/// Appends steps that do what execute() in emulator/datapath.h does, provided that no restriction is broken and no
/// pipeline quirk is in use. Returns false, and appends nothing, for the few forms that are left to execute().
[[nodiscard]] bool lower(const isa::Instruction& instruction, const Routines& routines, std::vector<Step>& steps);

}  // namespace qpulab::emulator
