#pragma once

namespace qpulab::compiler {

/// How many times every cost model takes a loop to go round.
inline constexpr double passes_of_a_loop = 8;

}  // namespace qpulab::compiler
