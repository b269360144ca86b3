#include "compiler/regalloc/scratch_registers.h"

#include "compiler/mir/machine.h"
#include "compiler/regalloc/bookings.h"

namespace qpulab::regalloc {
namespace {

using namespace mir;

/// By half their points. Null at the ends of blocks, where the copies of phis go.
std::vector<const Instruction*> instructions_by_point(const Function& function) {
    const std::vector<Point> starts = block_starts(function);
    std::vector<const Instruction*> by_point(starts.back() / 2);
    for (BlockId block = 0; block < function.blocks.size(); ++block) {
        const std::vector<Instruction>& instructions = function.blocks[block].instructions;
        for (std::size_t index = 0; index + 1 < instructions.size(); ++index)
            by_point[read_point(starts[block], index) / 2] = &instructions[index];
    }
    return by_point;
}

bool may_begin_with(const Instruction& first, const Web& web) {
    if (web.wish == r5) return web.values.size() == 1 && is_same_in_all_lanes(first);
    // A conditional write may begin with a copy to its result, before its operands are staged.
    return !first.is_conditional();
}

bool stays_clear(const Web& web, const std::vector<const Instruction*>& by_point,
                 const std::vector<Location>& locations) {
    for (const Interval::Segment& segment : web.interval.segments()) {
        if (segment.begin % 2 == 0 || !may_begin_with(*by_point[segment.begin / 2], web)) return false;
        for (Point point = segment.begin + 1; point < segment.end; point += 2) {
            if (by_point[point / 2] == nullptr) return false;
            Instruction located = *by_point[point / 2];
            for_each_use(located, [&](Operand& operand) {
                if (operand.needs_location()) operand.location = locations[operand.number];
            });
            if (needs_staging(located)) return false;
        }
    }
    return true;
}

}  // namespace

void lend_scratch_registers(const Function& function, const std::vector<Web>& webs, std::vector<Location>& locations) {
    const std::vector<const Instruction*> by_point = instructions_by_point(function);
    const std::vector<Location> otherwise = locations;
    const auto settle = [&](const Web& web, bool is_lent) {
        for (const ValueId value : web.values) locations[value] = is_lent ? web.wish : otherwise[value];
    };
    Bookings bookings;
    std::vector<const Web*> borrowers;
    for (const Web& web : webs) {
        if (web.wish != scratch && web.wish != r5) continue;
        if (web.is_spilled || locations[web.values.front()] == r4 || !bookings.book(web.wish, web.interval)) continue;
        borrowers.push_back(&web);
        settle(web, true);
    }
    const auto goes_back = [&](const Web* web) {
        const bool is_clear = stays_clear(*web, by_point, locations);
        settle(*web, is_clear);
        return !is_clear;
    };
    // One that has to go back to a file can spoil it for another.
    while (std::erase_if(borrowers, goes_back) != 0) {
    }
}

}  // namespace qpulab::regalloc
