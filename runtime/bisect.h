#pragma once

#include <optional>
#include <string>

#include "runtime/run.h"

namespace qpulab::runtime {

struct Bisection {
    std::size_t builds = 0;
    /// How the results went wrong, if they did.
    std::optional<std::string> difference;
    /// The pass that did it. There is none when the launch fails with every optional pass off.
    std::optional<std::string> pass;
};

/// Runs a launch with no optional pass, and then with one more at a time, until it fails or its buffers change.
/// Floats may differ by a thousandth, since a constant that is folded rounds otherwise than the chip.
/// Throws InputError if the launch is unusable, or is not of a source that the compiler takes.
[[nodiscard]] Bisection bisect(const LaunchFile& launch, compiler::Options compilation, SimulationOptions simulation);

}  // namespace qpulab::runtime
