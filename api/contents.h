#pragma once

#include <functional>
#include <string>

#include "isa/program.h"
#include "qpulab/emulator.h"

namespace qpulab {

struct Program::Contents {
    isa::Program program;  ///< For any launch.
    std::string warnings;
    /// Makes a kernel's better code for one kind of launch. Only a program that still has its source can.
    std::function<isa::Kernel(const std::string& kernel, const isa::Guard& guard)> specialise;
};

}  // namespace qpulab
