#include "compiler/mir/liveness.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <queue>
#include <utility>

#include "compiler/mir/value_set.h"

namespace qpulab::mir {
namespace {

struct Mention {
    enum class Kind : std::uint8_t { write, read_before_write, phi_input };

    ValueId value = 0;
    BlockId block = 0;
    Kind kind = Kind::write;
};

/// Those of the values that are live at the end of any block, in order of value.
std::vector<Mention> find_mentions(const Function& function, const Liveness& liveness) {
    std::vector<Mention> mentions;
    std::vector<BlockId> last_mentioned(function.value_count, UINT32_MAX);
    for (BlockId block = 0; block < function.blocks.size(); ++block) {
        for (const Phi& phi : function.blocks[block].phis) {
            last_mentioned[phi.result.number] = block;
            for (const auto& [from, value] : phi.inputs) {
                if (value.needs_location()) mentions.push_back({value.number, from, Mention::Kind::phi_input});
            }
        }
        for (const Instruction& instruction : function.blocks[block].instructions) {
            liveness.for_each_needed(instruction, [&](ValueId value) {
                if (std::exchange(last_mentioned[value], block) != block)
                    mentions.push_back({value, block, Mention::Kind::read_before_write});
            });
            if (instruction.result.needs_location()) last_mentioned[instruction.result.number] = block;
        }
    }
    std::vector<bool> crosses_blocks(function.value_count);
    for (const Mention& mention : mentions) crosses_blocks[mention.value] = true;
    for_each_definition_in(function, [&](BlockId block, const Operand& result) {
        if (crosses_blocks[result.number]) mentions.push_back({result.number, block});
    });
    std::ranges::sort(mentions, {}, &Mention::value);
    return mentions;
}

/// Walks back from the reads of up to 64 values at once, so that the work follows the size of the answer, and values
/// that live long together share it.
class BatchWalker {
public:
    BatchWalker(const Function& function, const ControlFlow& flow) : flow_(flow), states_(function.blocks.size()) {
        for (std::uint32_t position = 0; position < flow.order().size(); ++position)
            states_[flow.order()[position]].position = position;
    }

    /// Says whether the batch had room for it. Mentions must come in order of value.
    bool add(const Mention& mention) {
        if (values_.empty() || values_.back() != mention.value) {
            if (values_.size() == std::numeric_limits<Bits>::digits) return false;
            values_.push_back(mention.value);
        }
        State& state = touch(mention.block);
        Bits& bits = mention.kind == Mention::Kind::write       ? state.written
                     : mention.kind == Mention::Kind::phi_input ? state.out
                                                                : state.in;
        bits |= Bits{1} << (values_.size() - 1);
        enqueue(mention.block);
        return true;
    }

    /// Appends the batch's values to the blocks' lists, and starts the next.
    void finish(std::vector<std::vector<ValueId>>& live_in, std::vector<std::vector<ValueId>>& live_out) {
        while (!latest_first_.empty()) {
            const BlockId block = latest_first_.top().second;
            latest_first_.pop();
            pass_back(block);
        }
        for (const BlockId block : std::exchange(touched_, {})) {
            const State state = std::exchange(states_[block], {.position = states_[block].position});
            append(state.in, live_in[block]);
            append(state.out, live_out[block]);
        }
        values_.clear();
    }

private:
    using Bits = std::uint64_t;

    struct State {
        Bits written = 0;
        Bits in = 0;
        Bits out = 0;
        std::uint32_t position = 0;
        bool is_touched = false;
        bool is_queued = false;
    };

    State& touch(BlockId block) {
        if (!std::exchange(states_[block].is_touched, true)) touched_.push_back(block);
        return states_[block];
    }

    void enqueue(BlockId block) {
        if (!std::exchange(states_[block].is_queued, true)) latest_first_.emplace(states_[block].position, block);
    }

    void pass_back(BlockId block) {
        State& state = states_[block];
        state.is_queued = false;
        state.in |= state.out & ~state.written;
        for (const BlockId predecessor : flow_.predecessors(block)) {
            if ((state.in & ~states_[predecessor].out) == 0) continue;
            touch(predecessor).out |= state.in;
            enqueue(predecessor);
        }
    }

    void append(Bits bits, std::vector<ValueId>& list) const {
        for (; bits != 0; bits &= bits - 1) list.push_back(values_[std::countr_zero(bits)]);
    }

    const ControlFlow& flow_;
    std::vector<State> states_;
    std::vector<ValueId> values_;
    std::vector<BlockId> touched_;
    std::priority_queue<std::pair<std::uint32_t, BlockId>> latest_first_;
};

}  // namespace

Liveness::Liveness(const Function& function, const ControlFlow& flow, MaskedWrites rule)
    : rule_(rule), is_word_(function.value_count), live_in_(function.blocks.size()), live_out_(function.blocks.size()) {
    for_each_definition_in(function,
                           [&](BlockId, const Operand& result) { is_word_[result.number] = result.is_word(); });

    BatchWalker walker(function, flow);
    for (const Mention& mention : find_mentions(function, *this)) {
        while (!walker.add(mention)) walker.finish(live_in_, live_out_);
    }
    walker.finish(live_in_, live_out_);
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

std::size_t peak_in(const Loop& loop, const std::vector<std::uint32_t>& peaks) {
    return peaks[std::ranges::max(loop.blocks, {}, [&](BlockId block) { return peaks[block]; })];
}

}  // namespace qpulab::mir
