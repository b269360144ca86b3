#include "compiler/passes/merge_constants.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "compiler/mir/liveness.h"
#include "compiler/mir/machine.h"
#include "compiler/mir/print.h"

namespace qpulab::passes {
namespace {

using namespace mir;

/// The accumulators are no place for a constant, and both files need a little room to keep operands apart.
constexpr std::size_t registers_kept_free = 7;
/// A constant that is not carried round a loop may take some of that room.
constexpr std::size_t lent_for_a_while = 3;

/// Rewrites `x + 16` as `x - -16`, and so on, where that makes the constant a small immediate.
bool use_small_immediate(Instruction& instruction) {
    auto& [a, b] = instruction.operands;
    const Opcode opcode = instruction.opcode;
    const bool can_swap = opcode == Opcode::add || opcode == Opcode::fadd;
    const Operand constant = can_swap && a.is_constant() ? a : b;
    if (!constant.is_constant() || is_small_immediate(constant)) return false;

    std::pair<Opcode, std::uint32_t> other;
    switch (opcode) {
        case Opcode::add:
            other = {Opcode::sub, -constant.number};
            break;
        case Opcode::sub:
            other = {Opcode::add, -constant.number};
            break;
        case Opcode::fadd:
            other = {Opcode::fsub, constant.number ^ 0x80000000};
            break;
        case Opcode::fsub:
            other = {Opcode::fadd, constant.number ^ 0x80000000};
            break;
        case Opcode::shl:
        case Opcode::shr:
        case Opcode::asr:
        case Opcode::ror:
            other = {opcode, (constant.number & 16) != 0 ? constant.number | ~15U : constant.number & 15};
            break;
        default:
            return false;
    }
    if (instruction.sets_flags || !is_small_immediate(Operand::constant(other.second))) return false;
    if (constant == a) a = b;
    instruction.opcode = other.first;
    b = Operand::constant(other.second);
    return true;
}

struct Use {
    BlockId block = 0;
    std::uint32_t instruction = 0;
    Operand* operand = nullptr;
};

using Uses = std::span<const Use>;

/// The instructions `begin` to `end - 1` of a block.
struct Stretch {
    BlockId block = 0;
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
};

class Merger {
public:
    explicit Merger(Function& function)
        : function_(function),
          flow_(function),
          pressures_(pressures_at_instructions(function, Liveness(function, flow_))),
          limit_(allocatable_registers(function, false).size() - registers_kept_free),
          loads_(function.blocks.size()),
          loops_round_(function.blocks.size()),
          loop_peaks_(flow_.loops().size()),
          live_until_(function.blocks.size(), not_live) {
        for (std::size_t loop = 0; loop < loop_peaks_.size(); ++loop) {
            for (const BlockId block : flow_.loops()[loop].blocks) loops_round_[block].push_back(loop);
        }
        for (BlockId block = 0; block < function.blocks.size(); ++block) note_pressures(block, pressures_[block]);
    }

    bool run(Remarks& remarks) {
        std::vector<std::vector<Use>> constants = find_uses();
        std::vector<std::pair<double, std::size_t>> by_cost;
        by_cost.reserve(constants.size());
        for (const Uses uses : constants) by_cost.emplace_back(-cost_of(uses), by_cost.size());
        std::ranges::sort(by_cost);

        const ValueId values_before = function_.value_count;
        for (const auto& [cost, index] : by_cost) {
            const Uses uses = constants[index];
            const std::string name = to_string(*uses.front().operand);
            const std::size_t loads = merge(uses, 0);
            remarks.add(function_.blocks[uses.front().block].instructions[uses.front().instruction].origin,
                        uses.size() == 1 ? fmt::format("{} is loaded for its one use", name)
                        : loads == 1     ? fmt::format("{} is loaded once for {} uses", name, uses.size())
                                     : fmt::format("{} is loaded {} times for {} uses: no register is free in between",
                                                   name, loads, uses.size()));
        }
        insert_loads();
        return function_.value_count != values_before;
    }

private:
    static constexpr std::uint32_t not_live = UINT32_MAX;

    void note_pressures(BlockId block, std::span<const std::uint32_t> pressures) {
        const std::uint32_t peak = std::ranges::max(pressures);
        for (const std::size_t loop : loops_round_[block]) loop_peaks_[loop] = std::max(loop_peaks_[loop], peak);
    }

    /// For each constant that needs a load, in the order of the blocks.
    std::vector<std::vector<Use>> find_uses() {
        std::map<std::uint32_t, std::vector<Use>> by_constant;
        for (BlockId block = 0; block < function_.blocks.size(); ++block) {
            std::vector<Instruction>& instructions = function_.blocks[block].instructions;
            for (std::uint32_t index = 0; index < instructions.size(); ++index) {
                for_each_use(instructions[index], [&](Operand& operand) {
                    if (operand.is_constant() && !is_small_immediate(operand))
                        by_constant[operand.number].push_back({block, index, &operand});
                });
            }
        }
        std::vector<std::vector<Use>> constants;
        constants.reserve(by_constant.size());
        for (auto& [constant, uses] : by_constant) constants.push_back(std::move(uses));
        return constants;
    }

    [[nodiscard]] double cost_of(Uses uses) const {
        double cost = 0;
        for (const Use& use : uses) cost += flow_.frequency(use.block);
        return cost;
    }

    /// Serves `uses` from a load at a loop depth of `depth` or more, if possible. Returns how many loads it takes.
    std::size_t merge(Uses uses, std::uint32_t depth) {
        BlockId common = uses.front().block;
        for (const Use& use : uses) {
            while (!flow_.dominates(common, use.block)) common = flow_.immediate_dominator(common);
        }
        for (; depth <= flow_.loop_depth(common); ++depth) {
            BlockId home = common;
            while (flow_.loop_depth(home) > depth)
                home = flow_.immediate_dominator(flow_.loops()[loops_round_[home].back()].header);
            const bool saves_nothing = uses.size() == 1 && home == common;
            const bool is_brief = std::ranges::all_of(
                uses, [&](const Use& use) { return flow_.loop_depth(use.block) == flow_.loop_depth(home); });
            if (saves_nothing || try_to_hold(uses, home, limit_ + (is_brief ? lent_for_a_while : 0))) return 1;
        }
        if (uses.size() == 1) return 1;
        const std::size_t half = widest_gap(uses);
        return merge(uses.first(half), 0) + merge(uses.subspan(half), 0);
    }

    /// Where to part the uses: outside as many loops as can be, then far from any use, then near the middle.
    [[nodiscard]] std::size_t widest_gap(Uses uses) const {
        const auto rank = [&](std::size_t index) {
            const Use& before = uses[index - 1];
            const Use& after = uses[index];
            std::uint32_t depth = flow_.loop_depth(after.block);
            for (BlockId block = before.block; block < after.block; ++block)
                depth = std::min(depth, flow_.loop_depth(block));
            const std::size_t off_centre = std::max(index, uses.size() - index) * 4 / uses.size();
            const std::uint32_t gap = before.block == after.block ? after.instruction - before.instruction : UINT32_MAX;
            return std::tuple(depth, off_centre, ~gap);
        };
        auto best = std::pair(rank(1), std::size_t{1});
        for (std::size_t index = 2; index < uses.size(); ++index) best = std::min(best, std::pair(rank(index), index));
        return best.second;
    }

    [[nodiscard]] std::span<std::uint32_t> pressures_in(const Stretch& stretch) {
        return std::span(pressures_[stretch.block]).subspan(stretch.begin, stretch.end - stretch.begin);
    }

    /// A value that is used in a loop, and made outside it, lives through all of it.
    [[nodiscard]] bool enters_full_loop(const Use& use, BlockId home, std::size_t limit) const {
        return std::ranges::any_of(loops_round_[use.block], [&](std::size_t loop) {
            return loop_peaks_[loop] >= limit && std::ranges::count(loops_round_[home], loop) == 0;
        });
    }

    /// Fills `range` with where a load at `start` of block `home` would be live, until some of that has no register
    /// free. It walks back from the uses, so a crowded function gives its answer at once.
    [[nodiscard]] bool find_room(Uses uses, BlockId home, std::uint32_t start, std::size_t limit,
                                 std::vector<Stretch>& range) {
        if (std::ranges::any_of(uses, [&](const Use& use) { return enters_full_loop(use, home, limit); })) return false;
        std::vector<BlockId> live_in;
        const auto reach = [&](BlockId block, std::uint32_t end) {
            std::uint32_t& until = live_until_[block];
            if (until == not_live && block != home) live_in.push_back(block);
            const std::uint32_t begin = until != not_live ? until : block == home ? start : 0;
            if (end <= begin) return true;
            range.push_back({block, begin, until = end});
            return std::ranges::max(pressures_in(range.back())) < limit;
        };
        for (const Use& use : uses) {
            if (!reach(use.block, use.instruction + 1)) return false;
            while (!live_in.empty()) {
                const BlockId block = live_in.back();
                live_in.pop_back();
                for (const BlockId predecessor : flow_.predecessors(block)) {
                    if (!reach(predecessor, pressures_[predecessor].size())) return false;
                }
            }
        }
        return true;
    }

    bool try_to_hold(Uses uses, BlockId home, std::size_t limit) {
        const auto first_here = std::ranges::find(uses, home, &Use::block);
        const std::uint32_t start = first_here != uses.end() ? first_here->instruction : pressures_[home].size() - 1;
        std::vector<Stretch> range;
        const bool has_room = find_room(uses, home, start, limit, range);
        for (const Stretch& stretch : range) live_until_[stretch.block] = not_live;
        if (!has_room) return false;
        for (const Stretch& stretch : range) {
            for (std::uint32_t& pressure : pressures_in(stretch)) ++pressure;
            note_pressures(stretch.block, pressures_in(stretch));
        }
        const Instruction load{.opcode = Opcode::mov,
                               .result = function_.new_value(),
                               .operands = {*uses.front().operand},
                               .origin = function_.blocks[home].instructions[start].origin};
        loads_[home].emplace(start, load);
        for (const Use& use : uses) *use.operand = load.result;
        return true;
    }

    void insert_loads() {
        for (BlockId block = 0; block < function_.blocks.size(); ++block) {
            std::vector<Instruction> merged;
            auto load = loads_[block].begin();
            std::uint32_t index = 0;
            for (const Instruction& instruction : function_.blocks[block].instructions) {
                for (; load != loads_[block].end() && load->first == index; ++load) merged.push_back(load->second);
                merged.push_back(instruction);
                ++index;
            }
            function_.blocks[block].instructions = std::move(merged);
        }
    }

    Function& function_;
    ControlFlow flow_;
    std::vector<std::vector<std::uint32_t>> pressures_;
    std::size_t limit_;
    /// For each block, by the instruction that they precede.
    std::vector<std::multimap<std::uint32_t, Instruction>> loads_;
    std::vector<std::vector<std::size_t>> loops_round_;  ///< For each block, the outermost first.
    std::vector<std::uint32_t> loop_peaks_;
    std::vector<std::uint32_t> live_until_;  ///< For each block, while `find_room` runs.
};

}  // namespace

Changed merge_constants(Function& function, Remarks& remarks) {
    bool changed = false;
    for (Block& block : function.blocks) {
        for (Instruction& instruction : block.instructions) changed |= use_small_immediate(instruction);
    }
    return changed_if(Merger(function).run(remarks) || changed);
}

}  // namespace qpulab::passes
