#pragma once

#include <cstdint>
#include <vector>

#include "compiler/mir/liveness.h"

namespace qpulab::regalloc {

/// A place in the function's blocks laid end to end. An instruction reads at an even point and writes at the next,
/// so a result can take the register of an operand that dies.
using Point = std::uint32_t;

/// The points at which a value, or any of several, is live.
class Interval {
public:
    struct Segment {
        Point begin = 0;
        Point end = 0;
    };

    /// `segment` must not begin before the last one does.
    void append(Segment segment);
    /// The two may overlap.
    void merge(const Interval& other);

    [[nodiscard]] bool overlaps(const Interval& other) const;
    [[nodiscard]] bool empty() const { return segments_.empty(); }
    [[nodiscard]] std::uint32_t length() const;
    [[nodiscard]] const std::vector<Segment>& segments() const { return segments_; }

private:
    std::vector<Segment> segments_;
};

/// The point at which each block's phis are written, and then the end of the last block.
[[nodiscard]] std::vector<Point> block_starts(const mir::Function& function);

[[nodiscard]] constexpr Point read_point(Point block_start, std::size_t instruction) {
    return block_start + 2 * (static_cast<Point>(instruction) + 1);
}

/// For each value, the one that it is a copy of, or else itself. Copies of one value may share a register even while
/// they are both live. A move that `schedule` has added is no such copy: it is there to change registers.
[[nodiscard]] std::vector<mir::ValueId> find_sources(const mir::Function& function);

/// One for each value of a function in SSA form.
[[nodiscard]] std::vector<Interval> find_intervals(const mir::Function& function, const mir::Liveness& liveness);

}  // namespace qpulab::regalloc
