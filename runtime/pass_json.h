#pragma once

// The documents of `passes --json` and `bisect --json`. Their keys are public.

#include <string>
#include <vector>

#include "compiler/compiler.h"
#include "runtime/bisect.h"

namespace qpulab::runtime {

[[nodiscard]] std::string to_json(const std::vector<compiler::PassDescription>& passes);

[[nodiscard]] std::string to_json(const Bisection& bisection);

}  // namespace qpulab::runtime
