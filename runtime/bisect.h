#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/run.h"

namespace qpulab::runtime {

struct Bisection {
    struct SmallChange {
        std::string pass;
        std::string difference;  ///< From the build before it.
    };

    std::size_t builds = 0;
    /// How the results went wrong, if they did.
    std::optional<std::string> difference;
    /// The pass that did it. There is none when the launch fails with every optional pass off.
    std::optional<std::string> pass;
    /// The passes before that which move floats, but no further than rounding might.
    std::vector<SmallChange> small_changes;
};

/// Runs a launch with no optional pass, and then with one more at a time, until it fails or its buffers change
/// by more than `between_builds`.
/// Throws InputError if the launch is unusable, or is not of a source that the compiler takes.
[[nodiscard]] Bisection bisect(const LaunchFile& launch, compiler::Options compilation, SimulationOptions simulation);

}  // namespace qpulab::runtime
