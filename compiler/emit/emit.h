#pragma once

#include "compiler/mir/function.h"

namespace qpulab::emit {

/// The machine code and debug information of a function whose hazards are padded.
/// Throws std::logic_error if the code breaks one of the chip's restrictions.
[[nodiscard]] isa::Variant emit(const mir::Function& function);

}  // namespace qpulab::emit
