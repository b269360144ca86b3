#pragma once

#include <cstddef>
#include <optional>

#include "runtime/capture/capture_file.h"
#include "runtime/simulation.h"

namespace qpulab::runtime {

/// Replays a capture on its board with its options, which the caller may have changed. The buffers are the blocks of
/// memory as the last launch left them.
///
/// `only` picks a launch, counted from 1. Those before it still run, unreported, since it starts with the memory and
/// the caches that they leave.
[[nodiscard]] RunResult replay(const Capture& capture, std::optional<std::size_t> only = {},
                               const ProgressHandler& on_progress = {});

}  // namespace qpulab::runtime
