#include "compiler/emit/layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <stdexcept>

#include "compiler/emit/turns.h"
#include "compiler/mir/machine.h"
#include "compiler/mir/print.h"

namespace qpulab::emit {
namespace {

using namespace mir;
using isa::BranchCondition;

using isa::semaphore_count;

BranchCondition if_any(Condition condition) {
    const int test = static_cast<int>(condition) - static_cast<int>(Condition::zs);
    return static_cast<BranchCondition>(static_cast<int>(BranchCondition::any_zs) + test / 2 * 4 + test % 2);
}

class Writer {
public:
    explicit Writer(const Function& function) : function_(function) {}

    Layout run() && {
        if (function_.variant.takes_turns)
            write_all(start_of_turns(), function_.blocks.front().instructions.front().origin);
        for (BlockId block = 0; block < function_.blocks.size(); ++block) {
            layout_.block_starts.push_back(here());
            write_block(block);
        }
        layout_.block_starts.push_back(here());
        for (const auto& [branch, block] : branches_) aim(branch, layout_.block_starts[block]);
        for (const auto& [opcode, users] : table_users_) write_semaphore_table(opcode, users);
        if (!switches_.empty()) write_switch_routine();
        return std::move(layout_);
    }

private:
    [[nodiscard]] std::uint32_t here() const { return layout_.words.size(); }

    void write(const isa::Instruction& instruction, Bundle operations = {}) {
        // Stalls and diagnostics come from the units, so the operation that uses one gives the word its line.
        const auto main = std::ranges::find_if(operations, reaches_a_unit);
        const Origin origin = operations.empty() ? layout_.words.back().origin
                                                 : (main != operations.end() ? *main : operations.front()).origin;
        layout_.words.push_back({instruction, operations, origin});
    }

    void write_all(const std::vector<isa::Instruction>& instructions, Origin origin) {
        for (const isa::Instruction& instruction : instructions) layout_.words.push_back({instruction, {}, origin});
    }

    void write_nops(std::uint32_t count) {
        while (count-- > 0) write({});
    }

    void aim(std::uint32_t branch, std::uint32_t target) {
        layout_.words[branch].instruction.immediate =
            isa::make_branch(BranchCondition::always, branch, target).immediate;
    }

    void write_block(BlockId id) {
        const Block& block = function_.blocks[id];
        const std::vector<Bundle> bundles = bundles_of(block);
        const std::uint32_t filled = block.terminator().immediate;
        for (const Bundle bundle : std::span(bundles).first(bundles.size() - filled)) write_bundle(bundle);
        if (block.successors.empty()) {
            write_end({&block.terminator(), 1});
        } else if (!falls_through(function_, id)) {
            write_branch(id);
            for (const Bundle bundle : std::span(bundles).last(filled)) write_bundle(bundle);
            write_nops(isa::branch_delay_slots - filled);
        }
    }

    void write_bundle(Bundle bundle) {
        if (branches_to_semaphore(bundle.front())) {
            write_semaphore_call(bundle);
            return;
        }
        const auto encoded = encode_bundle(bundle);
        if (const auto* reason = std::get_if<std::string_view>(&encoded)) {
            throw std::logic_error(fmt::format("cannot encode `{}`: {}", to_string(bundle.back()), *reason));
        }
        write(std::get<isa::Instruction>(encoded), bundle);
        if (bundle.front().opcode == Opcode::switch_turn) {
            switches_.push_back(here() - 1);
            write_nops(isa::branch_delay_slots);
        }
    }

    void write_branch(BlockId id) {
        const Block& block = function_.blocks[id];
        BranchCondition condition =
            block.successors.size() == 1 ? BranchCondition::always : if_any(block.terminator().condition);
        const bool is_inverted = block.successors[0] == id + 1;
        if (is_inverted) condition = isa::opposite(condition);
        branches_.emplace_back(here(), block.successors[is_inverted ? 1 : 0]);
        write(isa::make_branch(condition, 0, 0), {&block.terminator(), 1});
    }

    void write_end(Bundle end) {
        write(isa::make_load(isa::File::a, isa::waddr::irq, 1), end);
        write({.signal = isa::Signal::thrend});
        write_nops(isa::end_delay_slots);
    }

    // A semaphore's number is part of its instruction. So one branch goes to an entry of a table, and another, in
    // its last delay slot, comes straight back: the entry runs as the second branch's delay slots (vc4asm addendum).
    void write_semaphore_call(Bundle call) {
        isa::Instruction into_table = isa::make_branch(BranchCondition::always, 0, 0);
        into_table.branch_register = true;
        into_table.raddr_a = branch_offset.index;
        table_users_[call.front().opcode].push_back(here());
        write(into_table, call);
        write_nops(isa::branch_delay_slots - 1);
        write(isa::make_branch(BranchCondition::always, here(), here() + 1));
    }

    void write_semaphore_table(Opcode opcode, const std::vector<std::uint32_t>& users) {
        for (const std::uint32_t user : users) aim(user, here());
        const Origin origin = layout_.words[users.front()].origin;
        for (std::uint32_t number = 0; number < semaphore_count; ++number) {
            layout_.words.push_back({isa::make_semaphore(number, opcode == Opcode::semaphore_acquire), {}, origin});
            write_nops(semaphore_entry_words - 1);
        }
    }

    void write_switch_routine() {
        for (const std::uint32_t call : switches_) aim(call, here());
        write_all(routine_to_switch_turns(function_), layout_.words.front().origin);
    }

    const Function& function_;
    Layout layout_;
    std::vector<std::pair<std::uint32_t, BlockId>> branches_;
    std::map<Opcode, std::vector<std::uint32_t>> table_users_;
    std::vector<std::uint32_t> switches_;
};

}  // namespace

Layout lay_out(const Function& function) { return Writer(function).run(); }

}  // namespace qpulab::emit
