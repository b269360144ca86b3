#include "compiler/emit/hazards.h"

#include <algorithm>
#include <deque>

#include "compiler/mir/machine.h"

namespace qpulab::emit {
namespace {

using namespace mir;

bool reads(const Instruction& operation, Location location) {
    return std::ranges::find(operation.operands, location, &Operand::location) != operation.operands.end();
}

}  // namespace

bool starts_special_function(const Instruction& operation) {
    const Location result = operation.result.location;
    return result.is_port() && result.port() >= Port::recip && result.port() <= Port::log2;
}

Location result_location(const Instruction& operation) {
    return starts_special_function(operation) ? r4 : operation.result.location;
}

std::uint32_t required_distance(const Instruction& earlier, const Instruction& later) {
    // The SFU's result arrives in r4 for the third instruction, and nothing may touch r4 until then.
    if (starts_special_function(earlier)) {
        return reads(later, r4) || later.opcode == Opcode::ldtmu || starts_special_function(later) ? 3 : 1;
    }
    if (earlier.result == Operand::of(Port::uniform_address)) return reads(later, Location::of(Port::uniform)) ? 3 : 1;
    // The files have no forwarding, and nor has the rotator.
    const Location written = earlier.result.location;
    const bool is_slow = written.is_in_a_file() || (written.is_accumulator() && later.opcode == Opcode::rotate);
    return is_slow && reads(later, written) ? 2 : 1;
}

std::uint32_t required_distance(Bundle earlier, Bundle later) {
    std::uint32_t distance = 1;
    for (const Instruction& first : earlier) {
        for (const Instruction& second : later) distance = std::max(distance, required_distance(first, second));
    }
    return distance;
}

bool has_longest_hazard(Bundle bundle) {
    return std::ranges::any_of(bundle, [](const Instruction& operation) {
        return starts_special_function(operation) || operation.result == Operand::of(Port::uniform_address);
    });
}

Changed pad_hazards(Function& function, Remarks& /*remarks*/) {
    bool changed = false;
    std::deque<std::vector<Instruction>> newest_first;
    const auto issue = [&](Bundle bundle, std::vector<Instruction>& into) {
        into.insert(into.end(), bundle.begin(), bundle.end());
        newest_first.emplace_front(bundle.begin(), bundle.end());
        if (newest_first.size() == longest_hazard) newest_first.pop_back();
    };
    const auto must_wait = [&](Bundle bundle) {
        for (std::uint32_t between = 0; between < newest_first.size(); ++between) {
            if (required_distance(newest_first[between], bundle) > between + 1) return true;
        }
        return false;
    };

    for (BlockId id = 0; id < function.blocks.size(); ++id) {
        Block& block = function.blocks[id];
        std::vector<Instruction> padded;
        for (const Bundle bundle : bundles_of(block)) {
            const Instruction nop{.origin = bundle.front().origin};
            // What only the way in from the block before needs stays there, outside any loop that begins here.
            while (padded.empty() && must_wait(bundle)) {
                std::vector<Instruction>& before = function.blocks[id - 1].instructions;
                issue({&nop, 1}, before);
                std::iter_swap(before.end() - 2, before.end() - 1);
                changed = true;
            }
            while (must_wait(bundle)) issue({&nop, 1}, padded);
            issue(bundle, padded);
        }
        padded.emplace_back(block.terminator()).immediate = 0;
        changed |= padded.size() != block.instructions.size();
        block.instructions = std::move(padded);
        // A branch and its delay slots outlast every hazard.
        if (!falls_through(function, id)) newest_first.clear();
    }
    return changed_if(changed);
}

}  // namespace qpulab::emit
