#pragma once

#include <map>
#include <vector>

#include "compiler/regalloc/intervals.h"

namespace qpulab::regalloc {

/// When each location is taken.
class Bookings {
public:
    /// Takes `location` for `interval`, if it is free all that time.
    bool book(mir::Location location, const Interval& interval) {
        const std::size_t index = (static_cast<std::size_t>(location.kind) - 1) * isa::file_registers + location.index;
        if (index >= taken_.size()) taken_.resize(index + 1);
        std::map<Point, Point>& begin_by_end = taken_[index];
        for (const Interval::Segment& segment : interval.segments()) {
            const auto next = begin_by_end.upper_bound(segment.begin);
            if (next != begin_by_end.end() && next->second < segment.end) return false;
        }
        for (const Interval::Segment& segment : interval.segments()) begin_by_end.emplace(segment.end, segment.begin);
        return true;
    }

    mir::Location book_slot(const Interval& interval) {
        mir::Location slot = mir::Location::slot(0);
        while (!book(slot, interval)) ++slot.index;
        return slot;
    }

private:
    std::vector<std::map<Point, Point>> taken_;
};

}  // namespace qpulab::regalloc
