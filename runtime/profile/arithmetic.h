#pragma once

#include <vector>

#include "isa/program.h"

namespace qpulab::profile {

/// Which of an instruction's operations are the kernel's own arithmetic.
struct OwnWork {
    bool add = false;
    bool mul = false;
    bool sfu = false;

    bool operator==(const OwnWork&) const = default;
};

/// Tells the work that a kernel asks for from the work of running it, for each instruction, from the code alone.
///
/// An operation is the kernel's own if it is on floats, if its result becomes stored data, or if it helps to test
/// loaded data. That leaves out moves, constants, addresses, loop counters, lane masks and the setting up of units.
[[nodiscard]] std::vector<OwnWork> find_own_work(const isa::Variant& variant);

}  // namespace qpulab::profile
