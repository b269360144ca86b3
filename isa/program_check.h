#pragma once

#include <stdexcept>

#include "isa/program.h"

namespace qpulab::isa {

/// What is wrong with a program, as a clause: "a kernel has no code".
struct Damage : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Throws Damage unless every index, offset and size in the program is in range.
void check_program(const Program& program);

}  // namespace qpulab::isa
