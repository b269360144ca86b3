#pragma once

#include "compiler/middle/pipeline.h"
#include "compiler/mir/function.h"
#include "compiler/select/choices.h"

namespace qpulab::select {

/// Translates legal IR for one work-item into machine IR for a QPU that runs 16 at a time, under lane masks.
///
/// The result is one variant, or one with a narrower guard and then the one for `guard`.
/// Leaves: Stage::variables. Throws InputError if the kernel needs more memory than the limits allow.
[[nodiscard]] std::vector<mir::Function> select_instructions(const middle::LegalKernel& legal,
                                                             const isa::Kernel& kernel, const isa::Guard& guard,
                                                             const Choices& choices, ChoiceRemarks& remarks);

}  // namespace qpulab::select
