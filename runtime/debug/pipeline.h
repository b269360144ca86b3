#pragma once

// What each pass did to the variant that a build runs.

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "runtime/debug/build.h"
#include "runtime/debug/diff.h"
#include "runtime/debug/lives.h"

namespace qpulab::debug {

struct PassEffect {
    /// From the IR before to the IR after, without debug information. None for a choice that `select` makes.
    std::vector<DiffLine> diff;
    std::vector<compiler::Trace::Remark> remarks;
    bool starts_ir = false;  ///< It has no IR of the same kind before it to differ from.

    [[nodiscard]] std::size_t count(DiffLine::Kind kind) const;
};

struct Pipeline {
    std::vector<PassEffect> effects;  ///< One for each of Build::passes.
    LifeChart unallocated;
};

/// Compiles the build again. Nothing if it is interrupted, if the build was not compiled, or if its source has changed.
[[nodiscard]] std::optional<Pipeline> trace_pipeline(const Build& build, const std::stop_token& token = {});

}  // namespace qpulab::debug
