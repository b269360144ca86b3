#include "compiler/regalloc/intervals.h"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <utility>

#include "compiler/mir/value_set.h"

namespace qpulab::regalloc {

using namespace mir;

void Interval::append(Segment segment) {
    if (!segments_.empty() && segments_.back().end >= segment.begin) {
        segments_.back().end = std::max(segments_.back().end, segment.end);
    } else {
        segments_.push_back(segment);
    }
}

void Interval::merge(const Interval& other) {
    std::vector<Segment> all;
    std::ranges::merge(segments_, other.segments_, std::back_inserter(all), {}, &Segment::begin, &Segment::begin);
    segments_.clear();
    for (const Segment& segment : all) append(segment);
}

bool Interval::overlaps(const Interval& other) const {
    const auto& [few, many] = std::minmax(
        *this, other, [](const Interval& a, const Interval& b) { return a.segments_.size() < b.segments_.size(); });
    return std::ranges::any_of(few.segments_, [&segments = many.segments_](const Segment& segment) {
        const auto next = std::ranges::upper_bound(segments, segment.begin, {}, &Segment::end);
        return next != segments.end() && next->begin < segment.end;
    });
}

std::uint32_t Interval::length() const {
    std::uint32_t total = 0;
    for (const Segment& segment : segments_) total += segment.end - segment.begin;
    return total;
}

std::vector<Point> block_starts(const Function& function) {
    std::vector<Point> starts{0};
    for (const Block& block : function.blocks) starts.push_back(read_point(starts.back(), block.instructions.size()));
    return starts;
}

std::vector<ValueId> find_sources(const Function& function) {
    std::vector<ValueId> sources(function.value_count);
    std::iota(sources.begin(), sources.end(), 0);
    if (!function.wishes.empty()) return sources;
    for (const BlockId block : reverse_post_order(function)) {
        for (const Instruction& move : function.blocks[block].instructions) {
            if (move.is_plain_move() && move.operands[0].is_word())
                sources[move.result.number] = sources[move.operands[0].number];
        }
    }
    return sources;
}

std::vector<Interval> find_intervals(const Function& function, const Liveness& liveness) {
    const std::vector<Point> starts = block_starts(function);
    std::vector<Interval> intervals(function.value_count);
    std::vector<Point> live_until(function.value_count);
    ValueSet live(function.value_count);
    const auto define = [&](ValueId value, Point point) {
        intervals[value].append({point, live.erase(value) ? live_until[value] : point + 1});
    };

    for (BlockId id = 0; id < function.blocks.size(); ++id) {
        const Block& block = function.blocks[id];
        live.assign(liveness.live_out(id));
        for (const ValueId value : live.members()) live_until[value] = starts[id + 1];
        for (std::size_t index = block.instructions.size(); index-- > 0;) {
            const Instruction& instruction = block.instructions[index];
            const Point write = read_point(starts[id], index) + 1;
            if (instruction.result.needs_location()) define(instruction.result.number, write);
            liveness.for_each_needed(instruction, [&](ValueId value) {
                if (live.insert(value)) live_until[value] = write;
            });
        }
        for (const Phi& phi : block.phis) define(phi.result.number, starts[id]);
        for (const ValueId value : live.members()) intervals[value].append({starts[id], live_until[value]});
    }
    return intervals;
}

}  // namespace qpulab::regalloc
