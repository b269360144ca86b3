#include "compiler/passes/prefetch_loads.h"

// No store can have reached what the TMU or the stream reads, so an earlier read is as good. The instructions that make
// the addresses, the slice, are repeated before the loop and at its end, on what the phis are about to get.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <set>

#include "compiler/mir/clean_up.h"
#include "compiler/mir/liveness.h"
#include "compiler/mir/machine.h"
#include "compiler/passes/load_queues.h"
#include "compiler/passes/value_facts.h"
#include "isa/restrictions.h"

namespace qpulab::passes {
namespace {

using namespace mir;

constexpr std::size_t most_lookups = std::size_t{tmu_count} * isa::max_tmu_lookups;
/// A longer slice costs more in the instruction cache than it saves.
constexpr std::size_t longest_slice = 48;
constexpr std::size_t most_live_with_prefetching = 56;
/// A pass that branches, and is longer than this, hardly notices one wait.
constexpr std::size_t longest_branching_loop = 80;
/// Two QPUs share each TMU. With this many lookups under way and so little to do for each, it is never idle.
constexpr std::size_t lookups_to_fill_the_tmus = 4;
constexpr std::size_t operations_in_a_lookup = 8;

using Renaming = std::map<Operand, Operand>;

/// A loop with one way in and one way back, which is a branch.
struct Shape {
    BlockId before = 0;
    BlockId header = 0;
    BlockId tail = 0;       ///< It ends with that branch,
    BlockId back_edge = 0;  ///< and this block only jumps.
    BlockId exit = 0;
    bool has_stores = false;
    bool has_barrier = false;
    std::size_t length = 0;
};

std::optional<Shape> shape_of(const Function& function, const ControlFlow& flow, const Loop& loop) {
    const std::vector<BlockId>& ways_in = flow.predecessors(loop.header);
    if (ways_in.size() != 2) return std::nullopt;
    Shape shape{.before = ways_in[0], .header = loop.header, .back_edge = ways_in[1]};
    if (function.blocks[shape.back_edge].instructions.size() != 1 || flow.predecessors(shape.back_edge).size() != 1)
        return std::nullopt;
    shape.tail = flow.predecessors(shape.back_edge)[0];
    const std::vector<BlockId>& ways = function.blocks[shape.tail].successors;
    if (ways.size() != 2 || flow.loop_depth(shape.tail) != flow.loop_depth(loop.header)) return std::nullopt;
    shape.exit = ways[ways[0] == shape.back_edge ? 1 : 0];
    if (std::ranges::count(loop.blocks, shape.exit) != 0) return std::nullopt;
    for (const BlockId block : loop.blocks) {
        if (!function.blocks[block].is_cold) shape.length += function.blocks[block].instructions.size();
        for (const Instruction& instruction : function.blocks[block].instructions) {
            shape.has_stores |= instruction.opcode == Opcode::dma_store;
            shape.has_barrier |= instruction.opcode == Opcode::arrive;
        }
    }
    return shape;
}

class LoopPrefetcher {
public:
    LoopPrefetcher(Function& function, const Shape& shape, const ValueFacts& facts,
                   const std::vector<std::uint32_t>& uses, Operand& safe_address)
        : function_(function),
          shape_(shape),
          uses_(uses),
          header_(function.blocks[shape.header]),
          safe_address_(safe_address) {
        const Block& tail = function.blocks[shape.tail];
        flags_ = tail.terminator().flags;
        goes_on_ =
            tail.successors[0] == shape.back_edge ? tail.terminator().condition : opposite(tail.terminator().condition);
        is_uniform_ = facts.is_uniform(flags_);
        for (const Instruction& instruction : header_.instructions) {
            if (instruction.result.is_value()) makers_[instruction.result] = instruction;
        }
    }

    void run(std::size_t free_registers, Remarks& remarks) {
        choose_loads();
        const std::vector<Instruction> slice = slice_in_order();
        const std::set<Operand> carried = choose_carried(slice);
        const std::size_t lookups = count_lookups();
        const auto refuse = [&](std::string_view reason) {
            remarks.add(*first_load_, fmt::format("not prefetched: {}", reason));
        };
        if (loads_.empty()) return refuse(obstacle_);
        if (carried.size() > free_registers) return refuse("no register is free");
        if (shape_.tail != shape_.header && shape_.length > longest_branching_loop)
            return refuse("the loop is too long to gain by it");
        if (shape_.has_barrier) return refuse("the loop waits at a barrier anyway");
        if (lookups >= lookups_to_fill_the_tmus && shape_.length < lookups * operations_in_a_lookup)
            return refuse("the TMUs are never idle in this loop");
        rewrite(slice, carried);
        remarks.add(*first_load_, fmt::format("loads started an iteration ahead: {}", loads_.size()));
    }

private:
    /// Says whether the value can be made from the phis with no load.
    bool add_to_slice(const Operand& value, std::set<Operand>& slice) const {
        const auto maker = makers_.find(value);
        if (maker == makers_.end() || !slice.insert(value).second) return true;
        bool is_pure = !maker->second.has_effect() && slice.size() <= longest_slice;
        for_each_use(maker->second, [&](const Operand& operand) { is_pure = is_pure && add_to_slice(operand, slice); });
        return is_pure;
    }

    /// Whether the lanes that have left the loop already load from a good address, as all do after the last pass.
    [[nodiscard]] bool is_guarded(const Operand& address) const {
        const auto choice = makers_.find(address);
        if (choice == makers_.end() || choice->second.kept != safe_address_ || choice->second.condition != goes_on_ ||
            !safe_address_.exists() || !makers_.contains(choice->second.flags) ||
            function_.blocks[shape_.tail].successors[0] != shape_.back_edge) {
            return false;
        }
        const Instruction& test = makers_.at(choice->second.flags);
        const auto mask = std::ranges::find(header_.phis, test.operands[0], &Phi::result);
        const std::vector<Instruction>& tail = function_.blocks[shape_.tail].instructions;
        const auto last_test = std::ranges::find(tail, flags_, &Instruction::result);
        return mask != header_.phis.end() && last_test != tail.end() && test.opcode == Opcode::mov &&
               last_test->opcode == Opcode::mov && last_test->operands[0] == mask->input_from(shape_.back_edge);
    }

    /// Answers come in the order of asking, so only the first loads of each kind can go early.
    void choose_loads() {
        std::size_t lookups = 0;
        bool stream_is_passed = false;
        for (std::size_t index = 0; index < header_.instructions.size(); ++index) {
            const Instruction& load = header_.instructions[index];
            const bool is_lookup = uses_tmu(load.opcode);
            if (is_lookup ? lookups == most_lookups : !load.uses_stream() || std::exchange(stream_is_passed, true))
                continue;
            if (!first_load_) first_load_ = load.origin;
            std::set<Operand> slice = slice_;
            if (load.opcode != Opcode::tmu_load && load.opcode != Opcode::stream_seek) {
                obstacle_ = "its loads are under way already";
            } else if (is_lookup && !is_uniform_ && !is_guarded(load.operands[0])) {
                obstacle_ = "no address is known to be good after the last iteration";
            } else if (!add_to_slice(load.operands[0], slice)) {
                obstacle_ = "the address depends on another load, or takes too long to make";
            } else {
                slice_ = std::move(slice);
                loads_.push_back(index);
                lookups += is_lookup ? 1 : 0;
                continue;
            }
            if (is_lookup) lookups = most_lookups;
        }
    }

    [[nodiscard]] std::size_t count_lookups() const {
        return std::ranges::count(loads_, Opcode::tmu_load,
                                  [&](std::size_t index) { return header_.instructions[index].opcode; });
    }

    [[nodiscard]] std::vector<Instruction> slice_in_order() const {
        std::vector<Instruction> slice;
        std::ranges::copy_if(header_.instructions, std::back_inserter(slice),
                             [&](const Instruction& instruction) { return slice_.contains(instruction.result); });
        return slice;
    }

    /// Of the slice's values that others read, those that would take more than one operation to make again.
    [[nodiscard]] std::set<Operand> choose_carried(const std::vector<Instruction>& slice) const {
        std::map<Operand, int> other_reads;
        const auto count = [&](int change) {
            return [&, change](const Operand& operand) {
                if (slice_.contains(operand)) other_reads[operand] += change;
            };
        };
        for (const Operand& value : slice_) other_reads[value] = static_cast<int>(uses_[value.number]);
        for (const Instruction& instruction : slice) for_each_use(instruction, count(-1));
        for (const std::size_t index : loads_) for_each_use(header_.instructions[index], count(-1));

        std::set<Operand> carried;
        for (const Instruction& instruction : slice | std::views::reverse) {
            if (other_reads[instruction.result] == 0) continue;
            bool is_deep = false;
            for_each_use(instruction, [&](const Operand& operand) { is_deep |= slice_.contains(operand); });
            if (is_deep && instruction.result.is_word()) {
                carried.insert(instruction.result);
            } else {
                for_each_use(instruction, count(1));
            }
        }
        return carried;
    }

    Operand append(BlockId block, Instruction instruction) {
        if (info(instruction.opcode).has_result)
            instruction.result =
                function_.new_value(instruction.sets_flags ? Operand::Kind::flags : Operand::Kind::word);
        added_[block].push_back(instruction);
        return instruction.result;
    }

    Operand unless_last(const Operand& value, const Operand& otherwise, const Origin& origin) {
        return append(shape_.tail, {.opcode = Opcode::mov,
                                    .operands = {value},
                                    .condition = goes_on_,
                                    .flags = flags_,
                                    .kept = otherwise,
                                    .origin = origin});
    }

    Operand safe_address() {
        if (!safe_address_.exists()) {
            safe_address_ = function_.new_value();
            std::vector<Instruction>& first = function_.blocks.front().instructions;
            first.insert(first.begin(), {.opcode = Opcode::uniform,
                                         .result = safe_address_,
                                         .uniform = {isa::UniformKind::constants_address},
                                         .origin = first.front().origin});
        }
        return safe_address_;
    }

    [[nodiscard]] bool feeds_a_load(const Phi& phi, const std::vector<Instruction>& slice) const {
        bool is_read = false;
        const auto note = [&](const Operand& operand) { is_read |= operand == phi.result; };
        for (const Instruction& instruction : slice) for_each_use(instruction, note);
        for (const std::size_t index : loads_) for_each_use(header_.instructions[index], note);
        return is_read;
    }

    void start_loads(BlockId block, const std::vector<Instruction>& slice, Renaming& names, bool needs_guard) {
        const auto rename = [&](Operand& operand) {
            if (const auto found = names.find(operand); found != names.end()) operand = found->second;
        };
        for (Instruction instruction : slice) {
            for_each_use(instruction, rename);
            names[instruction.result] = append(block, instruction);
        }
        std::uint32_t lookups = 0;
        for (const std::size_t index : loads_) {
            Instruction load = header_.instructions[index];
            rename(load.operands[0]);
            if (load.opcode == Opcode::tmu_load) {
                if (needs_guard) load.operands[0] = unless_last(load.operands[0], safe_address(), load.origin);
                load = request_of(load, lookups++ % tmu_count);
            }
            append(block, load);
        }
    }

    void rewrite(const std::vector<Instruction>& slice, const std::set<Operand>& carried) {
        // Where nothing is stored, the last pass can ask for its own addresses again.
        const bool repeats_last = count_lookups() != 0 && is_uniform_ && !shape_.has_stores;
        Renaming first;
        Renaming next;
        for (Phi& phi : header_.phis) {
            first[phi.result] = phi.input_from(shape_.before);
            Operand& input = phi.input_from(shape_.back_edge);
            if (repeats_last && feeds_a_load(phi, slice))
                input = unless_last(input, phi.result, function_.blocks[shape_.tail].terminator().origin);
            next[phi.result] = input;
        }
        start_loads(shape_.before, slice, first, false);
        start_loads(shape_.tail, slice, next, is_uniform_ && !repeats_last);

        std::uint32_t lookups = 0;
        std::vector<Instruction> drain;
        for (const std::size_t index : loads_) {
            Instruction& load = header_.instructions[index];
            load = load.opcode == Opcode::tmu_load ? receipt_of(load, lookups++ % tmu_count) : Instruction{};
            if (load.opcode == Opcode::tmu_receive) drain.emplace_back(load).result = function_.new_value();
        }
        std::erase_if(header_.instructions, [&](const Instruction& instruction) {
            return instruction.opcode == Opcode::nop || carried.contains(instruction.result);
        });
        for (const Operand& value : carried)
            header_.phis.push_back({value, {{shape_.before, first[value]}, {shape_.back_edge, next[value]}}});
        for (const auto& [block, added] : added_) {
            std::vector<Instruction>& instructions = function_.blocks[block].instructions;
            instructions.insert(instructions.end() - 1, added.begin(), added.end());
        }
        std::vector<Instruction>& after = function_.blocks[shape_.exit].instructions;
        for (Instruction& receipt : drain) receipt.origin = after.front().origin;
        after.insert(after.begin(), drain.begin(), drain.end());
    }

    Function& function_;
    const Shape& shape_;
    const std::vector<std::uint32_t>& uses_;
    Block& header_;
    Operand& safe_address_;
    Operand flags_;                          ///< Of the last branch,
    Condition goes_on_ = Condition::always;  ///< and what they say in a lane that has another pass to make.
    bool is_uniform_ = false;
    std::map<Operand, Instruction> makers_;  ///< Of the header's values.
    std::set<Operand> slice_;
    std::vector<std::size_t> loads_;
    std::optional<Origin> first_load_;
    std::string_view obstacle_;
    std::map<BlockId, std::vector<Instruction>> added_;
};

Operand find_safe_address(const Function& function) {
    for (const Instruction& instruction : function.blocks.front().instructions) {
        if (instruction.opcode == Opcode::uniform && instruction.uniform.kind == isa::UniformKind::constants_address)
            return instruction.result;
    }
    return {};
}

/// The loop over tiles is none: other QPUs use the TMUs and the DMA while one waits, and it would start later.
bool is_candidate(const Function& function, const ControlFlow& flow, const Loop& loop) {
    const Block& header = function.blocks[loop.header];
    const auto loads = [](Opcode opcode) { return opcode == Opcode::tmu_load || opcode == Opcode::stream_seek; };
    return flow.loop_depth(loop.header) > 1 && !header.is_cold &&
           std::ranges::any_of(header.instructions, loads, &Instruction::opcode);
}

}  // namespace

Changed prefetch_loads(Function& function, Remarks& remarks) {
    if (const ControlFlow flow(function);
        std::ranges::none_of(flow.loops(), [&](const Loop& loop) { return is_candidate(function, flow, loop); })) {
        return Changed::no;
    }
    split_critical_edges(function);
    const ControlFlow flow(function);
    const ValueFacts facts(function);
    const std::vector<std::uint32_t> pressures = peak_pressures(function, Liveness(function, flow));
    const std::vector<InFlight> in_flight = lookups_in_flight(function, flow);
    const std::vector<bool> needs_stream = needs_stream_at_starts(function, flow);
    const std::vector<std::uint32_t> uses = count_uses(function);
    Operand safe_address = find_safe_address(function);
    const ValueId values_before = function.value_count;
    for (const Loop& loop : flow.loops()) {
        if (!is_candidate(function, flow, loop)) continue;
        const std::optional<Shape> shape = shape_of(function, flow, loop);
        if (!shape || !in_flight[loop.header].is_empty() || needs_stream[shape->exit]) continue;
        const std::size_t peak = peak_in(loop, pressures);
        const std::size_t limit = share_of_registers(function, most_live_with_prefetching);
        const std::size_t free_registers = limit - std::min(peak, limit);
        LoopPrefetcher(function, *shape, facts, uses, safe_address).run(free_registers, remarks);
    }
    remove_dead_code(function);
    simplify_control_flow(function);
    return changed_if(function.value_count != values_before);
}

}  // namespace qpulab::passes
