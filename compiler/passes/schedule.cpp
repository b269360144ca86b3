#include "compiler/passes/schedule.h"

// The blocks that run most often go first, since each binds values to files for those that come after.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>

#include "compiler/mir/liveness.h"
#include "compiler/mir/machine.h"
#include "compiler/passes/scheduler/list_scheduler.h"
#include "compiler/passes/scheduler/step_order.h"
#include "compiler/regalloc/coalesce.h"

namespace qpulab::passes {
namespace {

using namespace mir;

/// Left free while scheduling, so that the files need not be exactly as full as each other.
constexpr int slack_for_the_files = 8;
/// A value that is read this often is seldom given an accumulator.
constexpr std::size_t many_reads = 3;
/// Where values spill anyway, a loop may push out this many more of those that it does not use.
constexpr std::size_t most_pushed_out = 12;
/// A longer block is scheduled in only one way.
constexpr std::size_t most_steps_to_search = 600;

class Scheduler {
public:
    Scheduler(Function& function, Remarks& remarks)
        : function_(function),
          remarks_(remarks),
          flow_(function),
          liveness_(function, flow_),
          peaks_(peak_pressures(function, liveness_)),
          in_flight_(lookups_in_flight(function, flow_)),
          registers_(allocatable_registers(function, false).size()),
          spills_(std::ranges::max(peaks_) > registers_),
          maker_(function, regalloc::find_webs(function, flow_, liveness_)) {}

    void run() {
        const BlockId fullest = std::ranges::max_element(peaks_) - peaks_.begin();
        for (const ValueId value : liveness_.live_in(fullest)) split_.mark_lasting(member_of(value));
        for (const Phi& phi : function_.blocks[fullest].phis) split_.mark_lasting(member_of(phi.result.number));

        std::map<double, std::vector<BlockId>, std::greater<>> by_frequency;
        for (const BlockId block : flow_.order()) by_frequency[flow_.frequency(block)].push_back(block);
        for (const auto& [frequency, blocks] : by_frequency) {
            std::vector<Steps> steps;
            steps.reserve(blocks.size());
            for (const BlockId block : blocks) {
                steps.push_back(maker_.make(function_.blocks[block], {liveness_.live_out(block), in_flight_[block]}));
                part_lasting_operands(steps.back());
            }
            for (std::size_t index = 0; index < blocks.size(); ++index) schedule_block(blocks[index], steps[index]);
        }
        write_wishes();
    }

private:
    [[nodiscard]] FileSplit::Member member_of(ValueId value) const {
        return FileSplit::member_of(maker_.leader_of(value));
    }

    /// What no accumulator can help with comes before what merely makes a pair.
    void part_lasting_operands(const Steps& block) {
        for (const Step& step : block.steps) {
            if (!is_lanewise(step.instruction.opcode)) continue;
            std::vector<FileSplit::Member> members;
            for (std::size_t index = 0; index < step.reads.size(); ++index) {
                if (is_small_immediate(step.instruction.operands[index])) members.push_back(FileSplit::file_b);
                if (step.reads[index] == no_variable) continue;
                const Variable& variable = block.variables[step.reads[index]];
                if (variable.is_live_in || variable.is_live_out ||
                    block.readers[step.reads[index]].size() >= many_reads)
                    members.push_back(FileSplit::member_of(variable.leader));
            }
            if (members.size() == 2) split_.part(members[0], members[1]);
        }
    }

    [[nodiscard]] std::size_t peak_pressure(BlockId id, const Schedule& schedule) {
        is_live_.resize(function_.value_count + schedule.copies.size());
        std::vector<ValueId> seen = liveness_.live_out(id);
        for (const ValueId value : seen) is_live_[value] = true;
        std::size_t now = seen.size();
        std::size_t peak = now;
        for (const Instruction& instruction : schedule.instructions | std::views::reverse) {
            if (const Operand& result = instruction.result; result.is_word()) {
                peak = std::max(peak, now + (is_live_[result.number] ? 0 : 1));
                now -= is_live_[result.number] ? 1 : 0;
                is_live_[result.number] = false;
            }
            liveness_.for_each_needed(instruction, [&](ValueId value) {
                if (is_live_[value]) return;
                is_live_[value] = true;
                seen.push_back(value);
                ++now;
            });
            peak = std::max(peak, now);
        }
        for (const ValueId value : seen) is_live_[value] = false;
        return peak;
    }

    [[nodiscard]] std::size_t pushed_out_by(BlockId id, const Steps& steps) const {
        if (!spills_ || flow_.loop_depth(id) < 2) return 0;
        const std::size_t used = std::ranges::count_if(steps.variables, &Variable::is_live_in);
        const std::size_t live = liveness_.live_in(id).size() + function_.blocks[id].phis.size();
        return std::min(live - std::min(live, used), most_pushed_out);
    }

    void schedule_block(BlockId id, const Steps& steps) {
        Block& block = function_.blocks[id];
        if (steps.steps.size() == 1) return;
        const DependenceGraph graph = order_steps(steps, in_flight_[id]);
        const std::vector<std::int32_t> by_chains = graph.deadlines_by_chains();
        const std::vector<std::int32_t> by_order = graph.deadlines_by_order();
        const std::size_t registers = registers_ + pushed_out_by(id, steps);
        const int free = static_cast<int>(registers - liveness_.live_in(id).size() - block.phis.size());
        const int spare = std::max(free - slack_for_the_files, std::min(free, 4));

        std::vector<Strategy> strategies{{by_chains, spare, 3}};
        if (flow_.frequency(id) > 1 && steps.steps.size() <= most_steps_to_search && steps.steps.size() > 4)
            strategies.insert(strategies.end(),
                              {{by_order, spare, 3}, {by_chains, spare, 1, 4}, {by_order, spare, 3, 8}});

        const std::size_t checkpoint = split_.checkpoint();
        const std::size_t limit = std::max<std::size_t>(registers, peaks_[id]);
        std::optional<Schedule> best;
        FileSplit::Demands best_demands;
        const auto attempt = [&](const Strategy& strategy) {
            Schedule schedule = schedule_steps(steps, graph, strategy, split_, function_.value_count);
            const auto cost = [](const Schedule& of) { return std::pair(of.time + 3 * of.slots, of.copies.size()); };
            if ((!best || cost(schedule) < cost(*best)) && peak_pressure(id, schedule) <= limit) {
                best = std::move(schedule);
                best_demands = split_.demands_since(checkpoint);
            }
            split_.roll_back(checkpoint);
        };
        std::ranges::for_each(strategies, attempt);
        if (!best) attempt({by_order, 0, 1});
        if (!best) {
            remarks_.add(block.instructions.front().origin,
                         fmt::format("not scheduled: b{} would need more than {} registers", id, limit));
            return;
        }

        for (const auto& [a, b] : best_demands) split_.part(a, b);
        function_.value_count += best->copies.size();
        function_.originals.insert(best->copies.begin(), best->copies.end());
        accumulators_.insert(best->accumulators.begin(), best->accumulators.end());
        block.instructions = std::move(best->instructions);
        if (flow_.loop_depth(id) > 1 && !block.is_cold) {
            remarks_.add(block.instructions.front().origin,
                         fmt::format("b{}: {} operations in {} instructions", id,
                                     steps.steps.size() - 1 + best->copies.size(), best->slots));
        }
    }

    void write_wishes() {
        const std::vector<Location::Kind> files = split_.files(function_.value_count);
        function_.wishes.assign(function_.value_count, {});
        for_each_definition_in(function_, [&](BlockId, const Operand& result) {
            if (!result.is_word()) return;
            const ValueId leader = maker_.leader_of(result.number);
            const auto accumulator = accumulators_.find(leader);
            function_.wishes[result.number] =
                accumulator != accumulators_.end() ? accumulator->second : Location{files[leader]};
        });
    }

    Function& function_;
    Remarks& remarks_;
    ControlFlow flow_;
    Liveness liveness_;
    std::vector<std::uint32_t> peaks_;
    std::vector<InFlight> in_flight_;
    std::size_t registers_;
    bool spills_;
    StepMaker maker_;
    FileSplit split_;
    std::map<ValueId, Location> accumulators_;  ///< By leader.
    std::vector<bool> is_live_;                 ///< All false between uses.
};

}  // namespace

Changed schedule(Function& function, Remarks& remarks) {
    split_critical_edges(function);
    Scheduler(function, remarks).run();
    return Changed::yes;
}

}  // namespace qpulab::passes
