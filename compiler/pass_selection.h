#pragma once

#include "compiler/compiler.h"

namespace qpulab::compiler {

/// Throws InputError if the options name a pass that does not exist, or switch off one that is required.
void check_pass_names(const Options& options);

[[nodiscard]] bool is_on(const PassDescription& pass, const Options& options);

}  // namespace qpulab::compiler
