#include "compiler/passes/scheduler/list_scheduler.h"

#include <algorithm>
#include <optional>

#include "compiler/mir/machine.h"
#include "compiler/passes/latencies.h"
#include "compiler/passes/scheduler/slot.h"

namespace qpulab::passes {
namespace {

using namespace mir;
using Node = DependenceGraph::Node;
using Fit = Slot::Fit;

constexpr std::size_t most_candidates = 20;
/// A copy to an accumulator pays if it frees a port for this many reads.
constexpr std::uint32_t reads_worth_a_copy = 4;

class ListScheduler {
public:
    ListScheduler(const Steps& block, const DependenceGraph& graph, const Strategy& strategy, FileSplit& split,
                  ValueId value_count)
        : block_(block),
          graph_(graph),
          strategy_(strategy),
          split_(split),
          next_value_(value_count),
          steps_(block.steps),
          was_helped_(steps_.size()),
          ready_(graph, strategy.deadlines) {
        for (VariableId id = 0; id < block.variables.size(); ++id) {
            const Variable& variable = block.variables[id];
            VariableState& state = variables_.emplace_back(
                VariableState{.member = FileSplit::member_of(variable.leader),
                              .may_take_accumulator = !variable.is_live_in && !variable.is_live_out,
                              .is_uniform = variable.is_uniform,
                              .is_live_out = variable.is_live_out,
                              .reads_left = static_cast<std::uint32_t>(block.readers[id].size()),
                              .last_deadline = INT32_MIN});
            for (const Node reader : block.readers[id])
                state.last_deadline = std::max(state.last_deadline, strategy.deadlines[reader]);
            origins_.push_back(id);
            values_.push_back(variable.leader);
        }
        demands_.reserve(steps_.size());
        for (const Step& step : steps_) demands_.push_back(Demand::of(step));
        schedule_.instructions.reserve(steps_.size() * 5 / 4);
    }

    Schedule run() && {
        const Node last = steps_.size() - 1;
        while (ready_.oldest() != last) {
            find_candidates();
            while (candidates_.empty()) {
                wait();
                find_candidates();
            }
            fill_slot();
            close_slot();
        }
        schedule_.instructions.push_back(steps_[last].instruction);
        schedule_.slots = ready_.slot();
        schedule_.time = ready_.time() + ready_.stall_of(last);
        return std::move(schedule_);
    }

private:
    [[nodiscard]] Slot::Context context() const {
        return {variables_, split_, static_cast<std::int32_t>(ready_.slot())};
    }

    [[nodiscard]] bool is_new(VariableId id) const {
        return variables_[id].born_at == 0 && (id >= block_.variables.size() || !block_.variables[id].is_live_in);
    }

    [[nodiscard]] int pressure_change(const Step& step) const {
        const std::array reads{step.reads[0], step.reads[1], step.keeps};
        int change = step.writes != no_variable && is_new(step.writes) ? 1 : 0;
        for (const auto* read = reads.begin(); read != reads.end(); ++read) {
            // Of equal operands, only the first can match.
            if (*read != no_variable && !variables_[*read].is_live_out &&
                variables_[*read].reads_left == std::count(read, reads.end(), *read)) {
                --change;
            }
        }
        return change;
    }

    [[nodiscard]] bool suits_pressure(Node node) const {
        return pressure_ < strategy_.spare_registers || node == ready_.oldest() || pressure_change(steps_[node]) <= 0;
    }

    [[nodiscard]] bool r4_is_taken() const { return in_r4_ != no_variable && variables_[in_r4_].reads_left != 0; }

    /// Moving a value out of r4 costs an operation, so it waits until that lets something else go on.
    [[nodiscard]] bool may_write_r4(Node node) const {
        if (!r4_is_taken() || is_stuck_) return true;
        const auto ready_readers = std::ranges::count_if(block_.readers[in_r4_], [&](Node reader) {
            return !ready_.is_issued(reader) && ready_.predecessors_left(reader) == 0;
        });
        // The SFU takes long enough that the move is worth it, unless r4 is about to be free anyway.
        if (is_special_function(steps_[node].last().opcode)) return ready_readers < variables_[in_r4_].reads_left;
        return ready_readers == 0 && std::ranges::any_of(graph_.edges(node), [&](const DependenceGraph::Edge& edge) {
                   return ready_.predecessors_left(edge.later) == 1 &&
                          steps_[edge.later].last().opcode != Opcode::tmu_receive;
               });
    }

    [[nodiscard]] bool is_wanted(Node node) const {
        return suits_pressure(node) && (!writes_r4(steps_[node].last().opcode) || may_write_r4(node));
    }

    /// Whether it would take another accumulator just to be early.
    [[nodiscard]] bool needs_forwarding(const Step& step) const {
        return std::ranges::any_of(step.reads, [&](VariableId read) {
            if (read == no_variable) return false;
            const VariableState& state = variables_[read];
            return state.written_in + 1 == context().slot && !state.is_in_r4 && state.reads_left > 1;
        });
    }

    void find_candidates() {
        candidates_.clear();
        for (const Node node : ready_.nodes()) {
            if (ready_.stall_of(node) != 0 || !is_wanted(node)) continue;
            candidates_.push_back(node);
            if (candidates_.size() == most_candidates) break;
        }
        if (strategy_.patience == 0 || candidates_.empty()) return;
        const std::int32_t latest = strategy_.deadlines[candidates_.front()] + strategy_.patience;
        const auto relaxed = std::ranges::find_if(candidates_, [&](Node node) {
            return strategy_.deadlines[node] <= latest && !needs_forwarding(steps_[node]);
        });
        if (relaxed != candidates_.end()) std::rotate(candidates_.begin(), relaxed, relaxed + 1);
    }

    void wait() {
        std::uint32_t shortest = UINT32_MAX;
        for (const Node node : ready_.nodes()) {
            if (is_wanted(node)) shortest = std::min(shortest, ready_.stall_of(node));
        }
        if (shortest == UINT32_MAX) {
            is_stuck_ = true;
        } else {
            ready_.stall(shortest);
        }
    }

    /// A move of a variable, which takes its place in `reader`, or else in all the steps that are left.
    void copy(VariableId source, const Operand& value, const Origin& origin, std::optional<Node> reader) {
        const VariableId target = variables_.size();
        const Operand copied = Operand::word(next_value_++);
        variables_.push_back(
            {.member = FileSplit::member_of(copied.number),
             .may_take_accumulator = true,
             .last_deadline = reader ? strategy_.deadlines[*reader] : variables_[source].last_deadline});
        origins_.push_back(origins_[source]);
        values_.push_back(copied.number);
        schedule_.copies.emplace_back(copied.number, value.number);

        const auto redirect = [&](Node node) {
            if (ready_.is_issued(node)) return;
            Step& step = steps_[node];
            for (VariableId* read : {&step.reads[0], &step.reads[1], &step.keeps}) {
                if (*read != source || (reader && read == &step.keeps)) continue;
                *read = target;
                --variables_[source].reads_left;
                ++variables_[target].reads_left;
            }
            std::ranges::replace(step.instruction.operands, value, copied);
            if (reader) return;
            if (step.instruction.kept == value) step.instruction.kept = copied;
            if (step.sequel) std::ranges::replace(step.sequel->operands, value, copied);
        };
        if (reader) {
            redirect(*reader);
        } else {
            std::ranges::for_each(block_.readers[origins_[source]], redirect);
        }
        ++variables_[source].reads_left;
        const Step move{.instruction = {.opcode = Opcode::mov, .result = copied, .operands = {value}, .origin = origin},
                        .reads = {source, no_variable},
                        .writes = target};
        slot_.add(move, variables_[target].last_deadline, context());
        note_issue(move, false);
    }

    /// Says whether the slot could take a move of the variable.
    [[nodiscard]] bool try_move(Slot& slot, VariableId source) const {
        const Step move{.instruction = {.opcode = Opcode::mov, .operands = {Operand::word(0)}},
                        .reads = {source, no_variable}};
        return slot.add(move, variables_[source].last_deadline, context()) == Fit::yes;
    }

    Fit try_step(Slot& slot, Node node) const {
        if (!slot.has_room_for(demands_[node])) return Fit::full;
        if (!ready_.is_allowed(node)) return Fit::too_soon;
        if (writes_r4(steps_[node].last().opcode)) {
            if (ready_.slot() < r4_ready_in_) return Fit::too_soon;
            if (must_empty_r4(steps_[node])) {
                Slot trial = slot;
                if (!try_move(trial, in_r4_) ||
                    trial.add(steps_[node], strategy_.deadlines[node], context()) != Fit::yes)
                    return Fit::full;
                slot = trial;
                return Fit::yes;
            }
        }
        return slot.add(steps_[node], strategy_.deadlines[node], context());
    }

    [[nodiscard]] bool must_empty_r4(const Step& writer) const {
        return in_r4_ != no_variable && variables_[in_r4_].reads_left > std::ranges::count(writer.reads, in_r4_);
    }

    void note_issue(const Step& step, bool was_ready_at_start) {
        pressure_ += pressure_change(step);
        for (const VariableId read : {step.reads[0], step.reads[1], step.keeps}) {
            if (read != no_variable) --variables_[read].reads_left;
        }
        slot_.forget_mentions();
        members_.push_back({step, was_ready_at_start});
        if (step.writes == no_variable) return;
        VariableState& written = variables_[step.writes];
        if (is_new(step.writes)) written.born_at = position_ + members_.size();
        written.written_in = static_cast<std::int32_t>(ready_.slot());
        if (const Opcode opcode = step.last().opcode; writes_r4(opcode)) {
            written.is_in_r4 = true;
            in_r4_ = step.writes;
            r4_ready_in_ = ready_.slot() + (is_special_function(opcode) ? special_function_latency : 1);
        }
    }

    void issue(Node node, bool was_ready_at_start) {
        Step step = steps_[node];
        ready_.issue(node);
        if (writes_r4(step.last().opcode) && must_empty_r4(step))
            copy(in_r4_, Operand::word(values_[in_r4_]), step.instruction.origin, std::nullopt);
        slot_.add(step, strategy_.deadlines[node], context());
        note_issue(step, was_ready_at_start);
        is_stuck_ = false;
    }

    [[nodiscard]] std::optional<Node> find_partner(const Slot& slot, std::optional<Node> other_than) const {
        for (const Node node : candidates_) {
            if (node == other_than || !slot.has_room_for(demands_[node])) continue;
            if (Slot trial = slot; try_step(trial, node) == Fit::yes) return node;
        }
        return std::nullopt;
    }

    /// A step whose own operands are bound to one file needs a copy of one of them first.
    void help(Node node) {
        const Step& step = steps_[node];
        const std::size_t index = step.reads[1] == no_variable ? 0 : 1;
        if (was_helped_[node] || step.reads[index] == no_variable) {
            issue(node, false);
        } else {
            was_helped_[node] = true;
            copy(step.reads[index], Operand(step.instruction.operands[index]), step.instruction.origin, node);
        }
    }

    void issue_leader() {
        std::optional<Node> first;
        std::size_t tried = 0;
        for (const Node node : candidates_) {
            Slot trial = slot_;
            const Fit fit = try_step(trial, node);
            if (fit == Fit::no_ports && !first) return help(node);
            if (fit == Fit::full && !first) {
                // Its move from r4 does not fit beside it.
                return copy(in_r4_, Operand::word(values_[in_r4_]), steps_[node].instruction.origin, std::nullopt);
            }
            if (fit != Fit::yes) continue;
            if (!first) first = node;
            if (strategy_.leaders > 1 && find_partner(trial, node)) return issue(node, true);
            if (++tried == strategy_.leaders) break;
        }
        if (first) issue(*first, true);
    }

    /// An ALU that is idle for want of a port copies an operand that many steps are about to read.
    void copy_busy_operand() {
        if (members_.size() != 1 || !is_lanewise(members_[0].step.instruction.opcode)) return;
        const Step step = members_[0].step;
        const bool lacks_ports = std::ranges::any_of(candidates_, [&](Node node) {
            Slot trial = slot_;
            return try_step(trial, node) == Fit::no_ports;
        });
        for (std::size_t index = 0; lacks_ports && index < step.reads.size(); ++index) {
            const VariableId source = step.reads[index];
            if (source == no_variable || block_.variables[origins_[source]].is_web) continue;
            const VariableState& state = variables_[source];
            if (state.reads_left < reads_worth_a_copy || state.is_in_r4 || slot_.holds(source) ||
                state.last_deadline - strategy_.deadlines[candidates_.front()] > 2 * std::int64_t{state.reads_left} ||
                std::ranges::count(accumulators_, no_variable, &Accumulator::holder) < 4) {
                continue;
            }
            if (Slot trial = slot_; !try_move(trial, source)) continue;
            copy(source, step.instruction.operands[index], step.instruction.origin, std::nullopt);
            slot_.reserve(variables_.size() - 1, context());
            return;
        }
    }

    void fill_slot() {
        slot_ = Slot(accumulators_);
        const std::vector<Node> at_start = candidates_;
        issue_leader();
        while (!members_.empty()) {
            find_candidates();
            const std::optional<Node> partner = find_partner(slot_, std::nullopt);
            if (!partner) break;
            issue(*partner, std::ranges::count(at_start, *partner) != 0);
        }
        copy_busy_operand();
    }

    [[nodiscard]] bool frees_accumulator(const Step& step) const {
        return std::ranges::any_of(step.reads, [&](VariableId read) {
            return read != no_variable && variables_[read].reads_left == 0 && slot_.holds(read);
        });
    }

    /// An accumulator can be written in the instruction that last reads it, if the read is listed first.
    void order_members() {
        if (members_.size() != 2 || !members_[1].was_ready_at_start || writes_r4(members_[1].step.last().opcode) ||
            frees_accumulator(members_[0].step) || !frees_accumulator(members_[1].step)) {
            return;
        }
        for (std::uint32_t index = 0; index < 2; ++index) {
            const VariableId written = members_[index].step.writes;
            if (written == no_variable || variables_[written].born_at <= position_) continue;
            if (slot_.holds(written)) return;
        }
        std::swap(members_[0], members_[1]);
        for (std::uint32_t index = 0; index < 2; ++index) {
            const VariableId written = members_[index].step.writes;
            if (written != no_variable && variables_[written].born_at > position_)
                variables_[written].born_at = position_ + index + 1;
        }
    }

    void close_slot() {
        order_members();
        slot_.commit(split_);
        for (std::size_t index = 0; index < accumulators_.size(); ++index) {
            const Accumulator& now = slot_.accumulators()[index];
            if (now.holder != accumulators_[index].holder)
                schedule_.accumulators.emplace_back(values_[now.holder], Location::accumulator(now.index));
        }
        accumulators_ = slot_.accumulators();
        for (const auto& [step, was_ready_at_start] : members_) {
            ++position_;
            schedule_.instructions.push_back(step.instruction);
            if (step.sequel) schedule_.instructions.push_back(*step.sequel);
            for (Accumulator& accumulator : accumulators_) {
                const VariableId holder = accumulator.holder;
                const bool is_used = holder != no_variable && (std::ranges::count(step.reads, holder) != 0 ||
                                                               step.keeps == holder || step.writes == holder);
                if (is_used || (accumulator.index >= scratch.index && stages_operands(step.last().opcode)))
                    accumulator.free_from = position_;
            }
        }
        for (Accumulator& accumulator : accumulators_) {
            if (accumulator.holder != no_variable && variables_[accumulator.holder].reads_left == 0)
                accumulator.holder = no_variable;
        }
        members_.clear();
        ready_.next_slot();
    }

    struct Member {
        Step step;
        bool was_ready_at_start = false;  ///< It depends on no other member.
    };

    const Steps& block_;
    const DependenceGraph& graph_;
    const Strategy& strategy_;
    FileSplit& split_;
    ValueId next_value_;
    std::vector<Step> steps_;
    std::vector<Demand> demands_;
    std::vector<bool> was_helped_;
    ReadyList ready_;
    std::vector<VariableState> variables_;
    std::vector<VariableId> origins_;  ///< For each variable, the one of the block's that it is a copy of, or itself.
    std::vector<ValueId> values_;      ///< For each variable, its leader.
    Accumulators accumulators_ = free_accumulators;
    Slot slot_{free_accumulators};
    std::vector<Member> members_;
    std::vector<Node> candidates_;
    std::uint32_t position_ = 0;
    VariableId in_r4_ = no_variable;
    std::uint32_t r4_ready_in_ = 0;
    int pressure_ = 0;
    bool is_stuck_ = false;  ///< Nothing can go on until r4 is emptied.
    Schedule schedule_;
};

}  // namespace

Schedule schedule_steps(const Steps& block, const DependenceGraph& graph, const Strategy& strategy, FileSplit& split,
                        ValueId value_count) {
    return ListScheduler(block, graph, strategy, split, value_count).run();
}

}  // namespace qpulab::passes
