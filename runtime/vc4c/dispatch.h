#pragma once

// Launches a kernel of a VC4C module as its own runtime does (doe300/VC4CL at commit b5a6097, src/executor.cpp):
// one work-item on each QPU, and one work-group at a time.

#include <optional>
#include <span>
#include <string>

#include "runtime/dispatch/dispatch.h"

namespace qpulab::runtime::vc4c {

/// Why the kernel cannot run over this range on this many QPUs, if it cannot.
[[nodiscard]] std::optional<std::string> launch_fault(const isa::Kernel& kernel, const Range& range,
                                                      std::uint32_t qpus);

/// Throws InputError.
[[nodiscard]] Dispatch load_kernel(emulator::Memory& memory, const isa::Kernel& kernel, const Range& range,
                                   std::span<const Argument> arguments, std::uint32_t qpus);

}  // namespace qpulab::runtime::vc4c
