#pragma once

// What users go on to do with what a reader has accepted.

#include "isa/program.h"
#include "runtime/run.h"

namespace qpulab::fuzz {

/// Lists and counts it, and stores it in a program file, which must give it back.
void use_as_text(const isa::Program& program);

/// Runs it for a moment, and makes every report. `variety` chooses among the ways to simulate.
/// Passes over a launch that is large but within the limits, since it would take seconds.
void use_launch(const runtime::LaunchFile& launch, const isa::Program& program, std::size_t variety);

/// use_as_text(), then use_launch() with the launch file that `qpulab init` would write.
void use_program(const isa::Program& program, std::size_t variety);

void use_result(const runtime::RunResult& result);

/// A few small kernels that between them have most of what a program can hold.
[[nodiscard]] std::vector<std::filesystem::path> sample_kernels();

}  // namespace qpulab::fuzz
