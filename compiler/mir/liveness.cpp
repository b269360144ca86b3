#include "compiler/mir/liveness.h"

#include <algorithm>

#include "compiler/mir/value_set.h"

namespace qpulab::mir {
namespace {

/// The blocks in which one value is written, is read before any write, and is given to a phi.
struct Mentions {
    std::vector<BlockId> writes;
    std::vector<BlockId> reads;
    std::vector<BlockId> phi_inputs;
};

std::vector<Mentions> find_mentions(const Function& function, const Liveness& liveness) {
    std::vector<Mentions> mentions(function.value_count);
    for (BlockId block = 0; block < function.blocks.size(); ++block) {
        for (const Phi& phi : function.blocks[block].phis) {
            mentions[phi.result.number].writes.push_back(block);
            for (const Phi::Input& input : phi.inputs) {
                if (input.value.needs_location()) mentions[input.value.number].phi_inputs.push_back(input.block);
            }
        }
        for (const Instruction& instruction : function.blocks[block].instructions) {
            liveness.for_each_needed(instruction, [&](ValueId value) {
                Mentions& of = mentions[value];
                if (of.writes.empty() || of.writes.back() != block) of.reads.push_back(block);
            });
            if (instruction.result.needs_location()) mentions[instruction.result.number].writes.push_back(block);
        }
    }
    return mentions;
}

bool append_once(std::vector<ValueId>& values, ValueId value) {
    if (!values.empty() && values.back() == value) return false;
    values.push_back(value);
    return true;
}

}  // namespace

// Walks back from the reads of one value at a time, so the work follows the size of the answer.
Liveness::Liveness(const Function& function, const ControlFlow& flow, MaskedWrites rule)
    : rule_(rule), is_word_(function.value_count), live_in_(function.blocks.size()), live_out_(function.blocks.size()) {
    for_each_definition_in(function,
                           [&](BlockId, const Operand& result) { is_word_[result.number] = result.is_word(); });

    std::vector<Mentions> mentions = find_mentions(function, *this);
    std::vector<ValueId> last_written(function.blocks.size(), UINT32_MAX);
    for (ValueId value = 0; value < function.value_count; ++value) {
        for (const BlockId block : mentions[value].writes) last_written[block] = value;
        std::vector<BlockId>& pending = mentions[value].reads;
        const auto mark_live_out = [&](BlockId block) {
            if (append_once(live_out_[block], value) && last_written[block] != value) pending.push_back(block);
        };
        std::ranges::for_each(mentions[value].phi_inputs, mark_live_out);
        while (!pending.empty()) {
            const BlockId block = pending.back();
            pending.pop_back();
            if (append_once(live_in_[block], value)) std::ranges::for_each(flow.predecessors(block), mark_live_out);
        }
    }
}

std::vector<std::vector<std::uint32_t>> pressures_at_instructions(const Function& function, const Liveness& liveness) {
    std::vector<std::vector<std::uint32_t>> pressures(function.blocks.size());
    ValueSet live(function.value_count);
    const auto add = [&](ValueId value) {
        if (liveness.is_word(value)) live.insert(value);
    };
    for (BlockId id = 0; id < function.blocks.size(); ++id) {
        const Block& block = function.blocks[id];
        live.assign({});
        std::ranges::for_each(liveness.live_out(id), add);
        pressures[id].resize(block.instructions.size());
        for (std::size_t index = block.instructions.size(); index-- > 0;) {
            const Instruction& instruction = block.instructions[index];
            // A result that nothing reads still takes a register for a moment, and so does such a phi.
            if (instruction.result.is_word()) live.insert(instruction.result.number);
            const std::size_t after = live.size();
            if (instruction.result.is_word()) live.erase(instruction.result.number);
            liveness.for_each_needed(instruction, add);
            if (index == 0) std::ranges::for_each(block.phis, [&](const Phi& phi) { add(phi.result.number); });
            pressures[id][index] = std::max(after, live.size());
        }
    }
    return pressures;
}

std::vector<std::uint32_t> peak_pressures(const Function& function, const Liveness& liveness) {
    std::vector<std::uint32_t> peaks;
    for (const auto& pressures : pressures_at_instructions(function, liveness))
        peaks.push_back(std::ranges::max(pressures));
    return peaks;
}

}  // namespace qpulab::mir
