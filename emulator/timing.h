#pragma once

namespace qpulab::emulator {

/// The chip's timing parameters, one set for every board.
struct Timing {};

}  // namespace qpulab::emulator
