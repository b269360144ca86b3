#pragma once

// A VC4C module names its parameters' types but does not describe them, and a launch file needs their layout.

#include <functional>
#include <optional>
#include <string>

#include "isa/program.h"

namespace qpulab::runtime::vc4c {

/// The same kernel as our own compiler sees it, if its source is at hand.
using SourceKernel = std::function<std::optional<isa::Kernel>()>;

/// Gives each parameter its whole type: a built-in one by its name, and any other from the source, which is asked for
/// only then. Throws InputError, naming `file`, if a type stays unknown or VC4C has laid it out differently.
void complete_signature(isa::Kernel& kernel, const SourceKernel& source, const std::string& file);

}  // namespace qpulab::runtime::vc4c
