#pragma once

#include <algorithm>
#include <cstdint>

#include "runtime/profile/bandwidth.h"
#include "runtime/profile/limit.h"
#include "runtime/profile/subject.h"
#include "runtime/report/report.h"

namespace qpulab::profile {

/// The time that a launch's own arithmetic would take on all lanes, or its bytes at full bandwidth, whichever is
/// longer.
struct Floor {
    /// As if each ran on 16 lanes that all had a work-item.
    std::uint64_t add_operations = 0;
    std::uint64_t mul_operations = 0;
    std::uint64_t sfu_operations = 0;
    Cycle arithmetic = 0;

    /// Of the buffers, each byte once however often it moved.
    std::uint64_t bytes_read = 0;
    std::uint64_t bytes_written = 0;
    Bandwidth bandwidth;
    Cycle memory = 0;  ///< None in an untimed run.

    [[nodiscard]] Cycle cycles() const { return std::max(arithmetic, memory); }
};

/// What holds a launch back, and how far.
struct Bound {
    Limit limit = Limit::issue;
    Floor floor;
};

/// Runs the subject once. `report` is of an earlier run of it.
[[nodiscard]] Bound find_bound(const Subject& subject, const runtime::Report& report);

}  // namespace qpulab::profile
