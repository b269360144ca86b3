#pragma once

#include <string>

#include "emulator/memory.h"
#include "runtime/dispatch/dispatch.h"

namespace qpulab::runtime {

struct Printed {
    std::string text;
    bool is_cut_short = false;  ///< The buffer was full, and later calls printed nothing.
};

/// The output of a launch's calls of `printf` so far, in the order they were made. Strings are read from memory, so
/// call it before the dispatch is released.
[[nodiscard]] Printed read_printed(const emulator::Memory& memory, const Dispatch& dispatch);

}  // namespace qpulab::runtime
