#pragma once

#include "runtime/opencl/launch.h"

namespace qpulab::opencl {

/// Writes a launch that is loaded, and about to start, to the capture folder if the settings ask for that. Trouble with
/// the files is a warning, and ends the capturing. Only for the device's thread.
void capture_if_asked(const Launch& launch, const emulator::Memory& memory, const runtime::Dispatch& dispatch);

}  // namespace qpulab::opencl
