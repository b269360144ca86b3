#pragma once

#include <string>
#include <vector>

#include "runtime/debug/build.h"

namespace qpulab::debug {

/// A QPU that cannot go on unless another does something.
struct Wait {
    unsigned qpu = 0;
    Address pc = 0;
    std::string resource;  ///< `mutex`, `semaphore 3`.
    /// The holder of the mutex; or the QPUs from whose present instruction the code can reach one that frees it.
    std::vector<unsigned> awaited;
    std::string explanation;
};

[[nodiscard]] std::vector<Wait> find_waits(const Build& build, const emulator::Machine& machine);

}  // namespace qpulab::debug
